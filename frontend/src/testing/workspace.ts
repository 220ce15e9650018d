/** A workspace with a mouse and a keyboard, for the unit tests. */

import { expect } from "vitest";
import type { Candidate, Sequence } from "../api/types";
import { commandForKey, execute } from "../editor/commands/registry";
import { Workspace, type Modifiers } from "../editor/stores/workspace";
import { endGesture, hover, press } from "../editor/tools/pointer";
import type { Tracks } from "../sync/track";
import { FakeServer, memoryStorage, openTestEditor, tracksOf, walker } from "./scene";

type Pixel = [u: number, v: number];

/** Two people 10 m from the level camera, where a metre is 100 px: their feet are at (960, 740) and (1460, 740). */
export async function scene(
  can?: Sequence["can"],
  stored?: Tracks,
  sequence?: Partial<Sequence>,
  candidates?: Candidate[],
) {
  const server = new FakeServer(
    stored ?? tracksOf(walker("a", "proposed", { 0: 0, 10: 1 }), walker("b", "proposed", { 0: 5, 10: 6 })),
  );
  const editor = await openTestEditor(server, { can, sequence, candidates });
  const workspace = new Workspace(editor, { classes: [], guidelines: "" }, memoryStorage());
  const view = workspace.views[0] ?? workspace.map;
  const screen = ([u, v]: Pixel) => view.viewport.value.screenFromImage({ u, v });
  const grab = (from: Pixel, to: Pixel, modifiers?: Modifiers) => {
    press(workspace, view, screen(from), modifiers);
    hover(workspace, view, screen(to));
  };
  const release = () => endGesture(workspace, "finish");
  const drag = (from: Pixel, to: Pixel, modifiers?: Modifiers) => {
    grab(from, to, modifiers);
    release();
  };
  return {
    server,
    workspace,
    editor,
    view,
    grab,
    release,
    drag,
    click: (where: Pixel, modifiers?: Modifiers) => drag(where, where, modifiers),
    type: (key: string) => {
      const command = commandForKey(workspace, key);
      if (command) execute(workspace, command);
    },
    changes: () => editor.outbox.pending.value.map(({ operation }) => operation.change),
  };
}

export const near = (fields: Record<string, number>) =>
  Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, expect.closeTo(value, 3) as number]));
