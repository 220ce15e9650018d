import type { State } from "../../api/types";
import type { Clock } from "../../geometry/clock";
import type { Cuboid } from "../../geometry/cuboid";
import { keyframeAt, sampleAt, segmentAt, type Track } from "../../sync/track";

/** A track at one frame. */
export interface Person {
  readonly track: Track;
  readonly frame: number;
  readonly cuboid: Cuboid;
  readonly state: State;
  readonly keyed: boolean;
  /** Whether the size here is a keyframe's, and not the track's. */
  readonly ownSize: boolean;
  /** The cameras that they are hidden from. */
  readonly occluded: readonly number[];
}

/** The same track at the same frame gives the same object, so that an edit of one person repaints no other. */
const newest = new WeakMap<Track, Person>();

export function personOf(track: Track, frame: number, clock: Clock): Person | undefined {
  const known = newest.get(track);
  if (known?.frame === frame) return known;
  const [segment, sample] = [segmentAt(track, frame), sampleAt(track, frame, clock)];
  if (!segment || !sample) return undefined;
  const { cuboid, own_size: ownSize, occluded } = sample;
  const keyed = keyframeAt(track, frame) !== undefined;
  const person = { track, frame, cuboid, state: segment.state, keyed, ownSize, occluded };
  newest.set(track, person);
  return person;
}
