import { signal } from "@preact/signals";
import type { Sequence } from "../../api/types";
import { Camera } from "../../geometry/camera";
import type { Ground } from "../../geometry/ground";
import { groundExtent } from "../../geometry/overhead";
import { rectangle, type Edge, type GroundRect } from "../../geometry/points";
import { outlineOn, sidesOf } from "../../geometry/polygon";

/** The place that a sequence shows: its cameras and its ground. */
export class Site {
  readonly cameras: readonly Camera[];
  readonly ground: Ground;
  /** The labelled region's edge, as it lies on the ground. */
  readonly outline: readonly Edge[];
  /** The part of the ground that is worth showing. */
  readonly extent: GroundRect;
  /** The ground from above, once it has come. */
  readonly groundPicture = signal<ImageBitmap | null>(null);
  readonly groundPictureBounds: GroundRect;

  constructor({ calibration, region, region_polygon, ground, surface }: Sequence) {
    this.cameras = calibration.cameras.map((record) => new Camera(record, surface));
    this.ground = surface;
    this.outline = outlineOn(surface, sidesOf(region_polygon ?? []));
    this.extent = groundExtent(this.cameras, region && rectangle(region));
    this.groundPictureBounds = rectangle(ground);
  }
}
