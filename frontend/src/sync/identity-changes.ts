/** Changes to who is who. Mirrors annotator/apps/labels/changes/identities.py. */

import type { ChangeOf, Keyframe, Segment } from "../api/types";
import { intersection, meets, within, type Clock, type FrameRange } from "../geometry/clock";
import { END, withoutSpansOf, withSpansOf } from "./attributes";
import {
  blend,
  corrected,
  cut,
  divided,
  joined,
  keyframeAt,
  keyframesAround,
  raise,
  rank,
  segmentAt,
  withKeyframe,
  without,
  withSegments,
  type Track,
} from "./track";

export function accept(track: Track, { state, first = 0, last = Infinity }: ChangeOf<"accept">, clock: Clock): Track {
  const rises = (segment: Segment) => rank(segment.state) < rank(state) && meets(segment, { first, last });
  let parted = track;
  for (const segment of track.segments.filter(rises)) {
    if (segment.first < first) parted = cut(parted, clock.step(first - 1, 1), clock);
    if (segment.last > last) parted = cut(parted, clock.step(last, 1), clock);
  }
  return { ...parted, segments: parted.segments.map((segment) => (rises(segment) ? raise(segment, state) : segment)) };
}

/** The last keyframe before that frame and the next one, if they are in one segment. */
export function keyframesAcross(track: Track, frame: number): [Keyframe, Keyframe] | undefined {
  const [segment, [before, after]] = [segmentAt(track, frame), keyframesAround(track, frame - 1)];
  return segment && segment.first < frame && before && after ? [before, after] : undefined;
}

export function swap(track: Track, other: Track, { frame, interpolate }: ChangeOf<"swap">, clock: Clock): Track[] {
  const exchanged = (one: Track, two: Track): [Track, Track] => {
    const [[head, tail], [otherHead, otherTail]] = [divided(one, frame, clock), divided(two, frame, clock)];
    const onwards = { first: frame, last: END };
    return [
      withSpansOf(corrected(joined(head, otherTail)), onwards, two),
      withSpansOf(corrected(joined(otherHead, tail)), onwards, one),
    ];
  };
  const [ours, theirs] = [keyframesAcross(track, frame), keyframesAcross(other, frame)];
  if (!interpolate || !ours || !theirs) return exchanged(track, other);
  const [one, two] = exchanged(opened(track, ours), opened(other, theirs));
  return [bridged(one, ours[0].frame, theirs[1].frame, clock), bridged(two, theirs[0].frame, ours[1].frame, clock)];
}

/** With no cuboid between two neighbouring keyframes. */
function opened(track: Track, [left, right]: [Keyframe, Keyframe]): Track {
  const segment = segmentAt(track, left.frame);
  if (!segment) return track;
  return withSegments(track, segment, { ...segment, last: left.frame }, { ...segment, first: right.frame });
}

export function merge(track: Track, other: Track, { prefer, bridge }: ChangeOf<"merge">, clock: Clock): Track {
  let [kept, added] = [track, other];
  const buried = (loser: Track, range: FrameRange) => withSpansOf(without(loser, range, clock), range);
  for (const theirs of other.segments) {
    for (const mine of track.segments) {
      const shared = intersection(mine, theirs);
      if (shared.first > shared.last) continue;
      if (prefer ? prefer === "other" : rank(theirs.state) > rank(mine.state)) kept = buried(kept, shared);
      else added = buried(added, shared);
    }
  }
  const wasKept = ({ first }: Segment) => segmentAt(kept, first) !== undefined;
  const both = corrected(joined(kept, added));
  // The attributes of a gap go with the segment before it.
  const merged = both.segments.reduce((whole, segment, index) => {
    const last = (both.segments[index + 1]?.first ?? END + 1) - 1;
    return wasKept(segment) ? whole : withSpansOf(whole, { first: segment.first, last }, added);
  }, both);
  if (!bridge) return merged;
  return merged.segments.reduce((whole, left, index) => {
    const right = merged.segments[index + 1];
    return right && wasKept(left) !== wasKept(right) ? bridged(whole, left.last, right.first, clock) : whole;
  }, merged);
}

/** Interpolated over a gap. Where the two sides differ in state, the gap takes the lower. */
function bridged(track: Track, leftEnd: number, rightStart: number, clock: Clock): Track {
  const [left, right] = [segmentAt(track, leftEnd), segmentAt(track, rightStart)];
  if (!left || !right) return track;
  if (left.state === right.state) return withSegments(withSegments(track, right), left, { ...left, last: right.last });
  const gap = { first: clock.step(leftEnd, 1), last: clock.step(rightStart, -1) };
  if (gap.first > gap.last) return track;
  const fromLeft = rank(left.state) < rank(right.state);
  const [start, end] = [keyframeAt(track, leftEnd), keyframeAt(track, rightStart)];
  const keyed = start && end ? withKeyframe(track, blend(start, end, fromLeft ? gap.last : gap.first, clock)) : track;
  return fromLeft
    ? withSegments(keyed, left, { ...left, last: gap.last })
    : withSegments(keyed, right, { ...right, first: gap.first });
}

export function erase(track: Track, range: FrameRange, clock: Clock): Track {
  const reached = track.segments.filter((segment) => meets(segment, range));
  const rest = without(track, range, clock);
  const segments = rest.segments.map((segment) =>
    reached.some((old) => within(old, segment.first)) ? raise(segment, "accepted") : segment,
  );
  return { ...rest, segments };
}

export function describe(track: Track, { label, attributes, locked }: ChangeOf<"describe">): Track {
  const values = Object.entries({ ...track.attributes, ...attributes }).filter(([, value]) => value !== null);
  return {
    ...withoutSpansOf(track, Object.keys(attributes ?? {})),
    label: label ?? track.label,
    attributes: Object.fromEntries(values),
    locked: locked ?? track.locked,
  };
}
