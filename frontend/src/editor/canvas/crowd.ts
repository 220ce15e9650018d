/** Everyone who is not selected, and any overlaid run, painted on the backdrop. They are not repainted during a drag. */

import type { View } from "../stores/view";
import type { Workspace } from "../stores/workspace";
import type { Pen } from "./canvas";
import { paintPeople } from "./figures";
import { paintRun, runPeopleOf } from "./run-figures";
import { paintTrails, TRAIL_S, trailsOf } from "./trails";

export function describeCrowd(workspace: Workspace, view: View) {
  const { editor } = workspace;
  const people = workspace.otherPeople.value;
  return {
    viewport: view.viewport.value,
    people,
    camera: view.camera,
    trails: view.isCamera
      ? []
      : trailsOf(
          editor,
          people.map(({ track }) => track),
          -TRAIL_S,
        ),
    usualClass: workspace.usualClass,
    run: runPeopleOf(workspace),
    alpha: editor.anySelected.value ? 0.9 : 1,
  };
}

export function paintCrowd(
  pen: Pen,
  { viewport, people, camera, trails, run, alpha, usualClass }: ReturnType<typeof describeCrowd>,
): void {
  paintTrails(pen, viewport, trails);
  // A word over everyone in a crowd would hide them.
  paintPeople(pen, viewport, people, { lit: false, alpha, camera, showsClass: (label) => label !== usualClass });
  paintRun(pen, viewport, run);
}
