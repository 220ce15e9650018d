/** The layer under the cuboids: a picture, or the ground. It is not repainted during a drag. */

import { Camera } from "../../geometry/camera";
import { FLAT } from "../../geometry/ground";
import {
  clamp,
  groundBounds,
  screenDistance,
  type Edge,
  type GroundRect,
  type ScreenPoint,
} from "../../geometry/points";
import { samplesOf } from "../../geometry/polygon";
import type { Viewport } from "../../geometry/viewport";
import type { Picture } from "../../sync/pictures";
import type { Site } from "../stores/site";
import type { View } from "../stores/view";
import type { Workspace } from "../stores/workspace";
import { fill, pathOf, rectOf, stroke, type Pen } from "./canvas";
import { INK } from "./colours";

/** On a smaller map, names would hide the people. */
const ROOM_FOR_NAMES_PX = 160;
const [gridPaths, regionPaths] = [new WeakMap<Viewport, Path2D>(), new WeakMap<Viewport, Path2D>()];

export function pictureOf({ editor }: Workspace, { camera }: View) {
  return camera === null ? undefined : editor.playhead.shown.value?.pictures[camera];
}

export function paintBackdrop(pen: Pen, site: Site, viewport: Viewport, picture?: Picture): void {
  const isCamera = viewport.projection.bordered;
  const onGround = (known: WeakMap<Viewport, Path2D>, edges: () => readonly Edge[]) => {
    const path = known.get(viewport) ?? pathOf(edges().map((edge) => viewport.line(edge, samplesOf(edge))));
    known.set(viewport, path);
    return path;
  };
  if (typeof picture === "object" && picture.width > 0) {
    pen.drawImage(picture, ...rectOf(viewport.pictureRect));
  } else {
    pen.fillStyle = INK.ground;
    pen.fillRect(...rectOf(viewport.visibleRect));
    if (!isCamera) paintGround(pen, viewport, site);
    const step = gridStep(site.extent);
    const lines = () =>
      isCamera ? gridLines(site.extent, step, site.ground) : gridLines(groundInSight(viewport), step);
    stroke(pen, onGround(gridPaths, lines), INK.grid, 1);
  }
  if (site.outline.length > 0) {
    const path = onGround(regionPaths, () => site.outline);
    stroke(pen, path, INK.region, 1, typeof picture === "object" ? 0.5 : 0.8);
  }
  if (viewport.projection instanceof Camera) return paintIgnored(pen, viewport, viewport.projection);
  const named: ScreenPoint[] = [];
  for (const camera of site.cameras) if (camera.solved) paintCamera(pen, viewport, camera, named);
  if (viewport.size.height >= ROOM_FOR_NAMES_PX) paintAxes(pen, viewport, site.extent);
}

function paintIgnored(pen: Pen, viewport: Viewport, { ignored }: Camera): void {
  for (const area of ignored) {
    const path = pathOf([area.map(([u = 0, v = 0]) => viewport.screenFromImage({ u, v }))]);
    path.closePath();
    fill(pen, path, INK.shadow, 0.45);
    stroke(pen, path, INK.muted, 1, 0.8, [4, 4]);
  }
}

/** Dimmed, so that the people stand out. The map may be turned, so the picture is placed by three of its corners. */
function paintGround(pen: Pen, map: Viewport, site: Site): void {
  const [picture, { x0, y0, x1, y1 }] = [site.groundPicture.value, site.groundPictureBounds];
  const [origin, right, down] = [
    map.project({ x: x0, y: y1, z: 0 }),
    map.project({ x: x1, y: y1, z: 0 }),
    map.project({ x: x0, y: y0, z: 0 }),
  ];
  if (!picture || !origin || !right || !down) return;
  pen.save();
  pen.transform(
    right.left - origin.left,
    right.top - origin.top,
    down.left - origin.left,
    down.top - origin.top,
    origin.left,
    origin.top,
  );
  pen.globalAlpha = 0.42;
  pen.drawImage(picture, 0, 0, 1, 1);
  pen.restore();
}

/** In metres. */
export function gridStep({ x0, y0, x1, y1 }: GroundRect): number {
  const span = Math.max(x1 - x0, y1 - y0);
  return [1, 2, 5, 10, 20, 50].find((step) => span / step <= 60) ?? 10 ** Math.ceil(Math.log10(span / 60));
}

function groundInSight(map: Viewport): GroundRect {
  const corners = [
    { left: 0, top: 0 },
    { left: map.size.width, top: map.size.height },
  ].flatMap((corner) => map.castToGround(corner) ?? []);
  return groundBounds(corners);
}

export function gridLines(extent: GroundRect, step: number, ground = FLAT): Edge[] {
  const ticks = (low: number, high: number) => {
    const first = Math.floor(low / step);
    return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, index) => (first + index) * step);
  };
  const [xs, ys] = [ticks(extent.x0, extent.x1), ticks(extent.y0, extent.y1)];
  const at = (x = 0, y = 0) => ({ x, y });
  return [
    ...xs.flatMap((x) => ground.draped([at(x, ys[0]), at(x, ys.at(-1))])),
    ...ys.flatMap((y) => ground.draped([at(xs[0], y), at(xs.at(-1), y)])),
  ];
}

/** `named` collects where names are, since two cameras often share a pole. */
function paintCamera(pen: Pen, viewport: Viewport, camera: Camera, named: ScreenPoint[]): void {
  const { centre, axis } = camera;
  const at = viewport.project(centre);
  const ahead = viewport.project({ x: centre.x + axis.x, y: centre.y + axis.y, z: 0 });
  if (!at || !ahead) return;
  const bearing = Math.atan2(ahead.top - at.top, ahead.left - at.left);
  const [wedge, dot] = [new Path2D(), new Path2D()];
  wedge.moveTo(at.left, at.top);
  wedge.arc(at.left, at.top, 22, bearing - 0.55, bearing + 0.55);
  dot.arc(at.left, at.top, 2.5, 0, 2 * Math.PI);
  fill(pen, wedge, INK.muted, 0.25);
  fill(pen, dot, INK.muted);
  if (Math.min(viewport.size.width, viewport.size.height) < ROOM_FOR_NAMES_PX) return;
  const half = pen.measureText(camera.name).width / 2 + 3;
  const inPane = at.left >= 0 && at.left <= viewport.size.width;
  const name = {
    left: inPane ? clamp(at.left, half, viewport.size.width - half) : at.left,
    top: at.top < 22 ? at.top + 15 : at.top - 7,
  };
  while (named.some((other) => screenDistance(other, name) < 14)) name.top += 7;
  named.push(name);
  pen.fillText(camera.name, name.left, name.top);
}

/** The map may be turned, so it shows which way x and y run. */
function paintAxes(pen: Pen, viewport: Viewport, { x0, y0 }: GroundRect): void {
  const origin = viewport.project({ x: x0, y: y0, z: 0 });
  const corner = { left: 12, top: viewport.size.height - 56 };
  pen.textBaseline = "middle";
  pen.fillStyle = INK.muted;
  for (const [name, x, y] of [
    ["x", 1, 0],
    ["y", 0, 1],
  ] as const) {
    const tip = viewport.project({ x: x0 + x, y: y0 + y, z: 0 });
    if (!origin || !tip) continue;
    const bearing = Math.atan2(tip.top - origin.top, tip.left - origin.left);
    const out = (reach: number) => ({
      left: corner.left + reach * Math.cos(bearing),
      top: corner.top + reach * Math.sin(bearing),
    });
    stroke(pen, pathOf([[corner, out(14)]]), INK.muted, 1);
    pen.fillText(name, out(21).left, out(21).top);
  }
}
