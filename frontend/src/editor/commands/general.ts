/** Commands for notes, undo, panels and dialogs. */

import { frameSpan } from "../../geometry/clock";
import type { Direction } from "../../sync/history";
import { isDone } from "../../sync/notes";
import type { PanelName, Workspace } from "../stores/workspace";
import { endGesture } from "../tools/pointer";
import { commandsOf, type Command, type Plan } from "./command";
import { announce, forTrack, inThisFrame } from "./plans";

const general = commandsOf("General");

const travelling = (label: string, keys: string[], direction: Direction) =>
  general(label, keys, {
    needs: "edit",
    plan: ({ editor }) =>
      editor.history.next(direction) ? () => editor.travel(direction) : `There is nothing to ${direction}.`,
    repeats: ({ editor }) => editor.keepsUp,
  });

const showing = (label: string, key: string, name: PanelName) =>
  general(label, [key], { run: ({ panel }) => (panel.value = panel.value === name ? "tracks" : name) });

const framesToMark = ({ editor: { frame }, stretch }: Workspace) => stretch.value ?? { first: frame, last: frame };

function marking(workspace: Workspace) {
  const { first, last } = framesToMark(workspace);
  const done = !isDone(workspace.editor.notes, { first, last });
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
  markDone: commandsOf("Time")("Mark the stretch, or this frame, done or not", ["Shift+D"], {
    needs: "edit",
    plan: inThisFrame(toggleDone),
    labelNow: (workspace) => (workspace.stretch.value ? marking(workspace).summary : null),
    isOn: (workspace) => isDone(workspace.editor.notes, framesToMark(workspace)),
  }),
  undo: travelling("Undo", ["Ctrl+Z"], "undo"),
  redo: travelling("Redo", ["Ctrl+Shift+Z", "Ctrl+Y"], "redo"),
  save: general("Save now (saving is automatic)", ["Ctrl+S"], {
    needs: "edit",
    run: ({ editor }) => editor.sync.nudge(),
  }),
  comment: general("Comment on this track in this frame", ["Shift+C"], {
    needs: "edit",
    plan: forTrack((workspace) => () => workspace.typeIn("comment", "comments")),
  }),
  history: showing("Show the track's history", "Shift+H", "history"),
  guidelines: showing("Show the project's guidelines", "Shift+L", "guidelines"),
  cancel: general("Cancel, or deselect", ["Escape"], { run: cancel }),
  propose: general("Propose tracks", ["P"], { needs: "propose", run: (workspace) => workspace.open("propose") }),
  export: general("Export labels", ["Ctrl+E"], { needs: "export", run: (workspace) => workspace.open("export") }),
  palette: general("Find a command", ["Ctrl+K"], { run: (workspace) => workspace.open("palette") }),
  help: general("Help and keys", ["?", "F1"], { run: (workspace) => workspace.open("help") }),
  tour: general("Take the tour", [], { run: ({ tourStop }) => (tourStop.value = 0) }),
} satisfies Record<string, Command>;
