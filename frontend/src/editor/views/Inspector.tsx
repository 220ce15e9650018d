import { Lock, LockOpen } from "lucide-preact";
import { countSharedFrames, lowestState, nameOf, spanOf, type Track } from "../../sync/track";
import { count } from "../../ui/format";
import { NumberField } from "../../ui/NumberField";
import { Terms } from "../../ui/Terms";
import { colourOf } from "../canvas/colours";
import { COMMANDS, type CommandId } from "../commands/registry";
import type { Workspace } from "../stores/workspace";
import { renumber } from "../tools/edits";
import { baseOf } from "../tools/placing";
import { CommandButton } from "./CommandButton";
import { Attributes, ClassChoice } from "./Description";
import { Named } from "./Identity";
import { useField } from "./use-field";
import { Values } from "./Values";

interface Props {
  workspace: Workspace;
}

export function Inspector({ workspace }: Props) {
  const selected = workspace.editor.selected.value;
  const [track, another] = selected;
  const most = Math.max(0, ...workspace.labelling.classes.map(({ attributes }) => attributes.length));
  // Their rows, and the headings and the wider buttons of a marked stretch.
  const room = most > 0 ? 32 * most + 72 : 0;
  return (
    <section class="inspector" aria-label="Inspector" style={{ "--attributes": `${room}px` }}>
      {!track ? (
        <Legend />
      ) : another ? (
        <Several workspace={workspace} tracks={selected} />
      ) : (
        <One key={track.id} workspace={workspace} track={track} />
      )}
    </section>
  );
}

function Legend() {
  return (
    <>
      <h2>Nothing selected</h2>
      <p class="muted">
        <Terms>
          Click a cuboid or a track. Check tracks to make them accepted or verified, then mark their frames done.
        </Terms>
      </p>
      <ul class="legend">
        <li>
          <i class="proposed" /> <Terms>Proposed by the tracker</Terms>
        </li>
        <li>
          <i class="keyed" /> Keyframe
        </li>
        <li>
          <i /> Interpolated between keyframes
        </li>
        <li>
          <i class="occluded" /> Occluded in that view
        </li>
        <li>
          <i class="candidate">+</i> Candidate, too unsure to propose
        </li>
      </ul>
    </>
  );
}

function Actions({ workspace, names }: Props & { names: Partial<Record<CommandId, string>> }) {
  const stretch = workspace.stretch.value;
  return (
    <div class="actions">
      {(Object.entries(names) as [CommandId, string][]).map(([id, name]) => {
        const range = COMMANDS[id].labelNow && stretch;
        const kind = [id === "deleteTrack" && "danger", range && "in-stretch"].filter(Boolean).join(" ");
        return (
          <CommandButton key={id} workspace={workspace} id={id} class={kind}>
            {range ? `${name} ${range.first}–${range.last}` : name}
          </CommandButton>
        );
      })}
    </div>
  );
}

const FOR_ONE = {
  accept: "Accept",
  verify: "Verify",
  keyframe: "Key",
  snap: "Snap",
  followPerson: "Follow",
  pin: "Pin",
  straighten: "Interp.",
  split: "Split",
  outside: "Outside",
  deleteTrack: "Delete",
};
const FOR_SEVERAL = { accept: "Accept", verify: "Verify", lock: "Lock", deleteTrack: "Delete" };

function One({ workspace, track }: Props & { track: Track }) {
  const { editor } = workspace;
  return (
    <>
      <header style={{ "--identity": colourOf(track) }}>
        <NumberField
          label="Number"
          value={track.number}
          decimals={0}
          field={useField(workspace, "number")}
          readOnly={!editor.can("edit") || track.locked}
          onCommit={(number) => renumber(workspace, track, number)}
        />
        <ClassChoice workspace={workspace} track={track} />
        <CommandButton workspace={workspace} id="lock" class="icon">
          {track.locked ? <Lock /> : <LockOpen />}
        </CommandButton>
      </header>
      <div class="details">
        <InThisFrame workspace={workspace} track={track} />
        <Attributes workspace={workspace} track={track} />
      </div>
      <Actions workspace={workspace} names={FOR_ONE} />
    </>
  );
}

function InThisFrame({ workspace, track }: Props & { track: Track }) {
  const person = workspace.editor.focus.value?.person;
  const { first, last } = spanOf(track);
  const state = person?.state ?? lowestState(track);
  return (
    <>
      <p class="muted summary">
        {first}–{last} · {!person ? "not in this frame" : person.keyed ? "keyframe" : "interpolated"}
        <span class={`badge ${state}`}>
          <Terms>{state}</Terms>
        </span>
      </p>
      {person ? (
        <Values workspace={workspace} person={person} />
      ) : (
        workspace.editor.can("edit") && (
          <p class="absent">
            To carry {nameOf(track)} to this frame, click {baseOf(workspace, track.label, track)}.
          </p>
        )
      )}
    </>
  );
}

function Several({ workspace, tracks }: Props & { tracks: readonly Track[] }) {
  const [first, second, third] = tracks;
  const shared = first && second && !third ? countSharedFrames(first, second, workspace.editor.clock) : 0;
  return (
    <>
      <h2>{tracks.length} selected</h2>
      <p class="identities">
        {tracks.map((track) => (
          <Named key={track.id} workspace={workspace} track={track} />
        ))}
      </p>
      {first && second && !third && (
        <div class="actions wide">
          <CommandButton workspace={workspace} id="swap">
            Swap from this frame on
          </CommandButton>
          <CommandButton workspace={workspace} id="merge">
            Merge {nameOf(second)} into {nameOf(first)}
          </CommandButton>
          <CommandButton workspace={workspace} id="mergeAndFill">
            Merge, and fill the gap
          </CommandButton>
          {shared > 0 && (
            <small class="muted">Both are in {count(shared, "frame")}. A merge asks which to keep there.</small>
          )}
        </div>
      )}
      <Actions workspace={workspace} names={FOR_SEVERAL} />
    </>
  );
}
