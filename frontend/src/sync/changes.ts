/** What each operation does, as docs/reference/api.md defines it, so that an edit shows before the server has answered. */

import type { Change, ChangeOf, Edit, SingleChange } from "../api/types";
import type { Clock } from "../geometry/clock";
import { END, setAttribute, withSpansOf } from "./attributes";
import { accept, describe, erase, merge, swap } from "./identity-changes";
import { deleteKeyframe, followWalk, occlude, resize, reverseHeading, setKeyframe } from "./keyframe-changes";
import { corrected, divided, joined, type Track, type Tracks } from "./track";

export type DirectChange = Exclude<Change, { kind: "undo" }>;

export const emptyTrack = (id: string, label = "person"): Track => ({
  id,
  number: null,
  label,
  attributes: {},
  locked: false,
  segments: [],
  keyframes: [],
});

/** Several changes as one undo step. */
export function together(changes: readonly SingleChange[]): DirectChange {
  const [only, another] = changes;
  return only && !another ? only : { kind: "batch", changes: [...changes] };
}

export const partsOf = (change: Change): readonly Exclude<Change, { kind: "batch" }>[] =>
  change.kind === "batch" ? change.changes : [change];

/** Whose tracks it changes, as far as the change itself says. */
export function identitiesOf(change: Change): readonly string[] {
  switch (change.kind) {
    case "undo":
    case "comment":
    case "resolve_comment":
    case "mark_done":
      return [];
    case "batch":
      return [...new Set(change.changes.flatMap(identitiesOf))];
    case "accept":
      return change.identities;
    case "set_stretches":
      return change.stretches.map(({ identity }) => identity);
    case "split":
      return [change.identity, change.new_identity];
    case "swap":
    case "merge":
      return [change.identity, change.other];
    default:
      return [change.identity];
  }
}

/** What the others do, only the server knows. */
export const isMirrored = (change: Change): change is SingleChange | ChangeOf<"batch"> =>
  !["undo", "restore", "undelete", "extend", "accept_candidate", "set_stretches"].includes(change.kind);

/** Whether the edit may have changed comments or done frames. */
export const changesNotes = ({ kind }: Edit) =>
  !["create", "set_keyframe", "delete_keyframe", "resize", "accept", "set_attribute"].includes(kind);

/** The tracks that a change rewrites. One left with no segment is gone. */
export function effectOf(change: DirectChange, tracks: Tracks, clock: Clock): Track[] {
  const rewritten = new Map<string, Track>();
  const find = (id: string) => rewritten.get(id) ?? tracks.get(id) ?? emptyTrack(id);
  if (!isMirrored(change)) return [];
  for (const part of change.kind === "batch" ? change.changes : [change]) {
    for (const track of effectOfOne(part, find, clock)) rewritten.set(track.id, track);
  }
  return [...rewritten.values()];
}

function effectOfOne(change: SingleChange, find: (id: string) => Track, clock: Clock): Track[] {
  if (change.kind === "comment" || change.kind === "resolve_comment" || change.kind === "mark_done") return [];
  if (change.kind === "accept") return change.identities.map((id) => accept(find(id), change, clock));
  const track = find(change.identity);
  switch (change.kind) {
    case "create":
      return [setKeyframe({ ...track, label: change.label ?? track.label }, change, clock)];
    case "set_keyframe":
      return [setKeyframe(track, change, clock)];
    case "delete_keyframe":
      return [deleteKeyframe(track, change.frame)];
    case "resize":
      return [resize(track, change)];
    case "follow_walk":
      return [followWalk(track, clock)];
    case "reverse_heading":
      return [reverseHeading(track)];
    case "occlude":
      return [occlude(track, change, clock)];
    case "split": {
      const [head, tail] = divided(track, change.frame, clock);
      const person = { ...emptyTrack(change.new_identity, track.label), attributes: track.attributes };
      const onwards = { first: change.frame, last: END };
      return [withSpansOf(head, onwards), withSpansOf(joined(person, tail), onwards, track)].map(corrected);
    }
    case "swap":
      return swap(track, find(change.other), change, clock);
    case "merge":
      return [merge(track, find(change.other), change, clock), emptyTrack(change.other)];
    case "delete": {
      const rest = erase(track, { first: change.first ?? clock.first, last: change.last ?? clock.last }, clock);
      return [withSpansOf(rest, { first: change.first ?? 0, last: change.last ?? END })];
    }
    case "renumber":
      return [{ ...track, number: change.number }];
    case "describe":
      return [describe(track, change)];
    case "set_attribute":
      return [setAttribute(track, change, clock)];
  }
}

export function withTracks(tracks: Tracks, rewritten: Iterable<Track>): Tracks {
  const next = new Map(tracks);
  for (const track of rewritten) {
    if (track.segments.length > 0) next.set(track.id, track);
    else next.delete(track.id);
  }
  return next;
}
