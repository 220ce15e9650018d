/** The part of the server's labels held here: every track's outline, and the keyframes of some frames. */

import type { PushedEdits } from "../api/events";
import type { Edit, Keyframe, LabelServer, Log, TrackWindow } from "../api/types";
import { hullOf, meets, type Clock, type FrameRange } from "../geometry/clock";
import { countLeading } from "../geometry/numbers";
import { emptyTrack, withTracks } from "./changes";
import { segmentAt, type Track, type Tracks } from "./track";

export interface Replica {
  readonly revision: number;
  readonly tracks: Tracks;
  /** The frames in which every track's cuboids are known. */
  readonly loaded: FrameRange;
  /** The tracks whose keyframes are all known. */
  readonly whole: ReadonlySet<string>;
}

const BLOCK_FRAMES = 25;
/** The most that the API takes in one request. */
const MAX_IDENTITIES = 100;

/** The frame's block and its neighbours, so that stepping finds the next block already there. */
export function framesToHold(frame: number, clock: Clock): FrameRange {
  const start = Math.floor(clock.indexOf(frame) / BLOCK_FRAMES) * BLOCK_FRAMES;
  return { first: clock.frameAt(start - BLOCK_FRAMES), last: clock.frameAt(start + 2 * BLOCK_FRAMES - 1) };
}

type ReadTrack = TrackWindow["tracks"][number];

/** Without their keyframes, which a track holds in one list. */
const segmentsOf = ({ segments }: ReadTrack) => segments.map(({ first, last, state }) => ({ first, last, state }));

function keyframesByIdentity(answer: TrackWindow): Map<string, Keyframe[]> {
  return new Map(answer.tracks.map(({ id, segments }) => [id, segments.flatMap((segment) => segment.keyframes)]));
}

/** The track with its keyframes in `range`, and out to the nearest on either side, replaced by those just read. */
function patched(track: Track, range: FrameRange, read: readonly Keyframe[] = []): Track {
  const first = Math.min(range.first, read[0]?.frame ?? Infinity);
  const last = Math.max(range.last, read.at(-1)?.frame ?? -Infinity);
  const old = track.keyframes.filter(({ frame }) => segmentAt(track, frame));
  return {
    ...track,
    keyframes: [...old.filter(({ frame }) => frame < first), ...read, ...old.filter(({ frame }) => frame > last)],
  };
}

function trimmed(track: Track, range: FrameRange): Track {
  const start = Math.max(countLeading(track.keyframes, ({ frame }) => frame < range.first) - 1, 0);
  const end = countLeading(track.keyframes, ({ frame }) => frame <= range.last) + 1;
  return { ...track, keyframes: track.keyframes.slice(start, end) };
}

/** A keyframe was set inside somebody's work, of which only the outline is held here. That has not changed. */
function isOutOfSight({ tracks, loaded, whole }: Replica, { kind }: Edit, span: Edit["touched"][number]): boolean {
  const track = tracks.get(span.identity);
  if (kind !== "set_keyframe" || !track || track.keyframes.length > 0 || whole.has(track.id)) return false;
  const segment = segmentAt(track, span.first);
  if (!segment || segment.state === "proposed" || span.last > segment.last) return false;
  return segment.last < loaded.first || loaded.last < segment.first;
}

/** Undefined if the track now reaches the loaded frames from a keyframe that is not held here. */
function placedIn({ tracks, loaded, whole }: Replica, pushed: ReadTrack): Track | undefined {
  const old = tracks.get(pushed.id) ?? emptyTrack(pushed.id);
  const segments = segmentsOf(pushed);
  const byFrame = new Map(
    [...old.keyframes, ...pushed.segments.flatMap(({ keyframes }) => keyframes)].map((each) => [each.frame, each]),
  );
  const track = { ...pushed, segments, keyframes: [...byFrame.values()].sort((a, b) => a.frame - b.frame) };
  if (whole.has(track.id)) return track;
  const held = old.segments.filter((segment) => meets(segment, loaded));
  const isKnown = (segment: FrameRange) => segment.first === segment.last || held.some((each) => meets(each, segment));
  return segments.every((segment) => !meets(segment, loaded) || isKnown(segment)) ? trimmed(track, loaded) : undefined;
}

/** Takes in the keyframes that came with pushed edits. The edits that it returns touch only what must still be read. */
export function withPlaced(known: Replica, parts: readonly PushedEdits[]): [Replica, Edit[]] {
  let replica = known;
  const edits = parts.flatMap((part) => {
    const placed = part.tracks.flatMap((track) => placedIn(replica, track) ?? []);
    if (placed.length > 0) replica = { ...replica, tracks: withTracks(replica.tracks, placed) };
    const isUnread = ({ identity }: Edit["touched"][number]) => placed.every(({ id }) => id !== identity);
    return part.edits.map((edit) => ({ ...edit, touched: edit.touched.filter(isUnread) }));
  });
  return [replica, edits];
}

