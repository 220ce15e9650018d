import type { Viewport } from "../geometry/viewport";
import type { RunPerson } from "../store/overlaid-run";
import { pathOf, stroke, type Pen } from "./canvas";
import { INK } from "./colours";
import { paintTagged } from "./figures";

/** Smaller figures are too many to have a tag each. */
const TAGGED_FROM_PX = 110;

/** In white, which no stored label is. */
export function paintRun(pen: Pen, viewport: Viewport, people: readonly RunPerson[]): void {
  for (const { track, cuboid, singledOut } of people) {
    const wireframe = viewport.wireframe(cuboid);
    if (!wireframe) continue;
    if (singledOut || wireframe.bounds.height > TAGGED_FROM_PX)
      paintTagged(pen, viewport, cuboid, INK.handle, `T${track}`);
    else stroke(pen, pathOf(wireframe.lines), INK.handle, 1, 0.85);
  }
}
