/** Commands that change who is who, and how far they have been checked. */

import { batch } from "@preact/signals";
import { v4 as uuid } from "uuid";
import type { ChangeOf } from "../api/types";
import { together } from "../store/changes";
import type { FrameRange } from "../store/clock";
import type { Editor } from "../store/editor";
import {
  lastBeforeGap,
  lowestState,
  nameOf,
  partIn,
  rank,
  segmentAt,
  sharedInstants,
  spanOf,
  type Track,
} from "../store/track";
import type { Command } from "./command";
import { namesOf } from "./edits";
import { announce, edit, forPair, forTrack, forTracks, inThisFrame, type Action } from "./plans";
import type { Workspace } from "./workspace";

const inScope = (scope: FrameRange | null) => (scope ? ` in frames ${scope.first}–${scope.last}` : "");

function raising(
  { editor, scope: { value: scope } }: Workspace,
  tracks: readonly Track[],
  state: "accepted" | "verified",
): Action {
  const lower = tracks.filter((track) => rank(lowestState(partIn(track, scope))) < rank(state));
  if (lower.length === 0) return `Already ${state}${inScope(scope)}.`;
  const summary = `${state === "accepted" ? "Accept" : "Verify"} ${namesOf(lower)}${inScope(scope)}`;
  return () => announce(editor, { kind: "accept", identities: lower.map(({ id }) => id), state, ...scope }, summary);
}

export type MergeOptions = Pick<ChangeOf<"merge">, "bridge" | "prefer">;

export function merge(editor: Editor, track: Track, other: Track, options: MergeOptions): void {
  const summary = `Merge ${nameOf(other)} into ${nameOf(track)}${options.bridge ? ", filling the gaps between them" : ""}`;
  announce(editor, { kind: "merge", identity: track.id, other: other.id, ...options }, summary);
}

/** Where both have a cuboid one must go, and the user is shown which. */
const merging = (bridge: boolean) =>
  forPair((workspace, track, other) => () => {
    const { editor } = workspace;
    if (sharedInstants(track, other, editor.clock) > 0) workspace.dialog.value = "merge";
    else merge(editor, track, other, { bridge });
  });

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

const swap = forPair(({ editor }, track, other) => {
  const { frame } = editor;
  if (Math.max(spanOf(track).last, spanOf(other).last) < frame) return "Both tracks end before this frame.";
  const summary = `Swap ${nameOf(track)} and ${nameOf(other)} from frame ${frame}`;
  return () => announce(editor, { kind: "swap", identity: track.id, other: other.id, frame }, summary);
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

const deleteTracks = forTracks(({ editor, scope: { value: scope } }, selected) => {
  const tracks = selected.filter((track) => partIn(track, scope).segments.length > 0);
  const changes = tracks.map(({ id }) => ({ kind: "delete", identity: id, ...scope }) as const);
  if (changes.length === 0) return `There is no cuboid to remove${inScope(scope)}.`;
  return () => announce(editor, together(changes), `Delete ${namesOf(tracks)}${inScope(scope)}`);
});

export const IDENTITY_COMMANDS = {
  accept: edit(
    "Identities",
    "Accept the selected tracks",
    ["A"],
    forTracks((workspace, tracks) => raising(workspace, tracks, "accepted")),
  ),
  acceptAll: edit("Identities", "Accept every proposed track", ["Shift+A"], (workspace) => {
    const scope = workspace.scope.value;
    const proposed = workspace.editor.inOrder.value.filter((track) => lowestState(partIn(track, scope)) === "proposed");
    return proposed.length > 0 ? raising(workspace, proposed, "accepted") : `Nothing is proposed${inScope(scope)}.`;
  }),
  verify: edit(
    "Identities",
    "Mark the selected tracks verified",
    ["Y"],
    forTracks((workspace, tracks) => raising(workspace, tracks, "verified")),
  ),
  swap: edit("Identities", "Swap two identities from this frame on", ["X"], inThisFrame(swap)),
  merge: edit("Identities", "Merge the second selected into the first", ["M"], merging(false)),
  mergeAndFill: edit("Identities", "Merge, and fill the gap between them", ["Shift+M"], merging(true)),
  split: edit("Identities", "Split off a new person from this frame on", ["Alt+M"], inThisFrame(split)),
  renumber: edit(
    "Identities",
    "Renumber",
    ["F2"],
    forTrack((workspace) => () => workspace.typeIn("number")),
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
  deleteTrack: edit("Identities", "Delete the whole track", ["Delete", "Backspace"], deleteTracks),
} satisfies Record<string, Command>;
