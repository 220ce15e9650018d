import { Plus, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { v4 as uuid } from "uuid";
import type { LabelClass } from "../../api/types";
import { Button, IconButton } from "../../ui/controls";
import { Check, NumberInput, optionsOf, Select, TextField } from "../../ui/fields";
import { trackingOf, type AttributeRow, type ClassRow } from "./stores/draft";

const KINDS = optionsOf({ checkbox: "Yes or no", choice: "One of a list", text: "Text", number: "Number" });

const MOVES = optionsOf({ freely: "Any way, like a person", along_heading: "Along its heading" });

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

/** What the tracker assumes. It knows how people move, and how they differ. */
function TrackingFields({ row, onChange }: Props<ClassRow>) {
  return (
    <div class="fields">
      <TextField
        label="Also takes boxes labelled"
        title="The labels that a detector or a file gives this class, beside its name, with commas between"
        value={row.labels}
        onInput={(labels) => onChange({ ...row, labels })}
      />
      {!row.person && (
        <>
          <NumberInput
            label="Spread of sizes, %"
            step="any"
            value={Number((100 * (row.spread ?? NaN)).toPrecision(6))}
            onInput={(percent) => onChange({ ...row, spread: percent / 100 })}
          />
          <Select label="Moves" options={MOVES} value={row.moves} onChange={(moves) => onChange({ ...row, moves })} />
        </>
      )}
    </div>
  );
}

interface ClassProps extends Props<ClassRow> {
  /** The one of its name. */
  preset: LabelClass | undefined;
  removable: boolean;
}

export function ClassFields({ row, preset, removable, onChange }: ClassProps) {
  // Numbers stay as they were typed, so the fields are made anew when a preset fills them.
  const [round, setRound] = useState(0);
  const asPreset = preset && !preset.person && { ...row, ...trackingOf(preset) };
  const fill = (filled: ClassRow) => {
    onChange(filled);
    setRound(round + 1);
  };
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
    <div class="tile" key={round}>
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
      <TrackingFields {...{ row, onChange }} />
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
        {asPreset && JSON.stringify(asPreset) !== JSON.stringify(row) && (
          <Button type="button" class="quiet" onClick={() => fill(asPreset)}>
            Use the values of the preset {preset.name}
          </Button>
        )}
        <span class="spacer" />
        <Check
          label="These are people"
          title="They are tracked as people, and formats for people hold them"
          checked={row.person}
          onChange={(person) => onChange({ ...row, person })}
        />
      </div>
    </div>
  );
}

function AttributeFields({ row, onChange }: Props<AttributeRow>) {
  const limit = (label: string, key: "minimum" | "maximum") => (
    <TextField
      label={label}
      type="number"
      step="any"
      defaultValue={String(row[key] ?? "")}
      onInput={(text) => onChange({ ...row, [key]: text ? Number(text) : undefined })}
    />
  );
  const flag = (label: string, key: "mutable" | "required" | "unique" | "in_tag", title: string) => (
    <Check
      label={label}
      title={title}
      checked={row[key]}
      onChange={(on) => onChange({ ...row, [key]: on || undefined })}
    />
  );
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
        {row.kind === "number" && limit("At least", "minimum")}
        {row.kind === "number" && limit("At most", "maximum")}
        <IconButton icon={X} label={`Remove the attribute ${row.name}`} onClick={() => onChange(null)} />
      </div>
      <div class="line attribute-fields">
        {flag("Changes over time", "mutable", "Such as an action. It is set on a stretch of frames")}
        {row.kind !== "checkbox" && flag("Required", "required", "The release's check lists tracks without a value")}
        {flag(
          "Unique",
          "unique",
          `The release's check lists tracks that share a value${row.mutable ? " at one time" : ""}`,
        )}
        {flag("Show in the views", "in_tag", "Beside each track's number")}
      </div>
      <Renamed row={row} />
    </>
  );
}