/** Each method reads from the server and gives a new replica; none changes the one passed in. */
export class ReplicaReader {
  constructor(
    private readonly server: LabelServer,
    private readonly clock: Clock,
  ) {}

  /** The two answers may be of different revisions. Taking the older means that the difference is read again. */
  async afresh(loaded: FrameRange, atLeast?: number): Promise<Replica> {
    const [outline, window] = await Promise.all([
      this.server.outline(atLeast),
      this.server.tracks(loaded, undefined, atLeast !== undefined),
    ]);
    const keyframes = keyframesByIdentity(window);
    const tracks = outline.tracks.map((track) => ({ ...track, keyframes: keyframes.get(track.id) ?? [] }));
    const revision = Math.min(outline.revision, window.revision);
    return { revision, tracks: withTracks(new Map(), tracks), loaded, whole: new Set() };
  }

  /** All of it, however many pages it takes. */
  async logAfter(revision: number): Promise<Log> {
    const log = await this.server.log(revision);
    const reached = log.edits.at(-1)?.revision ?? log.revision;
    if (reached >= log.revision) return log;
    const rest = await this.logAfter(reached);
    return { ...rest, edits: [...log.edits, ...rest.edits] };
  }

  /** Rereads what these edits touched. Null if that is so much that all must be read afresh. */
  async caughtUp(replica: Replica, edits: readonly Edit[]): Promise<Replica | null> {
    const newest = edits.at(-1);
    if (!newest) return replica;
    const touched = edits.flatMap((edit) => edit.touched.filter((span) => !isOutOfSight(replica, edit, span)));
    const identities = [...new Set(touched.map(({ identity }) => identity))];
    if (identities.length > MAX_IDENTITIES || edits.some((edit) => edit.client === null)) return null;
    if (identities.length === 0) return { ...replica, revision: newest.revision };
    // A cut also adds a keyframe one frame outside the frames that it changes.
    const widened = touched
      .filter(({ identity }) => replica.whole.has(identity))
      .map(({ first, last }) => ({ first: this.clock.step(first, -1), last: this.clock.step(last, 1) }));
    const range = hullOf([replica.loaded, ...widened]);
    const window = await this.server.tracks(range, identities);
    const keyframes = keyframesByIdentity(window);
    const reread = window.tracks.map((track) => {
      const segments = segmentsOf(track);
      const old = replica.whole.has(track.id) ? replica.tracks.get(track.id)?.keyframes : undefined;
      return patched({ ...track, segments, keyframes: old ?? [] }, range, keyframes.get(track.id));
    });
    const tracks = withTracks(replica.tracks, [...identities.map((id) => emptyTrack(id)), ...reread]);
    return { ...replica, revision: newest.revision, tracks };
  }

  /** Reads only the frames not yet held, and lets go of those no longer needed, except in the tracks to `keep`. */
  async movedTo(replica: Replica, loaded: FrameRange, keep: readonly string[]): Promise<Replica> {
    const held = replica.loaded;
    if (loaded.first === held.first && loaded.last === held.last) return replica;
    const missing = {
      first: loaded.first >= held.first ? Math.max(loaded.first, held.last) : loaded.first,
      last: loaded.last <= held.last ? Math.min(loaded.last, held.first) : loaded.last,
    };
    const read = missing.first <= missing.last ? keyframesByIdentity(await this.server.tracks(missing)) : null;
    const whole = new Set(keep.filter((id) => replica.whole.has(id)));
    const moved = [...replica.tracks.values()]
      .filter((track) => !whole.has(track.id))
      .map((track) => trimmed(read ? patched(track, missing, read.get(track.id)) : track, loaded));
    return { ...replica, tracks: withTracks(replica.tracks, moved), loaded, whole };
  }

  async withWhole(replica: Replica, wanted: readonly string[]): Promise<Replica> {
    const identities = wanted.filter((id) => replica.tracks.has(id) && !replica.whole.has(id)).slice(0, MAX_IDENTITIES);
    if (identities.length === 0) return replica;
    const keyframes = keyframesByIdentity(await this.server.tracks(this.clock, identities));
    const filled = identities.flatMap((id) => {
      const track = replica.tracks.get(id);
      return track ? { ...track, keyframes: keyframes.get(id) ?? [] } : [];
    });
    return {
      ...replica,
      tracks: withTracks(replica.tracks, filled),
      whole: new Set([...replica.whole, ...identities]),
    };
  }
}
