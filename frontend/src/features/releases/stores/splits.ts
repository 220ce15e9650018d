import type { Clock, FrameRange } from "../../../geometry/clock";

export interface Split extends FrameRange {
  readonly name: string;
}

const TRAIN_SHARE = 0.9;

/** The first 90% of the frames and the last 10%, as is customary for Wildtrack. */
export function trainAndTest(clock: Clock): Split[] {
  const training = Math.min(Math.round(clock.count * TRAIN_SHARE), clock.count - 1);
  return [
    { name: "train", first: clock.first, last: clock.frameAt(training - 1) },
    { name: "test", first: clock.frameAt(training), last: clock.last },
  ];
}

export function rangeProblem({ first, last }: FrameRange, clock: Clock): string | null {
  if (!Number.isInteger(first) || !Number.isInteger(last)) return "A frame is a whole number.";
  if (first > last) return "The first frame comes after the last.";
  return first < clock.first || last > clock.last ? `The frames run from ${clock.first} to ${clock.last}.` : null;
}

/** One sequence's ranges, with a place for each split. */
export type Ranges = readonly (FrameRange | undefined)[];

/** Moves one end of a range. A neighbour that touches it, or is in its way, moves too, and keeps at least a frame. */
export function withEdge(ranges: Ranges, split: number, edge: keyof FrameRange, frame: number, clock: Clock): Ranges {
  const own = ranges[split];
  if (!own) return ranges;
  const [way, facing] = edge === "last" ? ([1, "first"] as const) : ([-1, "last"] as const);
  // Places are counted outwards, so that one rule serves both ends.
  const place = (at: number) => way * clock.indexOf(at);
  const [neighbour] = ranges
    .flatMap((range) => (range && range !== own && place(range[edge]) > place(own[edge]) ? range : []))
    .sort((a, b) => place(a[facing]) - place(b[facing]));
  const to = Math.max(Math.min(place(frame), neighbour ? place(neighbour[edge]) - 1 : Infinity), place(own[facing]));
  const follows = neighbour && place(neighbour[facing]) <= Math.max(to, place(own[edge]) + 1);
  return ranges.map((range) => {
    if (range === own) return { ...own, [edge]: clock.frameAt(way * to) };
    return follows && range === neighbour ? { ...neighbour, [facing]: clock.frameAt(way * (to + 1)) } : range;
  });
}

/** Gives a split the longest free stretch or, with none, the last fifth of the longest range. */
export function withRoomFor(ranges: Ranges, split: number, clock: Clock): Ranges {
  const taken = ranges.flatMap((range) => range ?? []).sort((a, b) => a.first - b.first);
  const starts = [0, ...taken.map(({ last }) => clock.indexOf(last) + 1)];
  const stops = [...taken.map(({ first }) => clock.indexOf(first)), clock.count];
  const [free] = starts
    .map((start, index) => ({ start, length: (stops[index] ?? 0) - start }))
    .sort((a, b) => b.length - a.length);
  const [longest] = taken.sort((a, b) => clock.countIn(b) - clock.countIn(a));
  const changed = [...ranges];
  if (free && free.length > 0) {
    changed[split] = { first: clock.frameAt(free.start), last: clock.frameAt(free.start + free.length - 1) };
  } else if (longest && clock.countIn(longest) > 1) {
    const last = clock.step(longest.last, -Math.ceil(clock.countIn(longest) / 5));
    changed[ranges.indexOf(longest)] = { first: longest.first, last };
    changed[split] = { first: clock.step(last, 1), last: longest.last };
  }
  return changed;
}
