/** Commands for notes, undo, panels and dialogs. */

import { frameSpan } from "../../geometry/clock";
import type { DialogName, PanelName, Workspace } from "../stores/workspace";
import { endGesture } from "../tools/pointer";
import type { Command } from "./command";
import { announce, edit, forTrack, inThisFrame, type Plan } from "./plans";

const travelling =
  (direction: "undo" | "redo"): Plan =>
  ({ editor }) =>
    editor.history[direction === "undo" ? "done" : "undone"].value.length > 0
      ? () => editor.travel(direction)
      : `There is nothing to ${direction}.`;

const open = (name: DialogName) => (workspace: Workspace) => () => {
  workspace.editor.playhead.pause();
  workspace.dialog.value = name;
};

const panel = (label: string, key: string, name: PanelName): Command => ({
  label,
  group: "General",
  keys: [key],
  plan: (workspace) => () => (workspace.panel.value = workspace.panel.value === name ? "tracks" : name),
});

const framesToMark = ({ editor: { frame }, stretch }: Workspace) => stretch.value ?? { first: frame, last: frame };

function marking(workspace: Workspace) {
  const { first, last } = framesToMark(workspace);
  const done = !workspace.editor.notes.isDone({ first, last });
  const change = { kind: "mark_done", first, last, done } as const;
  return { change, summary: `Mark ${frameSpan(change)} ${done ? "done" : "not done"}` };
}

const toggleDone: Plan = (workspace) => () => {
  const { change, summary } = marking(workspace);
  if (announce(workspace.editor, change, summary)) workspace.marks.value = null;
};

/** One thing at a time, the most recent kind first. */
function cancel(workspace: Workspace): void {
  const { editor, placing, marks, tracing } = workspace;
  if (workspace.gesture.value) endGesture(workspace, "cancel");
  else if (placing.value) placing.value = null;
  else if (marks.value) marks.value = null;
  else if (editor.selected.value.length > 0) editor.selection.value = [];
  else if (tracing.value) tracing.value = false;
  else if (workspace.following.value) workspace.fitAll();
  else workspace.maximised.value = null;
}

export const GENERAL_COMMANDS = {
  markDone: {
    ...edit("Time", "Mark the stretch, or this frame, done or not", ["Shift+D"], inThisFrame(toggleDone)),
    labelNow: (workspace) => (workspace.stretch.value ? marking(workspace).summary : null),
    isOn: (workspace) => workspace.editor.notes.isDone(framesToMark(workspace)),
  },
  undo: edit("General", "Undo", ["Ctrl+Z"], travelling("undo"), ({ editor }) => editor.keepsUp),
  redo: edit("General", "Redo", ["Ctrl+Shift+Z", "Ctrl+Y"], travelling("redo"), ({ editor }) => editor.keepsUp),
  save: edit(
    "General",
    "Save now (saving is automatic)",
    ["Ctrl+S"],
    ({ editor }) =>
      () =>
        editor.sync.nudge(),
  ),
  comment: edit(
    "General",
    "Comment on this person in this frame",
    ["Shift+C"],
    forTrack((workspace) => () => workspace.typeIn("comment", "comments")),
  ),
  history: panel("Show the track's history", "Shift+H", "history"),
  guidelines: panel("Show the project's guidelines", "Shift+L", "guidelines"),
  cancel: {
    label: "Cancel, or deselect",
    group: "General",
    keys: ["Escape"],
    plan: (workspace) => () => cancel(workspace),
  },
  propose: { label: "Propose tracks", group: "General", keys: ["P"], needs: "propose", plan: open("propose") },
  export: { label: "Export labels", group: "General", keys: ["Ctrl+E"], needs: "export", plan: open("export") },
  palette: { label: "Find a command", group: "General", keys: ["Ctrl+K"], plan: open("palette") },
  help: { label: "Help and keys", group: "General", keys: ["?", "F1"], plan: open("help") },
  tour: {
    label: "Take the tour",
    group: "General",
    keys: [],
    plan: (workspace) => () => (workspace.tourStop.value = 0),
  },
} satisfies Record<string, Command>;
