/** Each kind of point has its own field names, so that the compiler refuses one in place of another. */

/** Metres, right-handed, z up. */
export interface WorldPoint {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export type Spot = Pick<WorldPoint, "x" | "y">;
export type Edge = readonly [WorldPoint, WorldPoint];

/** Pixels of a calibrated picture; the first pixel's centre is (0, 0). */
export interface ImagePoint {
  readonly u: number;
  readonly v: number;
}

/** CSS pixels from the top left corner of a pane. */
export interface ScreenPoint {
  readonly left: number;
  readonly top: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface ScreenRect extends ScreenPoint, Size {}

/** A rectangle on the ground, in metres. */
export interface GroundRect {
  readonly x0: number;
  readonly y0: number;
  readonly x1: number;
  readonly y1: number;
}

export const rectangle = ([x0 = 0, y0 = 0, x1 = 0, y1 = 0]: readonly number[]): GroundRect => ({ x0, y0, x1, y1 });

export function groundBounds(points: readonly Spot[], margin = 0): GroundRect {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [x0, y0, x1, y1] = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  return { x0: x0 - margin, y0: y0 - margin, x1: x1 + margin, y1: y1 + margin };
}

export const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

export const groundDistance = (a: Spot, b: Spot) => Math.hypot(a.x - b.x, a.y - b.y);

export const screenDistance = (a: ScreenPoint, b: ScreenPoint) => Math.hypot(a.left - b.left, a.top - b.top);

export function boundsOf(points: readonly ScreenPoint[]): ScreenRect | null {
  if (points.length === 0) return null;
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const point of points) {
    left = Math.min(left, point.left);
    top = Math.min(top, point.top);
    right = Math.max(right, point.left);
    bottom = Math.max(bottom, point.top);
  }
  return { left, top, width: right - left, height: bottom - top };
}

export const middleOf = ({ left, top, width, height }: ScreenRect) => ({
  left: left + width / 2,
  top: top + height / 2,
});

export function overlaps(a: ScreenRect, b: ScreenRect): boolean {
  return a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;
}

/** Whether a point is in the convex hull of others: seen from there, they leave no half turn empty. */
export function surrounds(points: readonly ScreenPoint[], { left, top }: ScreenPoint): boolean {
  const angles = points.map((each) => Math.atan2(each.top - top, each.left - left)).sort((a, b) => a - b);
  const [first = 0] = angles;
  return (
    angles.length > 0 && angles.every((angle, index) => (angles[index + 1] ?? first + 2 * Math.PI) - angle <= Math.PI)
  );
}

export const around = ({ left, top }: ScreenPoint, reach: number): ScreenRect => ({
  left: left - reach,
  top: top - reach,
  width: 2 * reach,
  height: 2 * reach,
});
