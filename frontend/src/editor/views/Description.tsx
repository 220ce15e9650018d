/** A person's class and attributes. */

import type { Attribute } from "../../api/types";
import { nameOf, type Track } from "../../sync/track";
import { Select } from "../../ui/fields";
import { useTyped } from "../../ui/use-typed";
import type { Workspace } from "../stores/workspace";
import { useField } from "./use-field";

interface Props {
  workspace: Workspace;
  track: Track;
}

export function ClassChoice({ workspace, track }: Props) {
  const { editor, labelling } = workspace;
  const names = new Set([...labelling.classes.map(({ name }) => name), track.label]);
  return (
    <Select
      ref={useField<HTMLSelectElement>(workspace, "class")}
      aria-label="Class"
      value={track.label}
      disabled={!editor.can("edit") || track.locked}
      options={[...names]}
      onChange={(label) =>
        editor.enter(
          { kind: "describe", identity: track.id, label },
          `Change the class of ${nameOf(track)} to ${label}`,
        )
      }
    />
  );
}

export function Attributes({ workspace, track }: Props) {
  const attributes = workspace.labelling.classes.find(({ name }) => name === track.label)?.attributes ?? [];
  // What the class does not list, or lists as another kind, is still the track's, and is exported.
  const unlisted = Object.entries(track.attributes).filter(
    ([name, value]) =>
      !attributes.some((each) => each.name === name && (each.kind === "checkbox") === (typeof value === "boolean")),
  );
  return (
    <>
      {attributes.map((attribute) => (
        <label key={attribute.name} class="attribute">
          <span>{attribute.name}</span>
          <Control workspace={workspace} track={track} attribute={attribute} />
        </label>
      ))}
      {unlisted.map(([name, value]) => (
        <p
          key={name}
          class="attribute muted"
          title={`The class ${track.label} has no such attribute. The value is kept.`}
        >
          <span>{name}</span>
          {typeof value === "boolean" ? (value ? "yes" : "no") : String(value)}
        </p>
      ))}
    </>
  );
}

function Control({ workspace: { editor }, track, attribute }: Props & { attribute: Attribute }) {
  const { name } = attribute;
  const [value, disabled] = [track.attributes[name], !editor.can("edit") || track.locked];
  const set = (value: unknown) =>
    editor.enter(
      { kind: "describe", identity: track.id, attributes: { [name]: value } },
      `Set ${name} of ${nameOf(track)}`,
    );
  const text = typeof value === "string" ? value : "";
  const { typed, handlers } = useTyped((entered) => entered !== text && set(entered || null));
  if (attribute.kind === "checkbox")
    return (
      <input
        type="checkbox"
        disabled={disabled}
        checked={value === true}
        onChange={(event) => set(event.currentTarget.checked)}
      />
    );
  const choices = [...new Set(["", ...(attribute.choices ?? []), text])];
  if (attribute.kind === "choice")
    return <Select disabled={disabled} options={choices} value={text} onChange={(choice) => set(choice || null)} />;
  return <input disabled={disabled} maxLength={500} value={typed ?? text} {...handlers} />;
}
