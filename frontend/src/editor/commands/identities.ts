/** Commands that change who is who, and how far they have been checked. */

import { batch } from "@preact/signals";
import { v4 as uuid } from "uuid";
import type { ChangeOf, Keyframe } from "../../api/types";
import type { Clock, FrameRange } from "../../geometry/clock";
import { groundDistance } from "../../geometry/points";
import { together } from "../../sync/changes";
import { keyframesAcross } from "../../sync/identity-changes";
import {
  countSharedFrames,
  lastBeforeGap,
  lowestState,
  nameOf,
  namesOf,
  partIn,
  rank,
  segmentAt,
  spanOf,
  type Track,
} from "../../sync/track";
import type { Editor } from "../stores/editor";
import type { Workspace } from "../stores/workspace";
import type { Command } from "./command";
import { announce, edit, forPair, forTrack, forTracks, inThisFrame, type Action, type Plan } from "./plans";

const ROUNDING_M = 1e-6;

const inRange = (range: FrameRange | null) => (range ? ` in frames ${range.first}–${range.last}` : "");

/** A command for whole tracks, which stops at the ends of the workspace's range, and says so. */
const ranged = (label: string, keys: string[], plan: Plan): Command => ({
  ...edit("Identities", label, keys, (workspace) =>
    // A stretch that has no end yet ends at the frame on screen.
    (workspace.marks.value?.to === null ? inThisFrame(plan) : plan)(workspace),
  ),
  labelNow: ({ range: { value: range } }) => range && `${label}${inRange(range)}`,
});

const presentIn = (tracks: readonly Track[], range: FrameRange | null) =>
  tracks.filter((track) => partIn(track, range).segments.length > 0);

function raising(
  { editor, range: { value: range } }: Workspace,
  tracks: readonly Track[],
  state: "accepted" | "verified",
): Action {
  if (presentIn(tracks, range).length === 0) return `They have no cuboid${inRange(range)}.`;
  const lower = tracks.filter((track) => rank(lowestState(partIn(track, range))) < rank(state));
  if (lower.length === 0) return `Already ${state}${inRange(range)}.`;
  const summary = `${state === "accepted" ? "Accept" : "Verify"} ${namesOf(lower)}${inRange(range)}`;
  return () => announce(editor, { kind: "accept", identities: lower.map(({ id }) => id), state, ...range }, summary);
}

export type MergeOptions = Pick<ChangeOf<"merge">, "bridge" | "prefer">;

export function merge(editor: Editor, track: Track, other: Track, options: MergeOptions): void {
  const summary = `Merge ${nameOf(other)} into ${nameOf(track)}${options.bridge ? ", filling the gaps between them" : ""}`;
  announce(editor, { kind: "merge", identity: track.id, other: other.id, ...options }, summary);
}

/** It asks first where their classes differ, or where both have a cuboid and so one must go. */
export function mergeOrAsk(workspace: Workspace, track: Track, other: Track, bridge: boolean): void {
  const { editor } = workspace;
  if (track.label === other.label && countSharedFrames(track, other, editor.clock) === 0)
    return merge(editor, track, other, { bridge });
  batch(() => {
    editor.selection.value = [track.id, other.id];
    workspace.dialog.value = bridge ? "mergeAndFill" : "merge";
  });
}

const merging = (bridge: boolean) =>
  forPair((workspace, track, other) => () => mergeOrAsk(workspace, track, other, bridge));

/** Deletes a range of each selected track that has a cuboid in it. */
const erasing = (
  label: string,
  keys: string[],
  rangeOf: (workspace: Workspace, track: Track) => FrameRange | undefined,
) =>
  edit(
    "Identities",
    label,
    keys,
    inThisFrame(
      forTracks((workspace, tracks) => {
        const parts = tracks.flatMap((track) => {
          const range = rangeOf(workspace, track);
          const reached = range && track.segments.some(({ first, last }) => first <= range.last && range.first <= last);
          return reached && range.first <= range.last ? { track, first: range.first, last: range.last } : [];
        });
        if (parts.length === 0) return "There is no cuboid to remove there.";
        return () => {
          const changes = parts.map(
            ({ track, ...range }) => ({ kind: "delete", identity: track.id, ...range }) as const,
          );
          const frames = `${Math.min(...parts.map(({ first }) => first))}–${Math.max(...parts.map(({ last }) => last))}`;
          const summary = `Remove ${namesOf(parts.map(({ track }) => track))} from frames ${frames}`;
          if (announce(workspace.editor, together(changes), summary)) workspace.marks.value = null;
        };
      }),
    ),
  );

/**
 * Whether each track goes over to the other's person between two keyframes, around that frame. The cuboids between are
 * then nobody's. It shows in this: with the later keyframes exchanged, both together have less far to walk.
 */
