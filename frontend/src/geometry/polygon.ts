/** Polygons as the API has them: corners of [x, y] on the ground, or of [u, v] in a picture. */

import type { Ground } from "./ground";
import { groundDistance, type Edge } from "./points";

export type Corner = readonly number[];
export type Polygon = readonly Corner[];

export const sidesOf = <Point>(polygon: readonly Point[]): [Point, Point][] =>
  polygon.map((corner, index) => [corner, polygon[(index + 1) % polygon.length] ?? corner]);

export const spotOf = ([x = 0, y = 0]: Corner) => ({ x, y });

export const outlineOn = (ground: Ground, sides: readonly [Corner, Corner][]): Edge[] =>
  sides.flatMap(([start, end]) => ground.draped([spotOf(start), spotOf(end)]));

/** Enough for the lens to bend a line of the ground smoothly. */
export const samplesOf = ([start, end]: Edge) => Math.min(2 + Math.floor(8 * groundDistance(start, end)), 96);

const turn = ([ax = 0, ay = 0]: Corner, [bx = 0, by = 0]: Corner, [cx = 0, cy = 0]: Corner) =>
  Math.sign((bx - ax) * (cy - ay) - (by - ay) * (cx - ax));

export function crossesItself(polygon: Polygon): boolean {
  const sides = sidesOf(polygon);
  return sides.some(([a, b]) =>
    sides.some(([c, d]) => turn(a, b, c) * turn(a, b, d) < 0 && turn(c, d, a) * turn(c, d, b) < 0),
  );
}
