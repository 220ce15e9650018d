import { Plus, X } from "lucide-preact";
import { useRef } from "preact/hooks";
import { api } from "../../api/client";
import { releases, type Part, type WorkOverview } from "../../api/releases";
import type { SequenceSummary } from "../../api/types";
import { Clock, type FrameRange } from "../../geometry/clock";
import { Button, IconButton } from "../../ui/controls";
import { Pending } from "../../ui/Failure";
import { Select } from "../../ui/fields";
import { count, duration } from "../../ui/format";
import { Terms } from "../../ui/Terms";
import { useRequest } from "../../ui/use-request";
import { AmountInput } from "./AmountInput";
import { splitColour, Swatch } from "./parts";
import { byFrames, rangesIn, splitOf, withRanges, type Draft } from "./stores/draft";
import { withEdge, withRoomFor, type Ranges } from "./stores/splits";

const EDGES = ["first", "last"] as const;
const STEPS: Record<string, number | undefined> = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10 };

interface Props {
  sequence: SequenceSummary;
  draft: Draft;
  onChange: (draft: Draft) => void;
  parts: readonly Part[];
  /** Whether the parts are of this draft. */
  current: boolean;
  returns: number;
}

/** One sequence's timeline, with the splits on it. */
export function SplitLane({ sequence, draft, onChange, parts, current, returns }: Props) {
  const { id } = sequence;
  const timing = useRequest(() => api.sequence(id).then(({ frames }) => new Clock(frames.numbers, frames.times)));
  const overview = useRequest(() => releases.overview(id), { refresh: returns });
  const clock = timing.value;
  // A drag takes over whatever another mode has come to.
  const manual = draft.mode === "frames" ? draft : byFrames(draft, parts);
  const ranges = rangesIn(manual, id);
  const change = (changed: Ranges) => onChange(withRanges(manual, id, changed));
  return (
    <div class="release-stack" role="group" aria-label={`Timeline of ${sequence.name}`}>
      <div class="line release-wrap">
        <strong>{sequence.name}</strong>
        <span class="muted spacer">
          {count(sequence.frame_count, "frame")} · {duration(sequence.duration_s)}
        </span>
        {draft.mode === "sequence" && (
          <Select
            aria-label={`Split of ${sequence.name}`}
            options={draft.splits.map(({ key, name }) => [key, name])}
            value={splitOf(draft, id)?.key}
            onChange={(key) => onChange({ ...draft, assigned: { ...draft.assigned, [id]: key } })}
          />
        )}
      </div>
      {clock && overview.value ? (
        <>
          <Track
            clock={clock}
            overview={overview.value}
            names={draft.splits.map(({ name }) => name)}
            ranges={ranges}
            kept={current ? rangesIn(byFrames(draft, parts), id) : ranges}
            onChange={change}
          />
          {draft.mode === "frames" && <RangeFields draft={draft} clock={clock} ranges={ranges} onChange={change} />}
        </>
      ) : (
        <div class="release-track">
          <Pending error={timing.error ?? overview.error} />
        </div>
      )}
    </div>
  );
}

/** A step for each value, closed along the bottom. */
function area(values: readonly number[], most: number, bottom: number, height: number): string {
  const steps = values.map((value, index) => `V${(bottom - (height * value) / most).toFixed(1)}H${index + 1}`);
  return `M0,${bottom}${steps.join("")}V${bottom}Z`;
}

interface TrackProps {
  clock: Clock;
  overview: WorkOverview;
  names: string[];
  ranges: Ranges;
  /** What the guard gap leaves of them. */
  kept: Ranges;
  onChange: (ranges: Ranges) => void;
}

