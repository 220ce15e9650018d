/** A person's class and attributes. */

import { useMemo } from "preact/hooks";
import type { Attribute } from "../../api/types";
import { frameSpan } from "../../geometry/clock";
import { namesInSpans, shownRunsOf, valueAt, wordsFor } from "../../sync/attributes";
import { nameOf, type Track } from "../../sync/track";
import { Button } from "../../ui/controls";
import { Select } from "../../ui/fields";
import { useTyped } from "../../ui/use-typed";
import type { Workspace } from "../stores/workspace";
import { brokenRule, faultOfNumber } from "../tools/attribute-rules";
import { useField } from "./use-field";

const TYPES = { checkbox: "boolean", choice: "string", text: "string", number: "number" };
/** No choice can be this, since a choice is trimmed. */
const MIXED = " ";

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
  const { editor, stretch } = workspace;
  const attributes = workspace.attributesOf(track.label);
  // What the class does not list, or lists as another kind, is still the track's, and is exported.
  const unlisted = [...new Set([...Object.keys(track.attributes), ...namesInSpans(track)])]
    .map((name) => [name, valueAt(track, name, editor.frame)] as const)
    .filter(([, value]) => value !== undefined)
    .filter(([name, value]) => !attributes.some((each) => each.name === name && TYPES[each.kind] === typeof value));
  const [changing, fixed] = [attributes.filter((each) => each.mutable), attributes.filter((each) => !each.mutable)];
  const group = (listed: Attribute[], heading: string | false) =>
    listed.length > 0 && (
      <>
        {heading && <small class="muted attribute-scope">{heading}</small>}
        {listed.map((attribute) => (
          <Row key={attribute.name} workspace={workspace} track={track} attribute={attribute} />
        ))}
      </>
    );
  return (
    <>
      {group(
        changing,
        stretch.value ? `In ${frameSpan(stretch.value)}` : `From frame ${editor.frame} to the next change`,
      )}
      {group(
        fixed,
        stretch.value ? "Whole track: press Esc to unmark the stretch first" : changing.length > 0 && "Whole track",
      )}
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

type RowProps = Props & { attribute: Attribute };

function Row({ workspace, track, attribute }: RowProps) {
  const { editor } = workspace;
  const tracks = editor.labels.tracks.value;
  const warning = useMemo(() => brokenRule(track, attribute, tracks, editor.clock), [track, attribute, tracks, editor]);
  return (
    <>
      <label class="attribute">
        <span>{attribute.name}</span>
        <Control workspace={workspace} track={track} attribute={attribute} />
      </label>
      {warning && (
        <Button
          type="button"
          class="attribute-warning"
          title="Go there"
          onClick={() => editor.playhead.goTo(warning.frame)}
        >
          {warning.text}
        </Button>
      )}
    </>
  );
}

function Control({ workspace, track, attribute }: RowProps) {
  const { editor } = workspace;
  const [{ name, kind, mutable }, stretch, { frame }] = [attribute, workspace.stretch.value, editor];
  const range = mutable ? (stretch ?? { first: frame, last: frame }) : undefined;
  const values = new Set(shownRunsOf(track, name, editor.clock, range).map(({ value }) => value));
  const [mixed, [value]] = [values.size > 1, values.size > 1 ? [] : values];
  const disabled = !editor.can("edit") || track.locked || values.size === 0 || (!mutable && stretch !== null);
  const set = (value: unknown) => {
    const [identity, summary] = [track.id, `Set ${name} of ${nameOf(track)}`];
    if (!mutable) return editor.enter({ kind: "describe", identity, attributes: { [name]: value } }, summary);
    const change = { kind: "set_attribute", identity, name, value, ...(stretch ?? { first: frame }) } as const;
    return editor.enter(change, `${summary} ${stretch ? `in ${frameSpan(stretch)}` : `from frame ${frame}`}`);
  };
  const text = typeof value === TYPES[kind] ? wordsFor(name, value) : "";
  const { typed, handlers } = useTyped((entered) => {
    if (entered === text && !mixed) return;
    if (kind !== "number" || !entered.trim()) return set(kind === "number" ? null : entered || null);
    const fault = faultOfNumber(attribute, Number(entered));
    return fault ? editor.say(`${name} must be ${fault}, so nothing changed.`) : set(Number(entered));
  });
  if (kind === "checkbox")
    return (
      <input
        type="checkbox"
        disabled={disabled}
        checked={value === true}
        indeterminate={mixed && values.has(true)}
        onChange={(event) => set(event.currentTarget.checked)}
      />
    );
  if (kind === "choice")
    return (
      <Select
        disabled={disabled}
        aria-label={name}
        options={[mixed && ([MIXED, "(several)"] as const), ...new Set(["", ...(attribute.choices ?? []), text])]}
        value={mixed ? MIXED : text}
        onChange={(choice) => choice !== MIXED && set(choice || null)}
      />
    );
  return (
    <input
      disabled={disabled}
      maxLength={500}
      inputMode={kind === "number" ? "decimal" : undefined}
      placeholder={mixed ? "(several)" : undefined}
      value={typed ?? text}
      {...handlers}
    />
  );
}
