import { signal } from "@preact/signals";
import type { Sequence } from "../api/types";
import { Camera } from "../geometry/camera";
import { groundExtent } from "../geometry/overhead";
import type { GroundRect } from "../geometry/points";

const rectOf = ([x0 = 0, y0 = 0, x1 = 0, y1 = 0]: readonly number[]): GroundRect => ({ x0, y0, x1, y1 });

/** The place that a sequence shows: its cameras and its ground. */
export class Site {
  readonly cameras: readonly Camera[];
  readonly region: GroundRect | null;
  readonly ground: GroundRect;
  /** The ground from above, once it has come. */
  readonly groundPicture = signal<ImageBitmap | null>(null);
  readonly groundPictureBounds: GroundRect;

  constructor({ calibration, region, ground }: Sequence) {
    this.cameras = calibration.cameras.map((record) => new Camera(record));
    this.region = region && rectOf(region);
    this.ground = groundExtent(this.cameras, this.region);
    this.groundPictureBounds = rectOf(ground);
  }
}
