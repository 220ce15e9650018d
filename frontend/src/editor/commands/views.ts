/** Commands that change what the views show. */

import type { Signal } from "@preact/signals";
import type { Workspace } from "../stores/workspace";
import type { Command } from "./command";

const toggle = (label: string, key: string, state: (workspace: Workspace) => Signal<boolean>): Command => ({
  label,
  group: "Views",
  keys: [key],
  isOn: (workspace) => state(workspace).value,
  plan: (workspace) =>
    state(workspace).value || workspace.editor.selected.value.length > 0
      ? () => (state(workspace).value = !state(workspace).value)
      : "Select a person first.",
});

export const VIEW_COMMANDS = {
  follow: {
    label: "Zoom onto the selection, and stay on it",
    group: "Views",
    keys: ["Z"],
    isOn: (workspace) => workspace.following.value,
    plan(workspace) {
      if (workspace.following.value) return () => workspace.fitAll();
      return workspace.editor.selected.value.length
        ? () => (workspace.following.value = true)
        : "Select a person first.";
    },
  },
  hideOthers: toggle("Hide everyone but the selection", "H", ({ othersHidden }) => othersHidden),
  strip: toggle("Show the selected person's crops", "U", ({ stripShown }) => stripShown),
  showRun: {
    label: "Show or hide the overlaid run",
    group: "Views",
    keys: ["Shift+O"],
    isOn: ({ editor }) => editor.run?.shown.value ?? false,
    plan: ({ editor: { run } }) =>
      run ? () => (run.shown.value = !run.shown.value) : "No run is overlaid. Open one from the Runs page.",
  },
  maximise: {
    label: "Maximise the view under the pointer",
    group: "Views",
    keys: ["G"],
    plan: (workspace) => () => {
      const view = workspace.activeView;
      workspace.maximised.value = workspace.maximised.value === view ? null : view;
    },
  },
  hideView: {
    label: "Hide the view under the pointer",
    group: "Views",
    keys: ["Shift+G"],
    plan: (workspace) => () => workspace.hide(workspace.activeView),
  },
  showViews: {
    label: "Show every view",
    group: "Views",
    keys: ["Alt+G"],
    plan: ({ views }) =>
      views.some(({ hidden }) => hidden.value)
        ? () => views.forEach(({ hidden }) => (hidden.value = false))
        : "No view is hidden.",
  },
  fit: { label: "Fit every view", group: "Views", keys: ["0"], plan: (workspace) => () => workspace.fitAll() },
} satisfies Record<string, Command>;
