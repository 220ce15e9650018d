/** What a card's clip and map show, and where they look. */

import type { Card, Point } from "../../api/review";
import { pathOf, stroke, type Pen } from "../../editor/canvas/canvas";
import { INK, ROLE_COLOURS } from "../../editor/canvas/colours";
import { paintPeople } from "../../editor/canvas/figures";
import type { Camera } from "../../geometry/camera";
import { Overhead } from "../../geometry/overhead";
import { boundsOf, clamp, groundBounds, middleOf, type Edge, type ScreenRect, type Size } from "../../geometry/points";
import { samplesOf } from "../../geometry/polygon";
import { Viewport } from "../../geometry/viewport";

/** The most of a pane that everything asked about may fill, and that one person may. */
const FILL = 0.86;
const PERSON_FILL = 0.6;
/** A view that stays still is easier to watch, so it follows only people who would be smaller than this in it. */
const LEGIBLE_PX = 80;
const MAP_MARGIN_M = 2;

/** Of a card, or of an audit's check. With an `outline`, it asks about that part of the ground. */
export type Evidence = Pick<Card, "frame" | "frames" | "cameras" | "figures" | "boxes"> & { outline?: readonly Edge[] };

type Figure = Card["figures"][number];

const askedAbout = (card: Evidence) => card.figures.filter(({ role }) => role !== "other");

/** An outline is in view if people who stand along it are. */
function pointsAskedAbout(card: Evidence): Point[] {
  if (!card.outline?.length) return askedAbout(card).flatMap(({ points }) => points);
  return card.outline.flatMap(([start, end]) =>
    Array.from({ length: 8 }, (_, step) => {
      const at = (axis: "x" | "y" | "z") => start[axis] + ((end[axis] - start[axis]) * step) / 8;
      const cuboid = { x: at("x"), y: at("y"), z: at("z"), length: 0.5, width: 0.5, height: 1.8, yaw: 0 };
      return { frame: card.frame, cuboid };
    }),
  );
}

export function mapAround(points: readonly Point[], size: Size, turned = false): Viewport {
  const cuboids = points.map(({ cuboid }) => cuboid);
  const margin = cuboids.reduce((most, { length }) => Math.max(most, 0.75 * length), MAP_MARGIN_M);
  return new Viewport(new Overhead(groundBounds(cuboids, margin), turned), size);
}

/** A viewport for each frame of the clip; without a camera, the map's. */
export function viewportsFor(card: Evidence, camera: Camera | undefined, size: Size): Viewport[] {
  const points = pointsAskedAbout(card);
  const whole = camera ? new Viewport(camera, size) : mapAround(points, size);
  const seen = points.flatMap(({ frame, cuboid }) => {
    const bounds = whole.wireframe(cuboid)?.bounds;
    return bounds ? { frame, bounds } : [];
  });
  if (!camera || seen.length === 0) return card.frames.map(() => whole);
  const rects = seen.map(({ bounds }) => bounds);
  const tallest = Math.max(...rects.map(({ height }) => height));
  const still = closeOn(whole, rects, tallest);
  if (tallest * still.framing.zoom >= LEGIBLE_PX) return card.frames.map(() => still);
  return card.frames.map((frame) => {
    const gap = Math.min(...seen.map((each) => Math.abs(each.frame - frame)));
    const nearest = seen.filter((each) => Math.abs(each.frame - frame) === gap).map(({ bounds }) => bounds);
    return closeOn(whole, nearest, 1.5 * tallest);
  });
}

function closeOn(whole: Viewport, rects: readonly ScreenRect[], tallest: number): Viewport {
  const { projection, size } = whole;
  const corners = rects.flatMap((rect) => [rect, { left: rect.left + rect.width, top: rect.top + rect.height }]);
  const bounds = boundsOf(corners) ?? whole.visibleRect;
  const zoom = Math.min(
    (FILL * size.width) / bounds.width,
    (FILL * size.height) / bounds.height,
    (PERSON_FILL * size.height) / tallest,
  );
  const middle = middleOf(bounds);
  const close = new Viewport(projection, size, { zoom: clamp(zoom, 1, 16), centre: whole.imageFromScreen(middle) });
  // Panning by nothing keeps the pane within the picture.
  return new Viewport(projection, size, close.panned(middle, middle));
}

/** A walk on the ground, with a dot where it starts and an arrow's head where it ends. */
export function paintPath(pen: Pen, viewport: Viewport, path: readonly Point[], colour: string, dashed = false): void {
  const line = path.flatMap(({ cuboid }) => viewport.project(cuboid) ?? []);
  const [start, end] = [line[0], line.at(-1)];
  if (!start || !end) return;
  const marks = new Path2D();
  marks.arc(start.left, start.top, 2, 0, 2 * Math.PI);
  const before = line.findLast(({ left, top }) => Math.hypot(left - end.left, top - end.top) > 8);
  for (const turn of before ? [-0.5, 0.5] : []) {
    const bearing = Math.atan2((before?.top ?? 0) - end.top, (before?.left ?? 0) - end.left) + turn;
    marks.moveTo(end.left, end.top);
    marks.lineTo(end.left + 8 * Math.cos(bearing), end.top + 8 * Math.sin(bearing));
  }
  stroke(pen, marks, colour, 2);
  stroke(pen, pathOf([line]), colour, 1.75, 0.9, dashed ? [5, 4] : []);
}

export function paintRegion(pen: Pen, viewport: Viewport, outline: readonly Edge[]): void {
  const path = pathOf(outline.map((edge) => viewport.line(edge, samplesOf(edge))));
  stroke(pen, path, INK.shadow, 4, 0.7);
  stroke(pen, path, INK.handle, 2, 1, [8, 6]);
}

export function paintEvidence(
  pen: Pen,
  viewport: Viewport,
  card: Evidence,
  frame: number,
  camera: number | null,
): void {
  const outline = card.outline?.map((edge) => viewport.line(edge, samplesOf(edge)));
  if (outline) stroke(pen, pathOf(outline), ROLE_COLOURS.a, 2.5);
  const here = ({ number, suggested, points }: Figure) =>
    points
      .filter((point) => point.frame === frame)
      .map(({ cuboid }) => ({
        track: { number },
        cuboid,
        state: suggested ? ("proposed" as const) : ("accepted" as const),
        keyed: false,
        occluded: [],
      }));
  const others = card.figures.filter(({ role }) => role === "other").flatMap(here);
  paintPeople(pen, viewport, others, { lit: false, alpha: 0.7, camera, colour: ROLE_COLOURS.other });
  for (const figure of askedAbout(card)) {
    const colour = ROLE_COLOURS[figure.role];
    paintPath(pen, viewport, figure.points, colour, figure.suggested);
    paintPeople(pen, viewport, here(figure), { lit: true, alpha: 1, camera, colour });
  }
}
