import type { Ground } from "./ground";
import type { ImagePoint, Size, WorldPoint } from "./points";

/** A way of looking at the world: a camera or the map. Tools and painters know only this. Failure is null. */
export interface Projection extends Size {
  readonly name: string;
  readonly ground: Ground;
  /** A camera shows nothing past its picture's border; the map goes on. */
  readonly bordered: boolean;
  /** A pixel's width over its height. Only the screen makes up for it: pictures and their coordinates are as stored. */
  readonly pixelAspect: number;
  /** The pixel may lie off the picture. */
  project(point: WorldPoint): ImagePoint | null;
  /** A straight world edge as it appears, sampled; a null breaks the line. */
  projectEdge(start: WorldPoint, end: WorldPoint, samples: number): (ImagePoint | null)[];
  /** Where the pixel's ray meets the level plane at `z`. */
  castToLevel(pixel: ImagePoint, z: number): WorldPoint | null;
  /** Where it comes down to `lift` above the ground. */
  castToGround(pixel: ImagePoint, lift?: number): WorldPoint | null;
  /** How far above `feet` the pixel's ray passes. */
  heightAbove(feet: WorldPoint, pixel: ImagePoint): number | null;
}
