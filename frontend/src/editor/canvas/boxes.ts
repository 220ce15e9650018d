import type { Viewport } from "../../geometry/viewport";
import type { Box } from "../stores/overlaid-boxes";
import { fill, rectOf, stroke, type Pen } from "./canvas";
import { INK } from "./colours";

const DASHES = [4, 4];
/** Inside the box, since a cuboid's tag is above it. */
const LABEL_DROP = 13;

/** What a detector found. They are filled, which no cuboid is. The doubtful ones are only a dashed outline. */
export function paintBoxes(pen: Pen, viewport: Viewport, boxes: readonly Box[]): void {
  const [confident, dashed] = [new Path2D(), new Path2D()];
  for (const { left, top, width, height, doubtful } of boxes) {
    const corner = viewport.screenFromImage({ u: left, v: top });
    const size = { width: width * viewport.scaleAcross, height: height * viewport.scale };
    (doubtful ? dashed : confident).rect(...rectOf({ ...corner, ...size }));
  }
  fill(pen, confident, INK.box, 0.15);
  // A thin line alone is lost on a bright floor.
  stroke(pen, dashed, INK.shadow, 2, 0.5);
  stroke(pen, dashed, INK.box, 1.5, 1, DASHES);
  stroke(pen, confident, INK.shadow, 3.5, 0.6);
  stroke(pen, confident, INK.box, 1.5);
  // Most boxes are of people, and a word on each would hide a crowd.
  for (const { left, top, width, label } of boxes) {
    if (!label || label === "person") continue;
    const edge = viewport.screenFromImage({ u: left + width / 2, v: top });
    Object.assign(pen, { strokeStyle: INK.shadow, lineWidth: 3, fillStyle: INK.box });
    pen.strokeText(label, edge.left, edge.top + LABEL_DROP);
    pen.fillText(label, edge.left, edge.top + LABEL_DROP);
  }
}
