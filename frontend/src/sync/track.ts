/** A track, and the pure steps that changes are made of. */

import type { AttributeSpan, Keyframe, Segment, State } from "../api/types";
import { intersection, meets, within, type Clock, type FrameRange } from "../geometry/clock";
import { interpolate, type Cuboid } from "../geometry/cuboid";
import { countLeading, minBy } from "../geometry/numbers";

export interface Track {
  readonly id: string;
  /** Null until the server has given one. */
  readonly number: number | null;
  readonly label: string;
  readonly attributes: Readonly<Record<string, unknown>>;
  /** All of them, in order. In their frames they override `attributes`. */
  readonly attribute_spans?: readonly AttributeSpan[];
  readonly locked: boolean;
  /** All of them, in order. */
  readonly segments: readonly Segment[];
  /** In order. Unless the whole track is loaded: those in the loaded frames, and the nearest on either side. */
  readonly keyframes: readonly Keyframe[];
}

export type Tracks = ReadonlyMap<string, Track>;

const STATES: readonly State[] = ["proposed", "accepted", "verified"];
export const rank = (state: State) => STATES.indexOf(state);

/** For a tag or a row, where a whole name has no room. */
export const numberOf = ({ number }: Pick<Track, "number">) => (number === null ? "new" : String(number));

/** Such as "car 7". Mirrors `track_name` in annotator/data/classes.py. */
export const nameOf = ({ label, number }: Pick<Track, "label" | "number">) =>
  number === null ? `the new ${label}` : `${label} ${number}`;

export const spanOf = ({ segments }: Track): FrameRange => ({
  first: segments[0]?.first ?? 0,
  last: segments.at(-1)?.last ?? 0,
});

/** A track is only as checked as its least checked segment. */
export const lowestState = (track: Track): State =>
  STATES.find((state) => track.segments.some((segment) => segment.state === state)) ?? "verified";

/** For asking about a range alone: it leaves out the other segments, but cuts none. */
export const partIn = (track: Track, range: FrameRange | null): Track =>
  range ? { ...track, segments: track.segments.filter((segment) => meets(segment, range)) } : track;

export const segmentAt = (track: Track, frame: number) => track.segments.find((segment) => within(segment, frame));

export const countGaps = ({ segments }: Track, clock: Clock) =>
  segments.filter(({ last }, index) => clock.step(last, 1) < (segments[index + 1]?.first ?? last)).length;

/** The frames in which both tracks have a cuboid. */
export const sharedRanges = (track: Track, other: Track): FrameRange[] =>
  track.segments.flatMap((a) => other.segments.filter((b) => meets(a, b)).map((b) => intersection(a, b)));

export const countSharedFrames = (track: Track, other: Track, clock: Clock) =>
  sharedRanges(track, other).reduce((sum, range) => sum + clock.countIn(range), 0);

/** The last keyframe up to that frame, and the first after it. */
export function keyframesAround(track: Track, frame: number): [Keyframe | undefined, Keyframe | undefined] {
  const count = countLeading(track.keyframes, (keyframe) => keyframe.frame <= frame);
  return [track.keyframes[count - 1], track.keyframes[count]];
}

export const keyframesIn = (track: Track, range: FrameRange) =>
  track.keyframes.filter(({ frame }) => within(range, frame));

export function keyframeAt(track: Track, frame: number): Keyframe | undefined {
  const [before] = keyframesAround(track, frame);
  return before?.frame === frame ? before : undefined;
}

/** What a keyframe between two others would hold. */
export function blend(before: Keyframe, after: Keyframe, frame: number, clock: Clock): Keyframe {
  const start = clock.timeOf(before.frame);
  const share = (clock.timeOf(frame) - start) / (clock.timeOf(after.frame) - start);
  return {
    frame,
    origin: "interpolated",
    cuboid: interpolate(before.cuboid, after.cuboid, share, clock.ground),
    own_size: before.own_size || after.own_size,
    occluded: before.occluded,
  };
}

