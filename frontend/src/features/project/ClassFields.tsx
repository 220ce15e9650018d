import { Plus, X } from "lucide-preact";
import { v4 as uuid } from "uuid";
import { Button } from "../../ui/controls";
import { NumberInput } from "../editor/JobForm";
import type { AttributeRow, ClassRow } from "./stores/draft";

export const replaced = <T extends { key: string }>(rows: T[], key: string, row: T | null) =>
  rows.flatMap((each) => (each.key === key ? (row ?? []) : each));

interface Props<T> {
  row: T;
  /** Null removes it. */
  onChange: (row: T | null) => void;
}

function Name<T extends ClassRow | AttributeRow>({ label, row, onChange }: Props<T> & { label: string }) {
  return (
    <label>
      {label}
      <input
        required
        maxLength={50}
        value={row.name}
        onInput={(event) => onChange({ ...row, name: event.currentTarget.value })}
      />
    </label>
  );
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
        <Button
          type="button"
          class="icon"
          aria-label={`Remove the class ${row.name}`}
          disabled={!removable}
          onClick={() => onChange(null)}
        >
          <X />
        </Button>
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
        <label class="check team-check" title="Runs propose people, and scores count them">
          <input
            type="checkbox"
            checked={row.person === true}
            onChange={() => onChange({ ...row, person: !row.person })}
          />
          These are people
        </label>
      </div>
    </div>
  );
}

function AttributeFields({ row, onChange }: Props<AttributeRow>) {
  return (
    <>
      <div class="fields attribute-fields">
        <Name label="Attribute" {...{ row, onChange }} />
        <label>
          Kind
          <select
            value={row.kind}
            onChange={(event) => onChange({ ...row, kind: event.currentTarget.value as AttributeRow["kind"] })}
          >
            <option value="checkbox">Yes or no</option>
            <option value="choice">One of a list</option>
            <option value="text">Text</option>
          </select>
        </label>
        {row.kind === "choice" && (
          <label>
            Choices, with commas between
            <input
              required
              value={row.choices}
              onInput={(event) => onChange({ ...row, choices: event.currentTarget.value })}
            />
          </label>
        )}
        <Button
          type="button"
          class="icon"
          aria-label={`Remove the attribute ${row.name}`}
          onClick={() => onChange(null)}
        >
          <X />
        </Button>
      </div>
      <Renamed row={row} />
    </>
  );
}
