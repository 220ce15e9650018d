/** Every view at one moment under the ground grid, and the ways to make their clocks agree. */

import { AudioLines, Flag } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Moment, MomentQuery, Offsets, Preview } from "../../api/imports";
import { gridStep } from "../../editor/canvas/backdrop";
import { ownTime, sceneTime } from "../../geometry/drift";
import { clamp, rectangle, type WorldPoint } from "../../geometry/points";
import { Button } from "../../ui/controls";
import { Failure } from "../../ui/Failure";
import { Check } from "../../ui/fields";
import { timecode } from "../../ui/format";
import { useAction } from "../../ui/use-action";
import { offsetsFromMarks, periodOf } from "./stores/offsets";
import type { Marks } from "./stores/session";
import { Scrubber, View } from "./View";

export interface Syncing {
  /** Makes offsets of those that were found, which are right only relative to each other. */
  readonly anchor: (found: Offsets) => Offsets;
  readonly onOffsets: (offsets: Offsets) => void;
  readonly bySound: () => Promise<Offsets>;
  /** Present while each view is being brought to one moment. */
  readonly marks: Marks | undefined;
  readonly onMarks: (marks: Marks | undefined) => void;
}

interface Props {
  preview: Preview;
  offsets: Offsets;
  moment: (query: MomentQuery) => Promise<Moment>;
  /** Absent where the clocks cannot be changed. */
  syncing?: Syncing;
}

export function Views({ preview, offsets, moment, syncing }: Props) {
  const [wanted, setWanted] = useState<number | null>(null);
  const [pin, setPin] = useState<WorldPoint | null>(null);
  const [gridShown, setGridShown] = useState(true);
  const [shown, setShown] = useState<Readonly<Record<string, number | null>>>({});
  const [heard, setHeard] = useState("");
  const sound = useAction();

  const marks = syncing?.marks;
  const setMarks = (next?: Marks) => syncing?.onMarks(next);
  const recorded = preview.views.flatMap(({ camera: { name, time_drift }, clock }) =>
    clock ? { name, clock, time_drift, offset: offsets[name] ?? 0 } : [],
  );
  const starts = recorded.map(({ clock, offset }) => clock.first_s + offset);
  const [first, last] = [Math.min(...starts), Math.max(...recorded.map(({ clock, offset }) => clock.last_s + offset))];
  const period = periodOf(preview.views);
  // At first, the earliest moment that every camera has.
  const time = clamp(wanted ?? Math.max(...starts), first, last);
  const ground = preview.ground && rectangle(preview.ground);

  const apply = (found: Offsets, at?: Offsets) => {
    const next = { ...offsets, ...syncing?.anchor(found) };
    const [name = ""] = Object.keys(found);
    syncing?.onOffsets(next);
    setWanted(at ? (at[name] ?? 0) + (next[name] ?? 0) : null);
  };
  const listen = async ({ bySound }: Syncing) => {
    setHeard("");
    const found = await bySound();
    const unheard = recorded.map(({ name }) => name).filter((name) => !(name in found));
    const rest = unheard.length > 0 ? `, but for ${unheard.join(", ")}: mark one moment for those` : "";
    apply(found);
    setHeard(`The sound tracks match${rest}.`);
  };
  const startMarking = () => {
    const own = recorded.map(
      ({ name, clock, offset }) =>
        [name, { time: clamp(time - offset, clock.first_s, clock.last_s), step: 0 }] as const,
    );
    setMarks(Object.fromEntries(own));
    setHeard("");
    sound.clearFailure();
  };
  const applyMarks = () => {
    const times = Object.fromEntries(
      recorded.map(({ name, time_drift }) => [name, sceneTime({ time_drift }, shown[name] ?? 0)]),
    );
    apply(offsetsFromMarks(times), times);
    setMarks();
  };

  return (
    <section aria-label="Views">
      {recorded.length > 0 && (
        <div class="tile clocks">
          {marks ? (
            <div class="line">
              <p class="spacer">Bring every view to the same moment, such as a clap or a foot touching the ground.</p>
              <Button onClick={() => setMarks()}>Cancel</Button>
              <Button
                class="primary"
                disabled={recorded.some(({ name }) => typeof shown[name] !== "number")}
                onClick={applyMarks}
              >
                These are one moment
              </Button>
            </div>
          ) : (
            <div class="line">
              <Scrubber
                name="all views"
                {...{ first, last, time }}
                onTime={setWanted}
                onStep={(step) => setWanted(time + step * period)}
              />
              <span class="muted">{timecode(time - Math.min(first, 0))}</span>
              {syncing && recorded.length > 1 && (
                <>
                  {recorded.some(({ clock }) => clock.is_video) && (
                    <Button disabled={sound.busy} onClick={() => sound.run(() => listen(syncing))}>
                      <AudioLines /> {sound.busy ? "Listening…" : "Sync by sound"}
                    </Button>
                  )}
                  <Button disabled={sound.busy} onClick={startMarking}>
                    <Flag /> Sync by one moment
                  </Button>
                </>
              )}
            </div>
          )}
          {heard && <p role="status">{heard}</p>}
          <Failure error={sound.failure} />
        </div>
      )}
      {preview.doubts.map((doubt) => (
        <p key={doubt} class="doubt">
          Check {doubt}
        </p>
      ))}
      {ground && (
        <div class="line muted">
          <p class="spacer">
            The grid's {gridStep(ground)} m squares should lie flat on the floor. Click a spot on the floor: a 1.75 m
            pole should stand on it in every view.
          </p>
          <Check label="Grid" checked={gridShown} onChange={setGridShown} />
        </div>
      )}
      <div class="views">
        {preview.views.map((view) => {
          const { name } = view.camera;
          const offset = offsets[name] ?? 0;
          return (
            <View
              key={name}
              {...{ view, moment, offset, pin }}
              mark={marks?.[name] ?? { time: ownTime({ ...view.camera, time_offset: offset }, time), step: 0 }}
              ground={gridShown ? ground : null}
              level={preview.ground_level}
              region={gridShown ? preview.region_polygon : null}
              onPin={setPin}
              onShown={(at) => setShown((others) => ({ ...others, [name]: at }))}
              onMark={marks ? (mark) => setMarks({ ...marks, [name]: mark }) : undefined}
              onOffset={
                syncing && recorded.length > 1 ? (value) => syncing.onOffsets({ ...offsets, [name]: value }) : undefined
              }
            />
          );
        })}
      </div>
      {preview.notes.length > 0 && (
        <ul class="notes muted">
          {preview.notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      )}
    </section>
  );
}
