/** A project's guidelines, classes and attributes. */

import { Plus, X } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { v4 as uuid } from "uuid";
import { api } from "../api/client";
import { messageOf } from "../api/errors";
import type { Attribute, LabelClass, Labelling, Project } from "../api/types";
import { PERSON_SIZE } from "../geometry/cuboid";
import { Button, Form } from "../ui/controls";
import { NumberInput } from "./JobForm";

/** Rows have keys of their own, since their names are what is being typed. */
type Keyed<T> = T & { key: string };
type ClassRow = Keyed<Omit<LabelClass, "attributes"> & { attributes: Keyed<Attribute>[] }>;

const keyed = <T,>(row: T): Keyed<T> => ({ ...row, key: uuid() });
const replaced = <T extends { key: string }>(rows: T[], key: string, row: T | null) =>
  rows.flatMap((each) => (each.key === key ? (row ?? []) : each));

export function LabellingForm({ project, stored }: { project: Project; stored: Labelling }) {
  const [guidelines, setGuidelines] = useState(stored.guidelines);
  const [rows, setRows] = useState<ClassRow[]>(() =>
    stored.classes.map((each) => keyed({ ...each, attributes: each.attributes.map(keyed) })),
  );
  const classes = rows.map(({ name, size, attributes }) => ({
    name,
    size,
    attributes: attributes.map(({ name, kind, choices = [] }) => ({
      name,
      kind,
      choices: kind === "choice" ? choices : [],
    })),
  }));
  const current = JSON.stringify({ classes, guidelines });
  const [saved, setSaved] = useState(current);
  const [failure, setFailure] = useState<string | null>(null);
  const [editable, unsaved] = [project.can.includes("configure"), current !== saved];

  useEffect(() => {
    if (!unsaved) return;
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [unsaved]);

  const save = (event: Event) => {
    event.preventDefault();
    setFailure(null);
    api.setLabelling(project.id, { classes, guidelines }).then(
      () => setSaved(current),
      (error: unknown) => setFailure(messageOf(error)),
    );
  };
  return (
    <Form onSubmit={save}>
      <fieldset disabled={!editable}>
        <section>
          <h2>Guidelines</h2>
          <textarea
            aria-label="Guidelines"
            rows={5}
            placeholder="Whom to label, and what to do in hard cases. Annotators see this in the editor."
            value={guidelines}
            onInput={(event) => setGuidelines(event.currentTarget.value)}
          />
        </section>
        <section>
          <h2>Classes</h2>
          {rows.map((row) => (
            <ClassFields
              key={row.key}
              row={row}
              removable={rows.length > 1}
              onChange={(changed) => setRows(replaced(rows, row.key, changed))}
            />
          ))}
          {editable ? (
            <div class="line">
              <Button
                type="button"
                onClick={() => setRows([...rows, keyed({ name: "", size: PERSON_SIZE, attributes: [] })])}
              >
                <Plus /> Add a class
              </Button>
              <span class="spacer" />
              <span class={failure ? "error" : "muted"} role="status">
                {failure ?? (unsaved ? "Not saved yet" : "Saved")}
              </span>
              <Button class="primary" disabled={!unsaved}>
                Save
              </Button>
            </div>
          ) : (
            <p class="muted">A curator or an admin can change these.</p>
          )}
        </section>
      </fieldset>
    </Form>
  );
}

function ClassFields({
  row,
  removable,
  onChange,
}: {
  row: ClassRow;
  removable: boolean;
  onChange: (row: ClassRow | null) => void;
}) {
  const extent = (label: string, key: keyof LabelClass["size"]) => (
    <NumberInput
      label={label}
      step="any"
      value={row.size[key]}
      onInput={(metres) => onChange({ ...row, size: { ...row.size, [key]: metres } })}
    />
  );
  const added = () => [...row.attributes, keyed<Attribute>({ name: "", kind: "checkbox" })];
  return (
    <div class="tile">
      <div class="fields">
        <label>
          Class
          <input
            required
            maxLength={50}
            value={row.name}
            onInput={(event) => onChange({ ...row, name: event.currentTarget.value })}
          />
        </label>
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
      {row.attributes.map((attribute) => (
        <AttributeFields
          key={attribute.key}
          row={attribute}
          onChange={(changed) => onChange({ ...row, attributes: replaced(row.attributes, attribute.key, changed) })}
        />
      ))}
      <div class="line">
        <Button type="button" class="quiet" onClick={() => onChange({ ...row, attributes: added() })}>
          <Plus /> Add an attribute
        </Button>
      </div>
    </div>
  );
}

function AttributeFields({
  row,
  onChange,
}: {
  row: Keyed<Attribute>;
  onChange: (row: Keyed<Attribute> | null) => void;
}) {
  const choicesIn = (text: string) => text.split(",").flatMap((choice) => choice.trim() || []);
  return (
    <div class="fields attribute-fields">
      <label>
        Attribute
        <input
          required
          maxLength={50}
          value={row.name}
          onInput={(event) => onChange({ ...row, name: event.currentTarget.value })}
        />
      </label>
      <label>
        Kind
        <select
          value={row.kind}
          onChange={(event) => onChange({ ...row, kind: event.currentTarget.value as Attribute["kind"] })}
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
            defaultValue={row.choices?.join(", ")}
            onInput={(event) => onChange({ ...row, choices: choicesIn(event.currentTarget.value) })}
          />
        </label>
      )}
      <Button type="button" class="icon" aria-label={`Remove the attribute ${row.name}`} onClick={() => onChange(null)}>
        <X />
      </Button>
    </div>
  );
}
