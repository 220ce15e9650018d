/** A point cloud seen from afar. Its rows are x, y, z, red, green, blue, and most lie within 1 of the origin. */

import type { Pixel } from "./stores/marks";

export const CLOUD_PX = 4000;
const SCALE = CLOUD_PX / 2.6;

type View = (point: readonly number[]) => Pixel;

/** At a tilt of 0 it looks straight down. */
export function cloudView(turnDeg: number, tiltDeg: number): View {
  const [turn, tilt] = [(turnDeg * Math.PI) / 180, (tiltDeg * Math.PI) / 180];
  return ([x = 0, y = 0, z = 0]) => {
    const [right, away] = [x * Math.cos(turn) - y * Math.sin(turn), x * Math.sin(turn) + y * Math.cos(turn)];
    return [CLOUD_PX / 2 + SCALE * right, CLOUD_PX / 2 - SCALE * (away * Math.cos(tilt) + z * Math.sin(tilt))];
  };
}

/** A path of dots for each of a few colours, since an element for each point would be slow. */
export function cloudPaths(points: readonly number[][], view: View): Map<string, string> {
  const paths = new Map<string, string>();
  for (const point of points) {
    // Lightened, or dark points would vanish on the dark page.
    const colour = `rgb(${point
      .slice(3)
      .map((value) => 70 + 37 * Math.round(value / 51))
      .join(" ")})`;
    paths.set(colour, `${paths.get(colour) ?? ""}M${view(point).map(Math.round).join(" ")}h0`);
  }
  return paths;
}

export function nearestPoint(points: readonly number[][], view: View, [u = 0, v = 0]: Pixel, reach: number) {
  let nearest: number[] | null = null;
  for (const point of points) {
    const [x = 0, y = 0] = view(point);
    const distance = Math.hypot(x - u, y - v);
    if (distance < reach) [nearest, reach] = [point.slice(0, 3), distance];
  }
  return nearest;
}
