/** Changes that the server refused, in one card, beside what it holds instead. */

import { degrees, type Cuboid } from "../../geometry/cuboid";
import { canBeAppliedAgain, mustBeCheckedAgain } from "../../sync/drafts";
import type { Entry } from "../../sync/outbox";
import { cuboidAt, nameOf } from "../../sync/track";
import { Button } from "../../ui/controls";
import { capitalised } from "../../ui/format";
import type { Editor } from "../stores/editor";
import { undelete, useDeletedTracks } from "./DeletedTracks";

const ASPECTS: Record<string, (cuboid: Cuboid) => string> = {
  Place: ({ x, y }) => `${x.toFixed(2)}, ${y.toFixed(2)}`,
  z: ({ z }) => z.toFixed(2),
  Yaw: ({ yaw }) => `${degrees(yaw).toFixed(0)}°`,
  Length: ({ length }) => length.toFixed(2),
  Width: ({ width }) => width.toFixed(2),
  Height: ({ height }) => height.toFixed(2),
};
const MOST_ROWS = 6;

const titleOf = ({ summary, frame }: Entry) => (/frames? \d/.test(summary) ? summary : `${summary} (frame ${frame})`);

/** What differs in that frame, as drafted and as saved. */
function differences({ labels, clock, drafted }: Editor, frame: number): string[][] {
  if (!labels.covers(frame)) return [];
  return [...drafted.value.changed].flatMap((id) => {
    const [mine, saved] = [drafted.value.tracks.get(id), labels.tracks.value.get(id)];
    const cuboids = [mine, saved].map((track) => track && cuboidAt(track, frame, clock));
    return Object.entries(ASPECTS)
      .slice(0, cuboids.every(Boolean) ? undefined : 1)
      .map(([name, tell]) => [
        `${name} of ${nameOf(saved ?? mine ?? { label: "track", number: null })}`,
        ...cuboids.map((cuboid) => (cuboid ? tell(cuboid) : "absent")),
      ])
      .filter(([, yours, theirs]) => yours !== theirs);
  });
}

export function DraftCards({ editor }: { editor: Editor }) {
  const drafts = editor.outbox.drafts.value;
  const last = drafts.at(-1);
  if (!last) return null;
  const { missing } = editor.drafted.value;
  const applicable = drafts.filter((draft) => canBeAppliedAgain(draft) && !missing.has(draft.operation.id));
  const unseen = drafts.filter(mustBeCheckedAgain);
  const discard = (...some: readonly Entry[]) => some.forEach(({ operation }) => editor.outbox.discard(operation.id));
  const several = drafts.length > 1;
  const frame = drafts.some((draft) => draft.frame === editor.frame) ? editor.frame : last.frame;
  return (
    <div class="card bad" role="alert">
      <p>
        <strong>Not saved: {several ? `${drafts.length} changes` : titleOf(last)}.</strong>{" "}
        {[...new Set(drafts.map(({ refusal }) => refusal))].slice(-2).join(" ")}
      </p>
      {[...new Set(missing.values())].slice(0, MOST_ROWS).map((identity) => (
        <Missing key={identity} editor={editor} identity={identity} />
      ))}
      {unseen.length > 0 && (
        <p>
          The labels are not as you checked them. Look again, then repeat this:{" "}
          {[...new Set(unseen.map(({ summary }) => summary))].slice(0, MOST_ROWS).join("; ")}.
        </p>
      )}
      {several && (
        <ol class="drafts">
          {drafts.map((draft) => (
            <li key={draft.operation.id} title={draft.refusal}>
              <Button class="quiet" title="Go there" onClick={() => editor.playhead.goTo(draft.frame)}>
                {titleOf(draft)}
              </Button>
              <Button aria-label={`Discard ${titleOf(draft)}`} onClick={() => discard(draft)}>
                ×
              </Button>
            </li>
          ))}
        </ol>
      )}
      <Differences rows={differences(editor, frame).slice(0, MOST_ROWS)} caption={several && `Frame ${frame}`} />
      <div class="verdict">
        {!several && <Button onClick={() => editor.playhead.goTo(last.frame)}>Go there</Button>}
        {applicable.length > 0 && (
          <Button disabled={editor.sync.causeUnread.value} onClick={() => editor.reapply(...applicable)}>
            {several ? "Apply all" : "Apply again"}
          </Button>
        )}
        <Button onClick={() => discard(...drafts)}>{several ? "Discard all" : "Discard"}</Button>
      </div>
    </div>
  );
}

function Differences({ rows, caption }: { rows: string[][]; caption: string | false }) {
  if (rows.length === 0) return null;
  return (
    <table>
      <thead>
        <tr>
          <th>{caption}</th>
          <th>Yours</th>
          <th>Saved</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(([name, mine, theirs]) => (
          <tr key={name}>
            <th>{name}</th>
            <td>{mine}</td>
            <td>{theirs}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** Somebody whom a draft is for, and who is not there to apply it to. */
function Missing({ editor, identity }: { editor: Editor; identity: string }) {
  const { value } = useDeletedTracks(editor, { identity });
  const [deleted] = value ?? [];
  const track = editor.labels.tracks.value.get(identity);
  if (!track && deleted)
    return (
      <>
        <p>{capitalised(nameOf(deleted))} is deleted. Restore it to apply your change.</p>
        <Button onClick={() => undelete(editor, deleted)}>Restore {nameOf(deleted)}</Button>
      </>
    );
  if (!track && !value) return null;
  return (
    <>
      <p>
        {track
          ? `That part of ${nameOf(track)} is deleted, or belongs to another track.`
          : "This track has been merged into another, or replaced by a run."}{" "}
        Select it and open History to see by whom.
      </p>
      <Button onClick={() => editor.select(identity)}>Select it</Button>
    </>
  );
}
