/** Which crops show a person best. */

import type { Camera } from "../../geometry/camera";
import type { Clock } from "../../geometry/clock";
import { cornersOf, isLong, type Cuboid } from "../../geometry/cuboid";
import type { ImagePoint } from "../../geometry/points";
import { sampleAt, type Track } from "../../sync/track";

export interface Thumbnail {
  readonly frame: number;
  readonly camera: number;
  readonly cuboid: Cuboid;
}

/** The cuboid's middle in that camera's picture, and the height of a crop of 1:2 that holds it. Null if out of it. */
export function figureIn(camera: Camera, cuboid: Cuboid): { middle: ImagePoint; height: number } | null {
  const [feet, middle, head] = [0, 0.5, 1].map((share) =>
    camera.project({ ...cuboid, z: cuboid.z + share * cuboid.height }),
  );
  if (!feet || !middle || !head) return null;
  const inside = middle.u >= 0 && middle.u < camera.width && middle.v >= 0 && middle.v < camera.height;
  if (!inside) return null;
  const corners = isLong(cuboid) ? cornersOf(cuboid).flatMap((corner) => camera.project(corner) ?? []) : [];
  const across = (pixels: number) => Math.abs(pixels) * camera.pixelAspect;
  const reaches = corners.map(({ u, v }) => Math.max(4 * across(u - middle.u), 2 * Math.abs(v - middle.v)));
  return { middle, height: Math.max(Math.hypot(across(head.u - feet.u), head.v - feet.v), ...reaches) };
}

/**
 * Up to `count`, spread evenly over the frames that the track is in, so that a change of person stands out. Each is
 * from the `preferred` camera if that shows them, or else from the one that shows them largest, whole and unhidden.
 */
export function thumbnailsOf(
  track: Track,
  clock: Clock,
  cameras: readonly Camera[],
  count: number,
  preferred: number | null,
): Thumbnail[] {
  const frames = track.segments.flatMap((segment) => clock.framesIn(segment));
  const taken = Math.min(count, frames.length);
  return Array.from({ length: taken }).flatMap((_, nth) => {
    const frame = frames[Math.round((nth * (frames.length - 1)) / Math.max(taken - 1, 1))] ?? clock.last;
    const sample = sampleAt(track, frame, clock);
    if (!sample) return [];
    const merits = cameras.map((camera, index) => {
      const figure = figureIn(camera, sample.cuboid);
      if (!figure) return 0;
      if (index === preferred) return Infinity;
      const { u, v } = figure.middle;
      const whole = Math.min(v, camera.height - v, 2 * u, 2 * (camera.width - u)) >= figure.height / 2;
      return figure.height * (whole ? 1 : 0.1) * (sample.occluded.includes(index) ? 0.01 : 1);
    });
    const best = Math.max(...merits);
    return best > 0 ? { frame, camera: merits.indexOf(best), cuboid: sample.cuboid } : [];
  });
}
