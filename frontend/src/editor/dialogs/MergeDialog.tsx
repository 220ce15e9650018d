import { useMemo, useState } from "preact/hooks";
import { hullOf } from "../../geometry/clock";
import { groundDistance } from "../../geometry/points";
import { effectOf } from "../../sync/changes";
import { countSharedFrames, cuboidAt, nameOf, numberOf, sharedRanges, spanOf, type Track } from "../../sync/track";
import { Button, Form } from "../../ui/controls";
import { Check } from "../../ui/fields";
import { count } from "../../ui/format";
import { colourOf } from "../canvas/colours";
import { merge, type MergeOptions } from "../commands/identities";
import type { Editor } from "../stores/editor";
import { TimeWindow } from "../stores/time-window";
import type { Workspace } from "../stores/workspace";
import { Named } from "../views/Identity";
import { across, Lane } from "../views/Lane";
import { Dialog } from "./Dialog";

/** Two cuboids further apart than this are not one person. */
const SAME_OBJECT_M = 1;

/** At their farthest, in the frames that they share. Null until both tracks have loaded. */
function apart({ clock, labels }: Editor, track: Track, other: Track): number | null {
  if (!labels.isWhole(track.id) || !labels.isWhole(other.id)) return null;
  return [...track.keyframes, ...other.keyframes].reduce((most, { frame }) => {
    const [a, b] = [cuboidAt(track, frame, clock), cuboidAt(other, frame, clock)];
    return a && b ? Math.max(most, groundDistance(a, b)) : most;
  }, 0);
}

export function MergeDialog({ workspace, fills }: { workspace: Workspace; fills: boolean }) {
  const [track, other] = workspace.editor.selected.value;
  return (
    <Dialog workspace={workspace} title={track && other ? `Merge ${nameOf(other)} into ${nameOf(track)}?` : "Merge"}>
      {track && other ? (
        <MergeForm workspace={workspace} track={track} other={other} fills={fills} />
      ) : (
        <p class="muted">One of the two has just been deleted.</p>
      )}
    </Dialog>
  );
}

interface FormProps {
  workspace: Workspace;
  track: Track;
  other: Track;
  fills: boolean;
}

function MergeForm({ workspace, track, other, fills }: FormProps) {
  const { editor } = workspace;
  const { clock } = editor;
  const [prefer, setPrefer] = useState<MergeOptions["prefer"]>("identity");
  const [bridge, setBridge] = useState(fills);
  const window = useMemo(() => new TimeWindow(clock, hullOf([spanOf(track), spanOf(other)])), [clock, track, other]);
  const change = { kind: "merge", identity: track.id, other: other.id, prefer, bridge } as const;
  const [merged = track] = effectOf(change, editor.labels.tracks.value, clock);
  const [shared, metres] = [countSharedFrames(track, other, clock), apart(editor, track, other)];
  const alike = track.label === other.label;
  const close = () => (workspace.dialog.value = null);
  return (
    <Form
      onSubmit={() => {
        merge(editor, track, other, { prefer, bridge });
        close();
      }}
    >
      <div class={workspace.hasClasses.value ? "merging with-classes" : "merging"}>
        {[track, other].map((each) => (
          <div key={each.id} class="lane-row">
            <Named workspace={workspace} track={each} />
            <Lane track={each} window={window} />
          </div>
        ))}
        <div class="lane-row">
          <span class="muted">Result</span>
          <Lane track={merged} window={window} />
        </div>
        <div class="axis">
          {sharedRanges(track, other).map((range) => (
            <div
              key={range.first}
              class="stretch"
              style={{ ...across(window, range), color: colourOf(prefer === "other" ? other : track) }}
            />
          ))}
        </div>
      </div>
      {!alike && (
        <p class="error">
          {numberOf(other)} has the class “{other.label}”, and {numberOf(track)} has “{track.label}”. After the merge,
          all of it is “{track.label}”.
        </p>
      )}
      {shared === 0 ? (
        alike && (
          <p>
            The number {numberOf(track)} is taken. The two are never in the same frame, so they may be one {track.label}
            .
          </p>
        )
      ) : (
        <>
          <p>
            Both are in {count(shared, "frame")}
            {metres !== null && `, up to ${metres.toFixed(1)} m apart`}.{" "}
            {alike && metres !== null && metres > SAME_OBJECT_M && (
              <span class="error">They may not be the same {track.label}.</span>
            )}
          </p>
          {(["identity", "other"] as const).map((side) => (
            <label key={side} class="check">
              <input type="radio" name="prefer" checked={prefer === side} onChange={() => setPrefer(side)} />
              Keep the cuboids of {nameOf(side === "identity" ? track : other)} there
            </label>
          ))}
        </>
      )}
      <Check label="Fill the gaps between the two" checked={bridge} onChange={setBridge} />
      <div class="buttons">
        <Button type="button" onClick={close}>
          Cancel
        </Button>
        <Button class="primary">Merge</Button>
      </div>
    </Form>
  );
}
