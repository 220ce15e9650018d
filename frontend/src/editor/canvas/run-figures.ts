import { groundDistance } from "../../geometry/points";
import type { Viewport } from "../../geometry/viewport";
import type { RunPerson } from "../stores/overlaid-run";
import type { Workspace } from "../stores/workspace";
import { pathOf, stroke, type Pen } from "./canvas";
import { INK } from "./colours";
import { paintTagged } from "./figures";

/** So that a label in the same place shows through. */
const DOTS = [2, 2];
const MATCHED_M = 1;

/** Those within the metrics' reach of a selected person are singled out too, which shows the run's number for them. */
export function runPeopleOf({ editor, selectedHere, othersHidden }: Workspace): RunPerson[] {
  return (editor.run?.peopleAt(editor.frame) ?? []).flatMap((person) => {
    const singledOut =
      person.singledOut || selectedHere.value.some(({ cuboid }) => groundDistance(cuboid, person.cuboid) < MATCHED_M);
    return singledOut || !(othersHidden.value && editor.anySelected.value) ? { ...person, singledOut } : [];
  });
}

/** In white, which no stored label is. Only those singled out are solid, and tagged. */
export function paintRun(pen: Pen, viewport: Viewport, people: readonly RunPerson[]): void {
  if (people.length === 0) return;
  const lines = people.flatMap(({ cuboid }) => viewport.wireframe(cuboid)?.lines ?? []);
  pen.setLineDash(DOTS);
  stroke(pen, pathOf(lines), INK.handle, 1.25);
  pen.setLineDash([]);
  for (const { track, cuboid, singledOut } of people) {
    if (singledOut) paintTagged(pen, viewport, cuboid, INK.handle, `T${track}`);
  }
}
