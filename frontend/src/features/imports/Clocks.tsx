/** A stored sequence's views, and new clock offsets until they are saved. */

import { useEffect, useState } from "preact/hooks";
import { statusOf } from "../../api/errors";
import { setup, type Offsets, type Setup } from "../../api/imports";
import { Button } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { Select } from "../../ui/fields";
import { useAction } from "../../ui/use-action";
import { anchored, changedOffsets, heldCamera, offsetsOf, periodOf } from "./stores/offsets";
import type { Marks } from "./stores/session";
import { Views, type Syncing } from "./Views";

export interface ClocksDraft {
  /** The version of the calibration on which the offsets were changed. */
  readonly base: number;
  /** Only those that were changed, so that saving again after a conflict leaves the others as they have become. */
  readonly offsets: Offsets;
  readonly marks?: Marks;
}

interface Props {
  opened: Setup;
  draft: ClocksDraft | undefined;
  onDraft: (draft: ClocksDraft | undefined) => void;
}

export function Clocks({ opened, draft, onDraft }: Props) {
  const [{ sequence, version, preview, reference }, setState] = useState(opened);
  const [saved, setSaved] = useState(false);
  const { failure, run, clearFailure } = useAction();
  const [stored, period] = [offsetsOf(preview.views), periodOf(preview.views)];
  const [changed, marks] = [changedOffsets(draft?.offsets ?? {}, stored), draft?.marks];
  const [offsets, isChanged] = [{ ...stored, ...changed }, Object.keys(changed).length > 0];
  const base = isChanged && draft ? draft.base : version;

  // Another tab may have saved the very same offsets.
  useEffect(() => {
    if (draft && !isChanged && !marks) onDraft(undefined);
  }, [draft, isChanged]);

  // A press may change the offsets and then the marks, before the page is drawn again.
  let latest: ClocksDraft = { base, offsets: changed, marks };
  const enter = (part: Partial<ClocksDraft>) => {
    latest = { ...latest, ...part };
    onDraft(latest.marks || Object.keys(latest.offsets).length > 0 ? latest : undefined);
    setSaved(false);
    clearFailure();
  };
  const syncing: Syncing = {
    anchor: (found) => anchored(found, stored, heldCamera(found, stored, reference, period)),
    onOffsets: (all) => enter({ offsets: changedOffsets(all, stored) }),
    bySound: () => setup.offsetsBySound(sequence.id),
    marks,
    onMarks: (next) => enter({ marks: next }),
  };
  const save = async () => {
    const accepted = await setup.saveOffsets(sequence.id, changed, version).then(
      () => true,
      (refusal: unknown) => {
        // A conflict shows as a version that is newer than the draft's.
        if (statusOf(refusal) !== 409) throw refusal;
        return false;
      },
    );
    setState(await setup.get(sequence.id));
    if (accepted) onDraft(undefined);
    setSaved(accepted);
  };

  const cameras = Object.keys(stored);
  const moved = cameras.filter((name) => Math.abs((offsets[name] ?? 0) - (stored[name] ?? 0)) >= period / 2);
  const staying = cameras.filter((name) => !moved.includes(name));
  return (
    <>
      <Views {...{ preview, offsets, syncing }} moment={(query) => setup.moment(sequence.id, query)} />
      {(isChanged || saved) && (
        <div class="finishing">
          <div class="spacer">
            <Failure error={failure} />
            {base !== version && (
              <p class="error" role="alert">
                Somebody has saved a calibration since you changed these offsets, so yours are not saved. The saved
                offsets are now {cameras.map((name) => `${name} ${stored[name]?.toFixed(3)} s`).join(", ")}.
              </p>
            )}
            <p class="muted" role="status">
              {isChanged ? effectOf(moved, staying) : "The offsets are saved."}
            </p>
          </div>
          {isChanged && (
            <>
              <Select
                label="Labels stay with"
                class="choice"
                options={[staying.length === 0 && ["", "no camera"], ...cameras]}
                value={staying.find((name) => !(name in changed)) ?? staying[0] ?? ""}
                onChange={(name) => syncing.onOffsets(anchored(offsets, stored, name))}
              />
              <Button onClick={() => onDraft(undefined)}>Revert</Button>
              <Button class="primary" disabled={marks !== undefined} onClick={() => run(save)}>
                {base === version ? "Save the offsets" : "Save mine over them"}
              </Button>
            </>
          )}
        </div>
      )}
    </>
  );
}

function effectOf(moved: string[], staying: string[]): string {
  if (moved.length === 0) return "Not saved yet. No clock moves by as much as half a frame.";
  const labels = staying.length > 0 ? `Labels stay right in ${staying.join(", ")}.` : "Labels stay right in no camera.";
  return `Not saved yet. The pictures of ${moved.join(", ")} move to other frames. ${labels}`;
}