function Track({ clock, overview: { people, proposed, done }, names, ranges, kept, onChange }: TrackProps) {
  const element = useRef<HTMLDivElement>(null);
  const everyone = people.map((labelled, index) => labelled + (proposed[index] ?? 0));
  const most = Math.max(...everyone, 1);
  const side = (range: FrameRange, edge: keyof FrameRange) =>
    (100 * (clock.indexOf(range[edge]) + +(edge === "last"))) / clock.count;
  const span = (range: FrameRange) => ({ left: `${side(range, "first")}%`, right: `${100 - side(range, "last")}%` });
  const frameUnder = (x: number, edge: keyof FrameRange) => {
    const { left, width } = element.current?.getBoundingClientRect() ?? { left: 0, width: 1 };
    return clock.frameAt(Math.round(((x - left) / width) * clock.count) - +(edge === "last"));
  };
  return (
    <div>
      <div class="release-track" ref={element}>
        <svg viewBox={`0 0 ${people.length} 100`} preserveAspectRatio="none" aria-hidden="true">
          <path class="release-proposed" d={area(everyone, most, 88, 56)} />
          <path class="release-people" d={area(people, most, 88, 56)} />
          <path class="release-done" d={area(done, 1, 100, 8)} />
        </svg>
        {ranges.map(
          (range, split) =>
            range && (
              <div key={split} style={{ color: splitColour(split) }}>
                <div class="release-block" style={span(kept[split] ?? range)}>
                  {names[split]}
                </div>
                {EDGES.map((edge) => (
                  <div
                    key={edge}
                    class={`release-handle ${edge}`}
                    style={{ left: `${side(range, edge)}%` }}
                    role="slider"
                    tabIndex={0}
                    title={`Frame ${range[edge]}`}
                    aria-label={`${edge === "first" ? "Start" : "End"} of ${names[split]}`}
                    aria-valuemin={clock.first}
                    aria-valuemax={clock.last}
                    aria-valuenow={range[edge]}
                    onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
                    onPointerMove={(event) => {
                      if (event.currentTarget.hasPointerCapture(event.pointerId))
                        onChange(withEdge(ranges, split, edge, frameUnder(event.clientX, edge), clock));
                    }}
                    onKeyDown={(event) => {
                      const step = STEPS[event.key];
                      if (!step) return;
                      event.preventDefault();
                      onChange(withEdge(ranges, split, edge, clock.step(range[edge], step), clock));
                    }}
                  />
                ))}
              </div>
            ),
        )}
      </div>
      <p class="line muted release-scale">
        <span>{clock.first}</span>
        <span class="spacer" />
        <span class="release-key people">people, up to {Math.ceil(most)}</span>
        {proposed.some(Boolean) && (
          <span class="release-key proposed">
            <Terms>proposed</Terms>
          </span>
        )}
        <span class="release-key done">
          <Terms>done</Terms>
        </span>
        <span class="spacer" />
        <span>{clock.last}</span>
      </p>
    </div>
  );
}

type FieldsProps = Pick<Props, "draft"> & Pick<TrackProps, "clock" | "ranges" | "onChange">;

function RangeFields({ draft, clock, ranges, onChange }: FieldsProps) {
  const set = (split: number, range?: FrameRange) =>
    onChange(ranges.map((each, index) => (index === split ? range : each)));
  return (
    <div class="release-choices">
      {draft.splits.map(({ key, name }, split) => {
        const range = ranges[split];
        return range ? (
          <span key={key} class="release-name">
            <Swatch split={split} /> {name}
            <AmountInput
              label={`First frame of ${name}`}
              value={range.first}
              onInput={(first) => set(split, { ...range, first })}
            />
            –
            <AmountInput
              label={`Last frame of ${name}`}
              value={range.last}
              onInput={(last) => set(split, { ...range, last })}
            />
            <IconButton icon={X} label={`Take ${name} off this sequence`} onClick={() => set(split)} />
          </span>
        ) : (
          <Button key={key} type="button" class="quiet" onClick={() => onChange(withRoomFor(ranges, split, clock))}>
            <Plus /> Frames for {name}
          </Button>
        );
      })}
    </div>
  );
}
