/** Changes that the server refused, beside what it holds instead. */

import { degrees, type Cuboid } from "../geometry/cuboid";
import { effectOf } from "../store/changes";
import type { Editor } from "../store/editor";
import type { Entry } from "../store/outbox";
import { cuboidAt, nameOf } from "../store/track";
import { Button } from "../ui/controls";

const ASPECTS: Record<string, (cuboid: Cuboid) => string> = {
  Place: ({ x, y }) => `${x.toFixed(2)}, ${y.toFixed(2)}`,
  z: ({ z }) => z.toFixed(2),
  Yaw: ({ yaw }) => `${degrees(yaw).toFixed(0)}°`,
  Size: ({ length, width, height }) => [length, width, height].map((metres) => metres.toFixed(2)).join(" × "),
};
const MOST_ROWS = 6;

/** In the draft's frame: what differs, as drafted and as saved. */
function differences({ labels, clock }: Editor, { operation: { change }, frame }: Entry): string[][] {
  if (change.kind === "undo" || !labels.covers(frame)) return [];
  return effectOf(change, labels.tracks.value, clock).flatMap((drafted) => {
    const saved = labels.tracks.value.get(drafted.id);
    const cuboids = [drafted, saved].map((track) => track && cuboidAt(track, frame, clock));
    return Object.entries(ASPECTS)
      .slice(0, cuboids.every(Boolean) ? undefined : 1)
      .map(([name, tell]) => [
        `${name} of ${nameOf(saved ?? drafted)}`,
        ...cuboids.map((cuboid) => (cuboid ? tell(cuboid) : "absent")),
      ])
      .filter(([, mine, theirs]) => mine !== theirs);
  });
}

export function DraftCards({ editor }: { editor: Editor }) {
  return (
    <>
      {editor.outbox.drafts.value.map((draft) => {
        const rows = differences(editor, draft).slice(0, MOST_ROWS);
        return (
          <div key={draft.operation.id} class="card bad" role="alert">
            <p>
              <strong>
                Not saved: {draft.summary} (frame {draft.frame}).
              </strong>{" "}
              {draft.refusal}
            </p>
            {rows.length > 0 && (
              <table>
                <thead>
                  <tr>
                    <td />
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
            )}
            <Button onClick={() => editor.playhead.goTo(draft.frame)}>Go there</Button>
            {draft.operation.change.kind !== "undo" && (
              <Button onClick={() => editor.reapply(draft)}>Apply again</Button>
            )}
            <Button onClick={() => editor.outbox.discard(draft.operation.id)}>Discard</Button>
          </div>
        );
      })}
    </>
  );
}
