/** Commands that change what the views show. */

import type { Signal } from "@preact/signals";
import type { Workspace } from "../stores/workspace";
import { commandsOf, type Command } from "./command";

const viewing = commandsOf("Views");

/** It needs a selection to be switched on, but not to be switched off. */
const toggle = (label: string, key: string, state: (workspace: Workspace) => Signal<boolean>) =>
  viewing(label, [key], {
    isOn: (workspace) => state(workspace).value,
    plan: (workspace) =>
      state(workspace).value || workspace.editor.anySelected.value
        ? () => (state(workspace).value = !state(workspace).value)
        : "Select a track first.",
  });

export const VIEW_COMMANDS = {
  follow: viewing("Zoom onto the selection, and stay on it", ["Z"], {
    isOn: (workspace) => workspace.following.value,
    plan(workspace) {
      if (workspace.following.value) return () => workspace.fitAll();
      return workspace.editor.anySelected.value ? () => (workspace.following.value = true) : "Select a track first.";
    },
  }),
  hideOthers: toggle("Hide all but the selection", "H", ({ othersHidden }) => othersHidden),
  strip: toggle("Show the selected track's crops", "U", ({ stripShown }) => stripShown),
  showBoxes: viewing("Show or hide the detected 2D boxes", ["2"], {
    isOn: ({ editor }) => editor.boxes.shown.value,
    run: ({ editor: { boxes } }) => (boxes.shown.value = !boxes.shown.value),
  }),
  showCandidates: viewing("Show or hide the candidates that the tracker did not propose", ["3"], {
    isOn: ({ editor }) => editor.candidates.shown.value,
    run: ({ editor: { candidates } }) => (candidates.shown.value = !candidates.shown.value),
  }),
  showRun: viewing("Show or hide the overlaid run", ["Shift+O"], {
    isOn: ({ editor }) => editor.run?.shown.value ?? false,
    plan: ({ editor: { run } }) =>
      run ? () => (run.shown.value = !run.shown.value) : "No run is overlaid. Open one from the Runs page.",
  }),
  maximise: viewing("Maximise the view under the pointer", ["G"], { run: (workspace) => workspace.toggleMaximised() }),
  hideView: viewing("Hide the view under the pointer", ["Shift+G"], { run: (workspace) => workspace.hide() }),
  showViews: viewing("Show every view", ["Alt+G"], {
    plan: ({ views }) =>
      views.some(({ hidden }) => hidden.value)
        ? () => views.forEach(({ hidden }) => (hidden.value = false))
        : "No view is hidden.",
  }),
  fit: viewing("Fit every view", ["0"], { run: (workspace) => workspace.fitAll() }),
} satisfies Record<string, Command>;