/** The keyframe at that frame, or the blend of the two around it. */
export function sampleAt(track: Track, frame: number, clock: Clock): Keyframe | undefined {
  const segment = segmentAt(track, frame);
  if (!segment) return undefined;
  const [before, after] = keyframesAround(track, frame).map((keyframe) =>
    keyframe && within(segment, keyframe.frame) ? keyframe : undefined,
  );
  return !before || !after || before.frame === frame ? (before ?? after) : blend(before, after, frame, clock);
}

export const cuboidAt = (track: Track, frame: number, clock: Clock): Cuboid | null =>
  sampleAt(track, frame, clock)?.cuboid ?? null;

/** The earlier on a tie. */
export const nearestSegment = (track: Track, frame: number) =>
  minBy(track.segments, ({ first, last }) => Math.max(first - frame, frame - last, 0));

export function withKeyframe(track: Track, keyframe: Keyframe): Track {
  const index = countLeading(track.keyframes, ({ frame }) => frame < keyframe.frame);
  const replaces = track.keyframes[index]?.frame === keyframe.frame;
  return { ...track, keyframes: track.keyframes.toSpliced(index, replaces ? 1 : 0, keyframe) };
}

export function withSegments(track: Track, removed: Segment | undefined, ...added: Segment[]): Track {
  const segments = [...track.segments.filter((segment) => segment !== removed), ...added];
  return { ...track, segments: segments.sort((a, b) => a.first - b.first) };
}

export const raise = (segment: Segment, state: State): Segment =>
  rank(segment.state) < rank(state) ? { ...segment, state } : segment;

/** A correction accepts a proposal, so that no later run replaces it. */
export const corrected = (track: Track): Track => ({
  ...track,
  segments: track.segments.map((segment) => raise(segment, "accepted")),
});

/** With a keyframe at that frame, and no cuboid moved. */
export function pinned(track: Track, frame: number, clock: Clock): Track {
  const sample = sampleAt(track, frame, clock);
  return sample ? withKeyframe(track, { ...sample, frame }) : track;
}

/** Ends a segment just before `frame` and starts one there, keyed on both sides so that no cuboid moves. */
export function cut(track: Track, frame: number, clock: Clock): Track {
  const segment = segmentAt(track, frame);
  if (!segment || segment.first === frame) return track;
  const previous = clock.step(frame, -1);
  const keyed = pinned(pinned(track, previous, clock), frame, clock);
  return withSegments(keyed, segment, { ...segment, last: previous }, { ...segment, first: frame });
}

function part(track: Track, keeps: (frame: number) => boolean): Track {
  return {
    ...track,
    segments: track.segments.filter((segment) => keeps(segment.first)),
    keyframes: track.keyframes.filter((keyframe) => keeps(keyframe.frame)),
  };
}

/** The track before `frame`, and from `frame` on. */
export function divided(track: Track, frame: number, clock: Clock): [Track, Track] {
  const whole = cut(track, frame, clock);
  return [part(whole, (other) => other < frame), part(whole, (other) => other >= frame)];
}

export function without(track: Track, range: FrameRange, clock: Clock): Track {
  const opened = cut(track, range.first, clock);
  const closed = range.last < clock.last ? cut(opened, clock.step(range.last, 1), clock) : opened;
  return part(closed, (frame) => !within(range, frame));
}

/** `track` with the segments of `other`, which must not overlap its own. */
export function joined(track: Track, other: Track): Track {
  const keyframes = [...track.keyframes, ...other.keyframes].sort((a, b) => a.frame - b.frame);
  return withSegments({ ...track, keyframes }, undefined, ...other.segments);
}

/** The last frame of the unbroken run that `frame` is in. Segments that meet leave no gap. */
export function lastBeforeGap({ segments }: Track, frame: number, clock: Clock): number {
  return segments.reduce((end, { first, last }) => (last > end && first <= clock.step(end, 1) ? last : end), frame);
}

export function namesOf(tracks: readonly Track[]): string {
  const [only, another] = tracks;
  return only && !another ? nameOf(only) : `${tracks.length} tracks`;
}
