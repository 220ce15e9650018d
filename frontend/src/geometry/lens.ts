/** Lens models: where a ray lands on the plane z = 1, and the way back. Mirrors calibration/lens.py. */

import { interp } from "./numbers";

export type PlanePoint = readonly [x: number, y: number];

/** A model's formula, with no regard for its domain. */
type Warp = (x: number, y: number) => PlanePoint;
type Radii = [distorted: number, ideal: number];

const SCAN_STEPS = 4096;
const SCAN_DIRECTIONS = 16;
const NEWTON_STEPS = 20;
const TOLERANCE = 1e-10;

function opencv(coefficients: readonly number[]): Warp {
  const [k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0, k4 = 0, k5 = 0, k6 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0] = coefficients;
  return (x, y) => {
    const r2 = x * x + y * y;
    const radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
    return [
      x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + r2 * (s1 + r2 * s2),
      y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y) + r2 * (s3 + r2 * s4),
    ];
  };
}

function fisheye([k1 = 0, k2 = 0, k3 = 0, k4 = 0]: readonly number[]): Warp {
  return (x, y) => {
    const radius = Math.max(Math.hypot(x, y), 1e-12);
    const theta = Math.atan(radius);
    const t2 = theta * theta;
    const scale = (theta * (1 + t2 * (k1 + t2 * (k2 + t2 * (k3 + t2 * k4))))) / radius;
    return [x * scale, y * scale];
  };
}

const MODELS = { opencv, fisheye };
export type LensModel = keyof typeof MODELS;

/** Mean distorted radii and their ideal radii, for as long as these grow in every direction. */
function scanProfile(warp: Warp): Radii[] {
  const directions = Array.from({ length: SCAN_DIRECTIONS }, (_, index) => {
    const angle = (index * 2 * Math.PI) / SCAN_DIRECTIONS;
    return { cos: Math.cos(angle), sin: Math.sin(angle), outward: 0 };
  });
  const profile: Radii[] = [[0, 0]];
  for (let step = 1; step < SCAN_STEPS; step++) {
    const ideal = Math.tan(step * (Math.PI / 2 / SCAN_STEPS));
    let sum = 0;
    for (const direction of directions) {
      const [x, y] = warp(direction.cos * ideal, direction.sin * ideal);
      const outward = x * direction.cos + y * direction.sin;
      if (!(outward > direction.outward)) return profile;
      direction.outward = outward;
      sum += outward;
    }
    profile.push([sum / SCAN_DIRECTIONS, ideal]);
  }
  return profile;
}

export class Lens {
  /** Past this ideal radius the polynomial folds far points back into the picture. */
  readonly foldRadius: number;
  private readonly warp: Warp;
  private readonly profile: Radii[];

  constructor(model: LensModel, coefficients: readonly number[]) {
    this.warp = MODELS[model](coefficients);
    this.profile = scanProfile(this.warp);
    this.foldRadius = this.profile.at(-1)?.[1] ?? 0;
  }

  distort(x: number, y: number): PlanePoint | null {
    return x * x + y * y <= this.foldRadius ** 2 ? this.warp(x, y) : null;
  }

  /** Newton's method, started from the radial profile so that it stays on the near side of the fold. */
  undistort(u: number, v: number): PlanePoint | null {
    const radius = Math.max(Math.hypot(u, v), 1e-12);
    const scale = interp(this.profile, radius) / radius;
    const step = 1e-7;
    let [x, y] = [u * scale, v * scale];
    for (let round = 0; round < NEWTON_STEPS; round++) {
      const [fx, fy] = this.warp(x, y);
      if (!(Math.hypot(fx - u, fy - v) > TOLERANCE)) break;
      const [ax, ay] = this.warp(x + step, y);
      const [bx, by] = this.warp(x, y + step);
      const [a, b, c, d] = [(ax - fx) / step, (bx - fx) / step, (ay - fy) / step, (by - fy) / step];
      const determinant = a * d - b * c;
      x -= (d * (fx - u) - b * (fy - v)) / determinant;
      y -= (a * (fy - v) - c * (fx - u)) / determinant;
    }
    const again = this.distort(x, y);
    return again && Math.hypot(again[0] - u, again[1] - v) < 100 * TOLERANCE ? [x, y] : null;
  }
}
