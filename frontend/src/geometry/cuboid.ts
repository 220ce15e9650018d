/** A person as an upright cuboid. Mirrors calibration/cuboid.py. */

import type { Ground } from "./ground";
import type { Edge, WorldPoint } from "./points";
import { sidesOf } from "./polygon";

export interface Extents {
  /** Along the heading. */
  readonly length: number;
  readonly width: number;
  readonly height: number;
}

/** The position is the centre of the bottom face; yaw is in radians, counter-clockwise from world x. */
export interface Cuboid extends WorldPoint, Extents {
  readonly yaw: number;
}

export const PERSON_SIZE: Extents = { length: 0.5, width: 0.5, height: 1.75 };

/** Whether a person's crop would cut off its sides. Mirrors `is_wide` in annotator/vision/crops.py. */
export const isWide = ({ length, width, height }: Extents) => Math.max(length, width) > 0.6 * height;

/** Counter-clockwise from the front left. */
const UNIT_FOOTPRINT = [
  [0.5, 0.5],
  [-0.5, 0.5],
  [-0.5, -0.5],
  [0.5, -0.5],
] as const;

/** Into (-pi, pi]; an angle already there is returned bit for bit. */
export function wrapAngle(angle: number): number {
  if (angle > -Math.PI && angle <= Math.PI) return angle;
  return angle - 2 * Math.PI * Math.ceil((angle - Math.PI) / (2 * Math.PI));
}

export const radians = (degrees: number) => (degrees * Math.PI) / 180;
export const degrees = (radians: number) => (radians * 180) / Math.PI;

/** Shaped like a vehicle, whose length and front matter. */
export const isLong = ({ length, width }: Extents) => length > 1 && length > 1.5 * width;

/** A turn about z, then the move to the position. */
export function worldFromCuboid(cuboid: Cuboid, forward: number, left: number, up: number): WorldPoint {
  const [cos, sin] = [Math.cos(cuboid.yaw), Math.sin(cuboid.yaw)];
  return { x: cuboid.x + cos * forward - sin * left, y: cuboid.y + sin * forward + cos * left, z: cuboid.z + up };
}

export function cuboidFromWorld(cuboid: Cuboid, point: WorldPoint): { forward: number; left: number } {
  const [cos, sin] = [Math.cos(cuboid.yaw), Math.sin(cuboid.yaw)];
  const [dx, dy] = [point.x - cuboid.x, point.y - cuboid.y];
  return { forward: cos * dx + sin * dy, left: cos * dy - sin * dx };
}

/** The four corners of the level section `up` metres above the feet. */
export function cornersAt(cuboid: Cuboid, up: number): WorldPoint[] {
  return UNIT_FOOTPRINT.map(([forward, left]) =>
    worldFromCuboid(cuboid, forward * cuboid.length, left * cuboid.width, up),
  );
}

const cornersByCuboid = new WeakMap<Cuboid, readonly WorldPoint[]>();

/** The bottom four, then the top four. Every view asks for the same ones. */
export function cornersOf(cuboid: Cuboid): readonly WorldPoint[] {
  const corners = cornersByCuboid.get(cuboid) ?? [...cornersAt(cuboid, 0), ...cornersAt(cuboid, cuboid.height)];
  cornersByCuboid.set(cuboid, corners);
  return corners;
}

export function edgesOf(cuboid: Cuboid): Edge[] {
  const feet = cornersAt(cuboid, 0);
  const uprights = feet.map((corner): Edge => [corner, { ...corner, z: corner.z + cuboid.height }]);
  return [...sidesOf(feet), ...sidesOf(cornersAt(cuboid, cuboid.height)), ...uprights];
}

/** Yaw turns the short way. What is interpolated of z is the height above the ground, so feet follow stairs. */
export function interpolate(a: Cuboid, b: Cuboid, share: number, ground?: Ground): Cuboid {
  const blend = (key: keyof Cuboid) => a[key] + share * (b[key] - a[key]);
  const [x, y] = [blend("x"), blend("y")];
  let z = blend("z");
  if (ground?.relief) {
    const [start, end] = [ground.heightAt(a), ground.heightAt(b)];
    z += ground.heightAt({ x, y }) - (start + share * (end - start));
  }
  return {
    x,
    y,
    z,
    length: blend("length"),
    width: blend("width"),
    height: blend("height"),
    yaw: wrapAngle(a.yaw + share * wrapAngle(b.yaw - a.yaw)),
  };
}
