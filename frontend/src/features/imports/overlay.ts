/** The world over a picture, as SVG paths in the picture's pixels. */

import type { PreviewView } from "../../api/imports";
import { gridLines, gridStep } from "../../editor/canvas/backdrop";
import { Camera } from "../../geometry/camera";
import { Ground } from "../../geometry/ground";
import type { Edge, GroundRect } from "../../geometry/points";
import { samplesOf } from "../../geometry/polygon";
import type { Projection } from "../../geometry/projection";

/** Further out, a point that is nearly beside the camera is too large a number for an SVG. */
const FARTHEST_PX = 1e5;

export function pathOf(camera: Projection, edges: readonly Edge[]): string {
  const lines = edges.map(([start, end]) => {
    const points = camera
      .projectEdge(start, end, samplesOf([start, end]))
      .map((at) => (at && Math.hypot(at.u, at.v) < FARTHEST_PX ? at : null));
    return points.map((at, index) =>
      at ? `${points[index - 1] ? "L" : "M"}${at.u.toFixed(1)} ${at.v.toFixed(1)}` : "",
    );
  });
  return lines.flat().join("");
}

export const gridPath = (camera: Camera, extent: GroundRect) =>
  pathOf(camera, gridLines(extent, gridStep(extent), camera.ground));

/** Null for one that has no pose yet. */
export const cameraOf = ({ name, width, height, model, K, dist, R, t }: PreviewView["camera"], level = 0) =>
  model && K && dist && R && t ? new Camera({ name, width, height, model, K, dist, R, t }, new Ground(level)) : null;
