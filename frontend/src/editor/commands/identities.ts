/** Commands that change who is who, and how far they have been checked. */

import { batch } from "@preact/signals";
import { v4 as uuid } from "uuid";
import type { ChangeOf, Keyframe } from "../../api/types";
import { hullOf, type Clock, type FrameRange } from "../../geometry/clock";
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
import { commandsOf, type Action, type Command, type Plan } from "./command";
import { announce, forPair, forTrack, forTracks, inThisFrame } from "./plans";

const ROUNDING_M = 1e-6;

const identities = commandsOf("Identities");
const edit = commandsOf("Identities", { needs: "edit" });

const inRange = (range: FrameRange | null) => (range ? ` in frames ${range.first}–${range.last}` : "");

/** A command for whole tracks, which stops at the ends of the workspace's range, and says so. */
const ranged = (label: string, keys: string[], plan: Plan) =>
  edit(label, keys, {
    // A stretch that has no end yet ends at the frame on screen.
    plan: (workspace) => (workspace.marks.value?.to === null ? inThisFrame(plan) : plan)(workspace),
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

const raisingTo = (state: "accepted" | "verified") =>
  forTracks((workspace, tracks) => raising(workspace, tracks, state));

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
function erasing(rangeOf: (workspace: Workspace, track: Track) => FrameRange | undefined): Plan {
  const plan = forTracks((workspace, selected) => {
    const changes = selected.flatMap((track) => {
      const range = rangeOf(workspace, track);
      if (!range || range.first > range.last || partIn(track, range).segments.length === 0) return [];
      return { kind: "delete", identity: track.id, first: range.first, last: range.last } as const;
    });
    if (changes.length === 0) return "There is no cuboid to remove there.";
    const tracks = selected.filter(({ id }) => changes.some(({ identity }) => identity === id));
    const { first, last } = hullOf(changes);
    return () => {
      const summary = `Remove ${namesOf(tracks)} from frames ${first}–${last}`;
      if (announce(workspace.editor, together(changes), summary)) workspace.marks.value = null;
    };
  });
  return inThisFrame(plan);
}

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

const pin = forTrack((workspace, track) =>
  segmentAt(track, workspace.editor.frame) ? () => workspace.open("pin") : "Select a track that is in this frame.",
);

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
  accept: ranged("Accept the selected tracks", ["A"], raisingTo("accepted")),
  acceptAll: ranged("Accept every proposed track", ["Shift+A"], (workspace) => {
    const range = workspace.range.value;
    const proposed = workspace.editor.proposedIn(range);
    return proposed.length > 0 ? raising(workspace, proposed, "accepted") : `Nothing is proposed${inRange(range)}.`;
  }),
  verify: ranged("Mark the selected tracks verified", ["Y"], raisingTo("verified")),
  swap: edit("Swap two identities from this frame on", ["X"], { plan: inThisFrame(swapping) }),
  merge: edit("Merge the second selected into the first", ["M"], { plan: merging(false) }),
  mergeAndFill: edit("Merge, and fill the gap between them", ["Shift+M"], { plan: merging(true) }),
  split: edit("Split off a new track from this frame on", ["Alt+M"], { plan: inThisFrame(split) }),
  pin: edit("Pin: say who or which this is", ["Shift+P"], { plan: inThisFrame(pin) }),
  renumber: edit("Renumber", ["F2"], { plan: forTrack((workspace) => () => workspace.typeIn("number")) }),
  chooseClass: edit("Change the class", [], { plan: forTrack((workspace) => () => workspace.typeIn("class")) }),
  outside: edit("Outside: from here to the next gap, or in the stretch", ["O"], {
    plan: erasing(
      ({ editor: { clock, frame }, stretch }, track) =>
        stretch.value ?? (segmentAt(track, frame) && { first: frame, last: lastBeforeGap(track, frame, clock) }),
    ),
  }),
  trimBefore: edit("Trim everything before this frame", ["{"], {
    plan: erasing(({ editor: { clock, frame } }, track) =>
      frame > clock.first ? { first: spanOf(track).first, last: clock.step(frame, -1) } : undefined,
    ),
  }),
  trimAfter: edit("Trim everything after this frame", ["}"], {
    plan: erasing(({ editor: { clock, frame } }, track) =>
      frame < clock.last ? { first: clock.step(frame, 1), last: spanOf(track).last } : undefined,
    ),
  }),
  lock: edit("Lock or unlock", ["L"], {
    plan: lock,
    isOn: ({ editor: { selected } }) => selected.value.length > 0 && selected.value.every(({ locked }) => locked),
  }),
  deleteTrack: ranged("Delete the selected tracks", ["Delete", "Backspace"], deleteTracks),
  findPerson: identities("Find this person in other tracks", ["Shift+F"], {
    plan: forTrack((workspace) =>
      workspace.editor.sequence.has_pictures
        ? () => workspace.open("find")
        : "There are no pictures to know anyone by.",
    ),
  }),
} satisfies Record<string, Command>;
