/** The world over a picture, as SVG paths in the picture's pixels. */

import type { PreviewView } from "../../api/imports";
import { Camera } from "../../geometry/camera";
import type { Edge } from "../../geometry/cuboid";
import type { GroundRect } from "../../geometry/points";
import { gridLines, gridStep } from "../../views/backdrop";

const SAMPLES = 128;
/** Further out, a point that is nearly beside the camera is too large a number for an SVG. */
const FARTHEST_PX = 1e5;

export function pathOf(camera: Camera, edges: readonly Edge[]): string {
  const lines = edges.map(([start, end]) => {
    const points = camera
      .projectEdge(start, end, SAMPLES)
      .map((at) => (at && Math.hypot(at.u, at.v) < FARTHEST_PX ? at : null));
    return points.map((at, index) =>
      at ? `${points[index - 1] ? "L" : "M"}${at.u.toFixed(1)} ${at.v.toFixed(1)}` : "",
    );
  });
  return lines.flat().join("");
}

export const gridPath = (camera: Camera, ground: GroundRect) => pathOf(camera, gridLines(ground, gridStep(ground)));

export const rectangle = ([x0 = 0, y0 = 0, x1 = 0, y1 = 0]: number[]): GroundRect => ({ x0, y0, x1, y1 });

/** Null for one that has no pose yet. */
export const cameraOf = ({ name, width, height, model, K, dist, R, t }: PreviewView["camera"]) =>
  model && K && dist && R && t ? new Camera({ name, width, height, model, K, dist, R, t }) : null;
