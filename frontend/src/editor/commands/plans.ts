/** What the commands that change labels are built from. */

import type { Track } from "../../sync/track";
import type { Editor } from "../stores/editor";
import type { Person } from "../stores/person";
import type { Workspace } from "../stores/workspace";
import { sayStillLoading } from "../tools/edits";
import type { Action, Plan } from "./command";

/** A key pressed just after a step is meant for the frame on its way, so it must not change the one still shown. */
export const inThisFrame =
  (plan: Plan): Plan =>
  (workspace) => {
    const { editor } = workspace;
    const action = plan(workspace);
    if (typeof action === "string") return action;
    return () => (editor.playhead.seeking.value ? sayStillLoading(editor) : action());
  };

export const forTrack =
  (plan: (workspace: Workspace, track: Track) => Action): Plan =>
  (workspace) => {
    const [track, another] = workspace.editor.selected.value;
    return track && !another ? plan(workspace, track) : "Select one track first.";
  };

export const forTracks =
  (plan: (workspace: Workspace, tracks: readonly Track[]) => Action): Plan =>
  (workspace) => {
    const tracks = workspace.editor.selected.value;
    return tracks.length > 0 ? plan(workspace, tracks) : "Select a track first.";
  };

export const forPair =
  (plan: (workspace: Workspace, track: Track, other: Track) => Action): Plan =>
  (workspace) => {
    const [track, other, third] = workspace.editor.selected.value;
    return track && other && !third
      ? plan(workspace, track, other)
      : "Select two tracks: click one, Shift+click the other.";
  };

/** For the selected who are in this frame. */
export const forPeople = (run: (workspace: Workspace, people: readonly Person[]) => unknown): Plan =>
  inThisFrame((workspace) =>
    workspace.selectedHere.value.length > 0
      ? () => run(workspace, workspace.selectedHere.value)
      : "Select a track that is in this frame.",
  );

/** For changes that are hard to see in one frame. */
export function announce(editor: Editor, ...[change, summary, ...rest]: Parameters<Editor["submit"]>): boolean {
  const made = editor.submit(change, summary, ...rest);
  if (made) editor.say(summary);
  return made;
}
