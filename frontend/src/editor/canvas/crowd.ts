/** Everyone who is not selected, candidates, and overlaid boxes or a run, on the backdrop. No drag repaints them. */

import { groundDistance } from "../../geometry/points";
import type { Viewport } from "../../geometry/viewport";
import type { View } from "../stores/view";
import type { Workspace } from "../stores/workspace";
import { tracksOf } from "../tools/edits";
import { paintBoxes } from "./boxes";
import { paintCandidates } from "./candidates";
import { pathOf, stroke, type Pen } from "./canvas";
import { INK } from "./colours";
import { paintPeople, paintTagged } from "./figures";
import { paintTrails, TRAIL_S } from "./trails";

/** So that a label in the same place shows through. */
const DOTS = [2, 2];
const MATCHED_M = 1;

export function paintCrowd(pen: Pen, viewport: Viewport, workspace: Workspace, { camera }: View): void {
  const { editor, usualClass } = workspace;
  const people = workspace.otherPeople.value;
  const alpha = editor.anySelected.value ? 0.9 : 1;
  if (camera === null) paintTrails(pen, viewport, editor, tracksOf(people), -TRAIL_S);
  else if (editor.boxes.shown.value) {
    const boxes = editor.boxes.at(editor.frame)?.boxes.filter((box) => box.camera === camera);
    paintBoxes(pen, viewport, boxes ?? []);
  }
  paintCandidates(pen, viewport, workspace.candidates.value, camera === null);
  // A word over everyone in a crowd would hide them.
  paintPeople(pen, viewport, people, {
    lit: false,
    alpha,
    camera,
    captionOf: (person) => workspace.captionOf(person, person.track.label !== usualClass),
  });
  if (editor.run) paintRun(pen, viewport, workspace);
}

/**
 * In white, which no stored label is. Only those singled out are solid, and tagged. Those within the metrics' reach of a
 * selected person are singled out too, which shows the run's number for them.
 */
function paintRun(pen: Pen, viewport: Viewport, { editor, selectedHere, othersHidden }: Workspace): void {
  const people = editor.run?.peopleAt(editor.frame) ?? [];
  const tagged = people.filter(
    ({ singledOut, cuboid }) =>
      singledOut || selectedHere.value.some((selected) => groundDistance(selected.cuboid, cuboid) < MATCHED_M),
  );
  const shown = othersHidden.value && editor.anySelected.value ? tagged : people;
  const lines = shown.flatMap(({ cuboid }) => viewport.wireframe(cuboid)?.lines ?? []);
  stroke(pen, pathOf(lines), INK.handle, 1.25, 1, DOTS);
  for (const { track, cuboid } of tagged) paintTagged(pen, viewport, cuboid, INK.handle, `T${track}`);
}
