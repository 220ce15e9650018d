/** Changes to where a person is, and how they look. Mirrors annotator/apps/labels/changes/cuboids.py. */

import type { ChangeOf, Keyframe } from "../api/types";
import type { Clock } from "../geometry/clock";
import { wrapAngle, type Cuboid, type Extents } from "../geometry/cuboid";
import { interp } from "../geometry/numbers";
import { clamp } from "../geometry/points";
import {
  corrected,
  keyframeAt,
  keyframesAround,
  keyframesIn,
  nearestSegment,
  pinned,
  raise,
  sampleAt,
  segmentAt,
  withKeyframe,
  withSegments,
  type Track,
} from "./track";

const WALK_REACH_S = 0.5;
const STANDING_BELOW_M = 0.15;

const isWhole = (cuboid: Partial<Cuboid>): cuboid is Cuboid =>
  ["x", "y", "z", "length", "width", "height", "yaw"].every((field) => field in cuboid);

export function setKeyframe(track: Track, change: Omit<ChangeOf<"set_keyframe">, "kind">, clock: Clock): Track {
  const { frame, extend = true, existing = false } = change;
  const [inside, nearest] = [segmentAt(track, frame), nearestSegment(track, frame)];
  const model = nearest && sampleAt(track, clamp(frame, nearest.first, nearest.last), clock);
  const cuboid = { ...model?.cuboid, ...change.cuboid };
  if ((existing && !inside) || !isWhole(cuboid)) return track;
  const segment = extend ? nearest : inside;
  const like = segment && model;
  const keyed = withKeyframe(track, {
    frame,
    origin: "person",
    cuboid: { ...cuboid, yaw: wrapAngle(cuboid.yaw) },
    own_size: change.own_size ?? like?.own_size ?? false,
    occluded: like?.occluded ?? [],
  });
  if (!segment) return withSegments(keyed, undefined, { first: frame, last: frame, state: "verified" });
  const extended = { ...segment, first: Math.min(segment.first, frame), last: Math.max(segment.last, frame) };
  return withSegments(keyed, segment, raise(extended, "accepted"));
}

export function deleteKeyframe(track: Track, frame: number): Track {
  const segment = segmentAt(track, frame);
  if (!segment || !keyframeAt(track, frame)) return track;
  const rest = { ...track, keyframes: track.keyframes.filter((keyframe) => keyframe.frame !== frame) };
  if (segment.first === segment.last) return withSegments(rest, segment);
  const [before, after] = keyframesAround(rest, frame);
  const first = segment.first === frame ? (after?.frame ?? segment.last) : segment.first;
  const last = segment.last === frame ? (before?.frame ?? segment.first) : segment.last;
  return withSegments(rest, segment, raise({ ...segment, first, last }, "accepted"));
}

export function resize(track: Track, size: Partial<Extents>): Track {
  const keyframes = track.keyframes.map((key) => {
    const { length, width, height } = { ...key.cuboid, ...size };
    return key.own_size ? key : { ...key, cuboid: { ...key.cuboid, length, width, height } };
  });
  return corrected({ ...track, keyframes });
}

/** The yaw at each keyframe of one segment; none if it goes nowhere. Who stands keeps facing the way they came. */
export function headingsOfWalk(keyframes: readonly Keyframe[], clock: Clock): number[] {
  const xs = keyframes.map(({ frame, cuboid }) => [clock.timeOf(frame), cuboid.x]);
  const ys = keyframes.map(({ frame, cuboid }) => [clock.timeOf(frame), cuboid.y]);
  const headings = xs.map(([time = 0]) => {
    const walked = (path: number[][]) => interp(path, time + WALK_REACH_S) - interp(path, time - WALK_REACH_S);
    const [dx, dy] = [walked(xs), walked(ys)];
    return Math.hypot(dx, dy) > STANDING_BELOW_M ? Math.atan2(dy, dx) : undefined;
  });
  const start = headings.find((heading) => heading !== undefined);
  if (start === undefined) return [];
  let last = start;
  return headings.map((heading) => (last = heading ?? last));
}

export function followWalk(track: Track, clock: Clock): Track {
  const keyframes = track.segments.flatMap((segment) => {
    const own = keyframesIn(track, segment);
    const headings = headingsOfWalk(own, clock);
    return own.map((key, index) => ({ ...key, cuboid: { ...key.cuboid, yaw: headings[index] ?? key.cuboid.yaw } }));
  });
  return corrected({ ...track, keyframes });
}

export function reverseHeading(track: Track): Track {
  const keyframes = track.keyframes.map((key) => ({
    ...key,
    cuboid: { ...key.cuboid, yaw: wrapAngle(key.cuboid.yaw + Math.PI) },
  }));
  return corrected({ ...track, keyframes });
}

export function occlude(track: Track, { frame, camera, occluded }: ChangeOf<"occlude">, clock: Clock): Track {
  const segment = segmentAt(track, frame);
  if (!segment) return track;
  const all = pinned(track, frame, clock).keyframes;
  const end = all.find((key) => key.frame >= frame && key.occluded.includes(camera) === occluded)?.frame ?? Infinity;
  const keyframes = all.map((key) => {
    if (key.frame < frame || key.frame >= end || key.frame > segment.last) return key;
    const others = key.occluded.filter((each) => each !== camera);
    return { ...key, occluded: occluded ? [...others, camera].sort((a, b) => a - b) : others };
  });
  return withSegments({ ...track, keyframes }, segment, raise(segment, "accepted"));
}
