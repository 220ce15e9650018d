import { Plus, X } from "lucide-preact";
import { v4 as uuid } from "uuid";
import { Button, IconButton } from "../../ui/controls";
import { Check, NumberInput, optionsOf, Select, TextField } from "../../ui/fields";
import type { AttributeRow, ClassRow } from "./stores/draft";

const KINDS = optionsOf({ checkbox: "Yes or no", choice: "One of a list", text: "Text" });

export const replaced = <T extends { key: string }>(rows: T[], key: string, row: T | null) =>
  rows.flatMap((each) => (each.key === key ? (row ?? []) : each));

interface Props<T> {
  row: T;
  /** Null removes it. */
  onChange: (row: T | null) => void;
}

function Name<T extends ClassRow | AttributeRow>({ label, row, onChange }: Props<T> & { label: string }) {
  const rename = (name: string) => onChange({ ...row, name });
  return <TextField label={label} required maxLength={50} value={row.name} onInput={rename} />;
}

function Renamed({ row: { name, saved_as } }: { row: ClassRow | AttributeRow }) {
  return saved_as && name && name !== saved_as ? (
    <p class="muted">
      Saving renames {saved_as} to {name} in every track.
    </p>
  ) : null;
}

export function ClassFields({ row, removable, onChange }: Props<ClassRow> & { removable: boolean }) {
  const extent = (label: string, key: keyof ClassRow["size"]) => (
    <NumberInput
      label={label}
      step="any"
      value={row.size[key]}
      onInput={(metres) => onChange({ ...row, size: { ...row.size, [key]: metres } })}
    />
  );
  const add = () => {
    const added: AttributeRow = { key: uuid(), name: "", kind: "checkbox", choices: "", stored: [] };
    onChange({ ...row, attributes: [...row.attributes, added] });
  };
  return (
    <div class="tile">
      <div class="fields">
        <Name label="Class" {...{ row, onChange }} />
        {extent("Length, m", "length")}
        {extent("Width, m", "width")}
        {extent("Height, m", "height")}
        <IconButton
          icon={X}
          label={`Remove the class ${row.name}`}
          disabled={!removable}
          onClick={() => onChange(null)}
        />
      </div>
      <Renamed row={row} />
      {row.attributes.map((attribute) => (
        <AttributeFields
          key={attribute.key}
          row={attribute}
          onChange={(changed) => onChange({ ...row, attributes: replaced(row.attributes, attribute.key, changed) })}
        />
      ))}
      <div class="line">
        <Button repeats type="button" class="quiet" onClick={add}>
          <Plus /> Add an attribute
        </Button>
        <span class="spacer" />
        <Check
          label="These are people"
          title="Runs propose people, and scores count them"
          checked={row.person}
          onChange={(person) => onChange({ ...row, person })}
        />
      </div>
    </div>
  );
}

function AttributeFields({ row, onChange }: Props<AttributeRow>) {
  return (
    <>
      <div class="fields attribute-fields">
        <Name label="Attribute" {...{ row, onChange }} />
        <Select label="Kind" options={KINDS} value={row.kind} onChange={(kind) => onChange({ ...row, kind })} />
        {row.kind === "choice" && (
          <TextField
            label="Choices, with commas between"
            required
            value={row.choices}
            onInput={(text) => onChange({ ...row, choices: text })}
          />
        )}
        <IconButton icon={X} label={`Remove the attribute ${row.name}`} onClick={() => onChange(null)} />
      </div>
      <Renamed row={row} />
    </>
  );
}
