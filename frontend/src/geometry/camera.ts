/** A calibrated camera. Mirrors calibration/camera.py and calibration/standing.py. */

import { FLAT, Ground } from "./ground";
import { Lens, type LensModel } from "./lens";
import type { ImagePoint, WorldPoint } from "./points";
import type { Polygon } from "./polygon";
import type { Projection } from "./projection";
import { along, type Ray } from "./triangulation";

const NEAR_PLANE_M = 0.1;
/** The fx and fy of square pixels can differ this much from a calibration's errors. */
const SQUARE_WITHIN = 0.05;

type Vector = readonly [number, number, number];
type Matrix = readonly [Vector, Vector, Vector];

/** One camera of `cameras.json`. One that is not solved lacks its pose, or its lens too. */
export interface CameraRecord {
  name: string;
  width: number;
  height: number;
  model?: LensModel;
  K?: number[][];
  dist?: number[];
  R?: number[][];
  t?: number[];
  ignored?: number[][][];
}

const vector = ([a = 0, b = 0, c = 0]: readonly number[] = []): Vector => [a, b, c];
const matrix = (rows: number[][] = []): Matrix => [vector(rows[0]), vector(rows[1]), vector(rows[2])];

/** A pixel's width over its height: a calibration's fy / fx or, without one, what the recording states. */
export function pixelAspectOf(K: number[][] | undefined, stated = 1): number {
  if (!K) return stated;
  const [[fx], [, fy]] = matrix(K);
  return Math.abs(Math.log(Math.abs(fy / fx))) > SQUARE_WITHIN ? Math.abs(fy / fx) : 1;
}

export class Camera implements Projection {
  readonly name: string;
  readonly width: number;
  readonly height: number;
  readonly bordered = true;
  readonly pixelAspect: number;
  readonly lens: Lens;
  /** Without a pose it is blind: nothing projects into it, and it casts no ray. */
  readonly solved: boolean;
  /** Where the camera stands. */
  readonly centre: WorldPoint;
  /** The unit direction in which it looks. */
  readonly axis: WorldPoint;
  /** The parts of its picture in which boxes do not count. */
  readonly ignored: readonly Polygon[];
  private readonly K: Matrix;
  private readonly R: Matrix;
  private readonly t: Vector;

  constructor(
    record: CameraRecord,
    readonly ground = FLAT,
  ) {
    this.name = record.name;
    this.width = record.width;
    this.height = record.height;
    this.pixelAspect = pixelAspectOf(record.K);
    this.lens = new Lens(record.model ?? "opencv", record.dist ?? []);
    this.solved = record.R !== undefined;
    this.ignored = record.ignored ?? [];
    this.K = matrix(record.K);
    this.R = matrix(record.R);
    this.t = vector(record.t);
    this.centre = this.turnedToWorld([-this.t[0], -this.t[1], -this.t[2]]);
    this.axis = this.turnedToWorld([0, 0, 1]);
  }

  project(point: WorldPoint): ImagePoint | null {
    const inCamera = this.cameraFromWorld(point);
    return this.projectFromCamera(inCamera[0], inCamera[1], inCamera[2]);
  }

  projectEdge(start: WorldPoint, end: WorldPoint, samples: number): (ImagePoint | null)[] {
    const [ax, ay, az] = this.cameraFromWorld(start);
    const [bx, by, bz] = this.cameraFromWorld(end);
    if (Math.max(az, bz) < NEAR_PLANE_M) return [];
    const crossing = (NEAR_PLANE_M - az) / (bz - az);
    const first = az < NEAR_PLANE_M ? crossing : 0;
    const last = bz < NEAR_PLANE_M ? crossing : 1;
    const pixels = [];
    for (let sample = 0; sample < samples; sample++) {
      const share = first + ((last - first) * sample) / (samples - 1);
      pixels.push(this.projectFromCamera(ax + share * (bx - ax), ay + share * (by - ay), az + share * (bz - az)));
    }
    return pixels;
  }

  /** Null for a pixel that the lens cannot have produced. */
  ray({ u, v }: ImagePoint): Ray | null {
    if (!this.solved) return null;
    const [[fx, skew, cx], [, fy, cy]] = this.K;
    const y = (v - cy) / fy;
    const ideal = this.lens.undistort((u - cx - skew * y) / fx, y);
    if (!ideal) return null;
    const norm = Math.hypot(...ideal, 1);
    return { origin: this.centre, direction: this.turnedToWorld([ideal[0] / norm, ideal[1] / norm, 1 / norm]) };
  }

  castToGround(pixel: ImagePoint, lift = 0): WorldPoint | null {
    const ray = this.ray(pixel);
    return ray && this.ground.cast(ray, lift);
  }

  castToLevel(pixel: ImagePoint, z: number): WorldPoint | null {
    const ray = this.ray(pixel);
    return ray && new Ground(z).cast(ray);
  }

  /** Measured at the point of the ray that is horizontally nearest to the feet. */
  heightAbove(feet: WorldPoint, pixel: ImagePoint): number | null {
    const ray = this.ray(pixel);
    if (!ray) return null;
    const { x, y } = ray.direction;
    const reach = ((feet.x - this.centre.x) * x + (feet.y - this.centre.y) * y) / Math.max(x ** 2 + y ** 2, 1e-12);
    return reach > 0 ? along(ray, reach).z - feet.z : null;
  }

  private cameraFromWorld({ x, y, z }: WorldPoint): Vector {
    const { 0: a, 1: b, 2: c } = this.R;
    return [
      a[0] * x + a[1] * y + a[2] * z + this.t[0],
      b[0] * x + b[1] * y + b[2] * z + this.t[1],
      c[0] * x + c[1] * y + c[2] * z + this.t[2],
    ];
  }

  private turnedToWorld([x, y, z]: Vector): WorldPoint {
    const [a, b, c] = this.R;
    return { x: a[0] * x + b[0] * y + c[0] * z, y: a[1] * x + b[1] * y + c[1] * z, z: a[2] * x + b[2] * y + c[2] * z };
  }

  private projectFromCamera(x: number, y: number, z: number): ImagePoint | null {
    const distorted = z > 1e-9 ? this.lens.distort(x / z, y / z) : null;
    if (!distorted) return null;
    const { 0: first, 1: second } = this.K;
    return { u: first[0] * distorted[0] + first[1] * distorted[1] + first[2], v: second[1] * distorted[1] + second[2] };
  }
}