function crossOver(track: Track, other: Track, frame: number, clock: Clock): boolean {
  const [ours, theirs] = [keyframesAcross(track, frame), keyframesAcross(other, frame)];
  if (!ours || !theirs || [ours, theirs].every(([a, b]) => clock.step(a.frame, 1) === b.frame)) return false;
  const walk = ([from]: readonly [Keyframe, Keyframe], [, to]: readonly [Keyframe, Keyframe]) =>
    groundDistance(from.cuboid, to.cuboid);
  return walk(ours, theirs) + walk(theirs, ours) < walk(ours, ours) + walk(theirs, theirs) - ROUNDING_M;
}

export function swap(editor: Editor, track: Track, other: Track): void {
  const { frame, clock } = editor;
  const interpolate = crossOver(track, other, frame, clock);
  const summary = `Swap ${nameOf(track)} and ${nameOf(other)} from frame ${frame}`;
  announce(
    editor,
    { kind: "swap", identity: track.id, other: other.id, frame, interpolate },
    interpolate ? `${summary}, interpolating past the crossing` : summary,
  );
}

const swapping = forPair(({ editor, dialog }, track, other) => {
  if (Math.max(spanOf(track).last, spanOf(other).last) < editor.frame) return "Both tracks end before this frame.";
  return () => (track.label === other.label ? swap(editor, track, other) : (dialog.value = "swap"));
});

const split = forTrack(({ editor }, track) => {
  const { frame } = editor;
  const { first, last } = spanOf(track);
  if (frame <= first || frame > last) return "To split a track, go to a frame after its first and up to its last.";
  return () =>
    batch(() => {
      const change = { kind: "split", identity: track.id, frame, new_identity: uuid() } as const;
      if (announce(editor, change, `Split ${nameOf(track)} at frame ${frame}`)) editor.select(change.new_identity);
    });
});

const lock = forTracks(({ editor }, tracks) => () => {
  const locked = !tracks.every((track) => track.locked);
  const changes = tracks.map(({ id }) => ({ kind: "describe", identity: id, locked }) as const);
  announce(editor, together(changes), `${locked ? "Lock" : "Unlock"} ${namesOf(tracks)}`);
});

const deleteTracks = forTracks(({ editor, range: { value: range } }, selected) => {
  const tracks = presentIn(selected, range);
  const changes = tracks.map(({ id }) => ({ kind: "delete", identity: id, ...range }) as const);
  if (changes.length === 0) return `There is no cuboid to remove${inRange(range)}.`;
  return () => announce(editor, together(changes), `Delete ${namesOf(tracks)}${inRange(range)}`);
});

export const IDENTITY_COMMANDS = {
  accept: ranged(
    "Accept the selected tracks",
    ["A"],
    forTracks((workspace, tracks) => raising(workspace, tracks, "accepted")),
  ),
  acceptAll: ranged("Accept every proposed track", ["Shift+A"], (workspace) => {
    const range = workspace.range.value;
    const proposed = workspace.editor.proposedIn(range);
    return proposed.length > 0 ? raising(workspace, proposed, "accepted") : `Nothing is proposed${inRange(range)}.`;
  }),
  verify: ranged(
    "Mark the selected tracks verified",
    ["Y"],
    forTracks((workspace, tracks) => raising(workspace, tracks, "verified")),
  ),
  swap: edit("Identities", "Swap two identities from this frame on", ["X"], inThisFrame(swapping)),
  merge: edit("Identities", "Merge the second selected into the first", ["M"], merging(false)),
  mergeAndFill: edit("Identities", "Merge, and fill the gap between them", ["Shift+M"], merging(true)),
  split: edit("Identities", "Split off a new person from this frame on", ["Alt+M"], inThisFrame(split)),
  renumber: edit(
    "Identities",
    "Renumber",
    ["F2"],
    forTrack((workspace) => () => workspace.typeIn("number")),
  ),
  chooseClass: edit(
    "Identities",
    "Change the class",
    [],
    forTrack((workspace) => () => workspace.typeIn("class")),
  ),
  outside: erasing(
    "Outside: from here to the next gap, or in the stretch",
    ["O"],
    ({ editor: { clock, frame }, stretch }, track) =>
      stretch.value ?? (segmentAt(track, frame) && { first: frame, last: lastBeforeGap(track, frame, clock) }),
  ),
  trimBefore: erasing("Trim everything before this frame", ["{"], ({ editor: { clock, frame } }, track) =>
    frame > clock.first ? { first: spanOf(track).first, last: clock.step(frame, -1) } : undefined,
  ),
  trimAfter: erasing("Trim everything after this frame", ["}"], ({ editor: { clock, frame } }, track) =>
    frame < clock.last ? { first: clock.step(frame, 1), last: spanOf(track).last } : undefined,
  ),
  lock: {
    ...edit("Identities", "Lock or unlock", ["L"], lock),
    isOn: ({ editor: { selected } }) => selected.value.length > 0 && selected.value.every(({ locked }) => locked),
  },
  deleteTrack: ranged("Delete the selected tracks", ["Delete", "Backspace"], deleteTracks),
} satisfies Record<string, Command>;
