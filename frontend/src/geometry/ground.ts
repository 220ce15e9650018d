/** What people stand on: a level plane and, for slopes and stairs, a relief. Mirrors calibration/ground.py. */

import { groundDistance, type Edge, type GroundRect, type Spot, type WorldPoint } from "./points";
import { along, type Ray } from "./triangulation";

const NO_MESH = -(2 ** 31);
/** A line that is laid on the ground may leave it by this much, so that a slope is one piece. */
const DRAPE_M = 0.025;
/** What is nearer to the ground than this stands on it. As in calibration/carrying.py. */
export const STANDING_M = 0.05;

/** Level square cells, row by row along y. */
export interface Relief {
  readonly x0: number;
  readonly y0: number;
  readonly cell_m: number;
  readonly columns: number;
  readonly rows: number;
  readonly heights_mm: Int32Array;
}

export class Ground {
  readonly reliefBounds: GroundRect | null = null;
  private readonly lowest: number;
  private readonly highest: number;

  constructor(
    /** The plane's z. It is the ground wherever the relief is not. */
    readonly level = 0,
    readonly relief: Relief | null = null,
  ) {
    this.lowest = this.highest = level;
    if (!relief) return;
    const { x0, y0, cell_m, columns, rows, heights_mm } = relief;
    this.reliefBounds = { x0, y0, x1: x0 + columns * cell_m, y1: y0 + rows * cell_m };
    for (const millimetres of heights_mm) {
      if (millimetres === NO_MESH) continue;
      this.lowest = Math.min(this.lowest, millimetres / 1000);
      this.highest = Math.max(this.highest, millimetres / 1000);
    }
  }

  heightAt({ x, y }: Spot): number {
    const { relief, level } = this;
    if (!relief) return level;
    const column = Math.floor((x - relief.x0) / relief.cell_m);
    const row = Math.floor((y - relief.y0) / relief.cell_m);
    if (column < 0 || column >= relief.columns) return level;
    const millimetres = relief.heights_mm[row * relief.columns + column] ?? NO_MESH;
    return millimetres === NO_MESH ? level : millimetres / 1000;
  }

  under({ x, y }: Spot, lift = 0): WorldPoint {
    return { x, y, z: this.heightAt({ x, y }) + lift };
  }

  /**
   * How far above the ground a point stays when it is moved. On a relief it settles if it is under the ground, barely
   * over it, or at the plane's z, which is left over from before there was a relief.
   */
  liftOf(point: WorldPoint): number {
    const height = this.heightAt(point);
    const settles = height !== this.level && (point.z === this.level || point.z - height < STANDING_M);
    return settles ? 0 : point.z - height;
  }

  moved(point: WorldPoint, to: Spot): WorldPoint {
    return this.relief ? this.under(to, this.liftOf(point)) : { x: to.x, y: to.y, z: point.z };
  }

  /** Where a ray first comes within `lift` of the ground. One that meets a riser ends on the step above it. */
  cast({ origin, direction }: Ray, lift = 0): WorldPoint | null {
    const ray = { origin: { ...origin, z: origin.z - lift }, direction };
    const drop = this.level - ray.origin.z;
    const toPlane = direction.z * drop > 1e-9 ? drop / direction.z : Infinity;
    const onPlane = toPlane < Infinity && this.heightAt(along(ray, toPlane)) === this.level;
    const reach = Math.min(this.march(ray), onPlane ? toPlane : Infinity);
    return reach < Infinity ? this.under(along(ray, reach), lift) : null;
  }

  /** A line of the map as it lies on the ground, in straight pieces. */
  draped([start, end]: readonly [Spot, Spot]): Edge[] {
    const [first, last] = [this.under(start), this.under(end)];
    const length = groundDistance(first, last);
    if (!this.relief || length === 0) return [[first, last]];
    const ray = { origin: first, direction: { x: (end.x - start.x) / length, y: (end.y - start.y) / length, z: 0 } };
    const [from, to] = this.crossing(ray);
    const stops = [];
    for (let at = from; at < Math.min(to, length); at += this.relief.cell_m) stops.push(at);
    if (from <= to && to < length) stops.push(to);
    const pieces: Edge[] = [];
    let [anchor, anchorAt, previous, previousAt] = [first, 0, first, 0];
    // The slopes from the anchor that pass near every point since.
    let [least, most] = [-Infinity, Infinity];
    for (const at of [...stops.filter((stop) => stop > 0), length]) {
      const point = at === length ? last : this.under(along(ray, at));
      const slope = (point.z - anchor.z) / (at - anchorAt);
      if (slope < least || slope > most) {
        pieces.push([anchor, previous]);
        [anchor, anchorAt, least, most] = [previous, previousAt, -Infinity, Infinity];
      }
      least = Math.max(least, (point.z - anchor.z - DRAPE_M) / (at - anchorAt));
      most = Math.min(most, (point.z - anchor.z + DRAPE_M) / (at - anchorAt));
      [previous, previousAt] = [point, at];
    }
    return [...pieces, [anchor, last]];
  }

  /** Between which distances a ray is within a cell of the relief's bounds. */
  private crossing({ origin, direction }: Ray): [number, number] {
    const { relief, reliefBounds: bounds } = this;
    if (!relief || !bounds) return [Infinity, 0];
    const box = { x: [bounds.x0, bounds.x1], y: [bounds.y0, bounds.y1], z: [this.lowest, this.highest] } as const;
    const ends = (["x", "y", "z"] as const).map((axis) =>
      [box[axis][0] - relief.cell_m, box[axis][1] + relief.cell_m].map(
        (side) => (side - origin[axis]) / (direction[axis] || 1e-30),
      ),
    );
    return [Math.max(0, ...ends.map((pair) => Math.min(...pair))), Math.min(...ends.map((pair) => Math.max(...pair)))];
  }

  private march(ray: Ray): number {
    if (!this.relief) return Infinity;
    const [[from, to], step] = [this.crossing(ray), this.relief.cell_m / 2];
    for (let reach = from; from <= to && reach <= to + step; reach += step) {
      const point = along(ray, reach);
      const height = this.heightAt(point);
      if (height < point.z) continue;
      // Back to where it went through the cell's top, unless it came in through the side.
      const back = (height - point.z) / Math.max(-ray.direction.z, 1e-30);
      return back <= step && this.heightAt(along(ray, reach - back)) === height ? reach - back : reach;
    }
    return Infinity;
  }
}

export const FLAT = new Ground();
