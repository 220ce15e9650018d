/** Attributes that change over time. Mirrors annotator/data/attributes.py and apps/labels/changes/attributes.py. */

import type { AttributeSpan, ChangeOf } from "../api/types";
import { intersection, within, type Clock, type FrameRange } from "../geometry/clock";
import { countLeading } from "../geometry/numbers";
import type { Track } from "./track";

/** Later than any frame. */
export const END = 2 ** 31 - 1;
const EVER: FrameRange = { first: 0, last: END };

type Values = AttributeSpan["attributes"];
type Described = Pick<Track, "attributes" | "attribute_spans">;

const spansOf = (track: Described) => track.attribute_spans ?? [];

const less = (values: Values, names: readonly string[]) =>
  Object.fromEntries(Object.entries(values).filter(([name]) => !names.includes(name)));

/** An attribute may be named like something that every object has. */
const own = (values: Values | undefined, name: string) =>
  values && Object.hasOwn(values, name) ? values[name] : undefined;

const same = (one: Values, other: Values) =>
  Object.keys({ ...one, ...other }).every((name) => own(one, name) === own(other, name));

/** In order, without the empty ones, and with equal neighbours made one. */
function joined(spans: readonly AttributeSpan[]): AttributeSpan[] {
  const result: AttributeSpan[] = [];
  const filled = spans.filter(({ first, last, attributes }) => first <= last && Object.keys(attributes).length > 0);
  for (const span of filled.sort((a, b) => a.first - b.first)) {
    const previous = result.at(-1);
    if (previous?.last === span.first - 1 && same(previous.attributes, span.attributes))
      result[result.length - 1] = { ...previous, last: span.last };
    else result.push(span);
  }
  return result;
}

const clipped = (spans: readonly AttributeSpan[], range: FrameRange) =>
  joined(spans.map((span) => ({ ...span, ...intersection(span, range) })));

/** Every frame of the range once: the gaps are spans with no attributes. */
function covering(spans: readonly AttributeSpan[], range: FrameRange): AttributeSpan[] {
  const inside = clipped(spans, range);
  const gapBefore = (index: number) => ({
    first: (inside[index - 1]?.last ?? range.first - 1) + 1,
    last: (inside[index]?.first ?? range.last + 1) - 1,
    attributes: {},
  });
  const all = [...inside.flatMap((span, index) => [gapBefore(index), span]), gapBefore(inside.length)];
  return all.filter(({ first, last }) => first <= last);
}

/** The track, but in those frames with the spans of `source`, or with none. */
export function withSpansOf(track: Track, range: FrameRange, source?: Pick<Track, "attribute_spans">): Track {
  const spans = joined([
    ...clipped(spansOf(track), { first: 0, last: range.first - 1 }),
    ...clipped(source?.attribute_spans ?? [], range),
    ...clipped(spansOf(track), { first: range.last + 1, last: END }),
  ]);
  return { ...track, attribute_spans: spans.length > 0 ? spans : undefined };
}

function updated(track: Track, range: FrameRange, change: (values: Values) => Values): Track {
  const spans = covering(spansOf(track), range).map((span) => ({ ...span, attributes: change(span.attributes) }));
  return withSpansOf(track, range, { attribute_spans: spans });
}

export const withoutSpansOf = (track: Track, names: readonly string[]) =>
  updated(track, EVER, (values) => less(values, names));

export function setAttribute(track: Track, change: ChangeOf<"set_attribute">, clock: Clock): Track {
  const { name, value, first, last } = change;
  const whole = own(track.attributes, name);
  const spanned = updated(track, EVER, (values) => (whole === undefined ? values : { [name]: whole, ...values }));
  const beforeNextFrame = (frame: number) => (frame >= clock.last ? END : clock.step(frame, 1) - 1);
  const until = last === undefined ? runsOf(track, name, { first, last: END })[0]?.last : beforeNextFrame(last);
  return updated({ ...spanned, attributes: less(track.attributes, [name]) }, { first, last: until ?? END }, (values) =>
    value === null ? less(values, [name]) : { ...values, [name]: value },
  );
}

/** Undefined where it has none. */
export function valueAt(track: Described, name: string, frame: number): unknown {
  const spans = spansOf(track);
  const span = spans[countLeading(spans, ({ last }) => last < frame)];
  return own(span && within(span, frame) ? span.attributes : undefined, name) ?? own(track.attributes, name);
}

export interface ValueRun extends FrameRange {
  readonly value: unknown;
}

/** The range, cut wherever that attribute changes. */
export function runsOf(track: Described, name: string, range = EVER): ValueRun[] {
  const runs: ValueRun[] = [];
  for (const { first, last, attributes } of covering(spansOf(track), range)) {
    const [value, previous] = [own(attributes, name) ?? own(track.attributes, name), runs.at(-1)];
    if (previous && previous.value === value) runs[runs.length - 1] = { ...previous, last };
    else runs.push({ first, last, value });
  }
  return runs;
}

/** Those runs, but only where the track has cuboids. */
export function shownRunsOf(track: Track, name: string, clock: Clock, range = EVER): ValueRun[] {
  const parts: FrameRange[] = [];
  for (const { first, last } of track.segments) {
    const previous = parts.at(-1);
    if (previous && clock.step(previous.last, 1) === first) parts[parts.length - 1] = { ...previous, last };
    else parts.push({ first, last });
  }
  const onFrames = (run: ValueRun) => ({
    ...run,
    first: clock.step(run.first, clock.step(run.first, 0) < run.first ? 1 : 0),
    last: clock.step(run.last, 0),
  });
  return parts
    .flatMap((part) => runsOf(track, name, intersection(part, range)).map(onFrames))
    .filter(({ first, last }) => first <= last);
}

/** The attributes that have a value in some frames only. */
export const namesInSpans = (track: Described) => [
  ...new Set(spansOf(track).flatMap(({ attributes }) => Object.keys(attributes))),
];

/** In a tag or on the timeline. A ticked checkbox shows its name, and an empty one nothing. */
export const wordsFor = (name: string, value: unknown) =>
  value === true ? name : typeof value === "string" || typeof value === "number" ? String(value) : "";
