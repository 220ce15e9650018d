import type { Viewport } from "../../geometry/viewport";
import type { Box } from "../stores/overlaid-boxes";
import { fill, rectOf, stroke, type Pen } from "./canvas";
import { INK } from "./colours";

const DASHES = [4, 4];

/** What a detector found. They are filled, which no cuboid is. The doubtful ones are only a dashed outline. */
export function paintBoxes(pen: Pen, viewport: Viewport, boxes: readonly Box[]): void {
  const [confident, dashed] = [new Path2D(), new Path2D()];
  for (const { left, top, width, height, doubtful } of boxes) {
    const corner = viewport.screenFromImage({ u: left, v: top });
    const size = { width: width * viewport.scale, height: height * viewport.scale };
    (doubtful ? dashed : confident).rect(...rectOf({ ...corner, ...size }));
  }
  fill(pen, confident, INK.box, 0.15);
  // A thin line alone is lost on a bright floor.
  stroke(pen, dashed, INK.shadow, 2, 0.5);
  stroke(pen, dashed, INK.box, 1.5, 1, DASHES);
  stroke(pen, confident, INK.shadow, 3.5, 0.6);
  stroke(pen, confident, INK.box, 1.5);
}
