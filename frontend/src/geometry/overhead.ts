import type { Camera } from "./camera";
import { FLAT } from "./ground";
import { groundBounds, groundDistance, type GroundRect, type ImagePoint, type WorldPoint } from "./points";
import type { Projection } from "./projection";

const PIXELS_PER_METRE = 50;
const MARGIN_M = 1.5;
/** A nearly level camera's axis meets the ground far beyond anyone it can show. */
const FARTHEST_AIM_M = 20;

/** The ground worth showing: the cameras, and the labelled region or else what the cameras aim at. */
export function groundExtent(cameras: readonly Camera[], region: GroundRect | null): GroundRect {
  const points = cameras
    .filter(({ solved }) => solved)
    .flatMap((camera) => (region ? [camera.centre] : [camera.centre, ...surroundings(camera)]));
  if (region) points.push({ x: region.x0, y: region.y0, z: 0 }, { x: region.x1, y: region.y1, z: 0 });
  return groundBounds(points, MARGIN_M);
}

function surroundings(camera: Camera): WorldPoint[] {
  const { centre, axis, width, height } = camera;
  const seen = [0, 0.5, 1].flatMap((across) => camera.castToGround({ u: across * width, v: 0.6 * height }) ?? []);
  const near = seen.filter((point) => groundDistance(point, centre) < FARTHEST_AIM_M);
  if (near.length > 0) return near;
  return [{ x: centre.x + axis.x * FARTHEST_AIM_M, y: centre.y + axis.y * FARTHEST_AIM_M, z: 0 }];
}

/** The bird's-eye map, as a picture taken from straight above. */
export class Overhead implements Projection {
  readonly name = "Map";
  readonly bordered = false;
  readonly pixelAspect = 1;
  readonly width: number;
  readonly height: number;

  constructor(
    private readonly extent: GroundRect,
    /** By a quarter, so that y runs to the right. */
    private readonly turned: boolean,
    readonly ground = FLAT,
  ) {
    const [alongX, alongY] = [extent.x1 - extent.x0, extent.y1 - extent.y0];
    this.width = (this.turned ? alongY : alongX) * PIXELS_PER_METRE;
    this.height = (this.turned ? alongX : alongY) * PIXELS_PER_METRE;
  }

  project({ x, y }: WorldPoint): ImagePoint {
    const { x0, y0, y1 } = this.extent;
    const [right, down] = this.turned ? [y - y0, x - x0] : [x - x0, y1 - y];
    return { u: right * PIXELS_PER_METRE, v: down * PIXELS_PER_METRE };
  }

  projectEdge(start: WorldPoint, end: WorldPoint): ImagePoint[] {
    return [this.project(start), this.project(end)];
  }

  castToGround(pixel: ImagePoint, lift = 0): WorldPoint {
    return this.ground.under(this.castToLevel(pixel, 0), lift);
  }

  castToLevel({ u, v }: ImagePoint, z: number): WorldPoint {
    const { x0, y0, y1 } = this.extent;
    const [right, down] = [u / PIXELS_PER_METRE, v / PIXELS_PER_METRE];
    return this.turned ? { x: x0 + down, y: y0 + right, z } : { x: x0 + right, y: y1 - down, z };
  }

  heightAbove(): null {
    return null;
  }
}
