import { cornersAt } from "../../geometry/cuboid";
import { sidesOf } from "../../geometry/polygon";
import type { Line, Viewport } from "../../geometry/viewport";
import type { Faint } from "../stores/candidates";
import { plusOf } from "../tools/candidates";
import { pathOf, stroke, type Pen } from "./canvas";
import { INK } from "./colours";

const PLUS_PX = 3.5;

/** Without a colour or a number, which every label has. One that has been accepted is bright until its track arrives. */
export function paintCandidates(pen: Pen, viewport: Viewport, faints: readonly Faint[], onMap: boolean): void {
  for (const { cuboid, candidate } of faints) {
    const wireframe = viewport.wireframe(cuboid);
    if (!wireframe) continue;
    const floor = () => sidesOf(cornersAt(cuboid, 0)).map((side) => side.map((corner) => viewport.project(corner)));
    const outline = pathOf(onMap ? floor() : wireframe.lines);
    stroke(pen, outline, INK.shadow, 2.5, 0.2);
    stroke(pen, outline, INK.handle, 1, candidate ? 0.5 : 1);
    const middle = !onMap && candidate && plusOf(cuboid, viewport);
    if (!middle) continue;
    const arm = (right: number, down: number): Line =>
      [-1, 1].map((way) => ({ left: middle.left + way * right, top: middle.top + way * down }));
    const plus = pathOf([arm(PLUS_PX, 0), arm(0, PLUS_PX)]);
    stroke(pen, plus, INK.shadow, 3.5, 0.5);
    stroke(pen, plus, INK.handle, 1.5, 0.9);
  }
}
