/** What one version of the calibration changes in another. */

import type { AnyCamera, Version } from "../../../api/calibrating";

type Cameras = readonly AnyCamera[];

/** Reading a calibration squares up its rotations, which changes their last digits. */
const rounded = (_: string, value: unknown) => (typeof value === "number" ? Math.round(value * 1e6) : value);
const same = (one: unknown, other: unknown) => JSON.stringify(one, rounded) === JSON.stringify(other, rounded);

const PARTS = {
  geometry: ({ model, K, dist, R, t }: AnyCamera) => ({ model, K, dist, R, t }),
  clock: ({ time_offset, time_drift }: AnyCamera) => ({ time_offset, time_drift }),
  ignored: ({ ignored }: AnyCamera) => ({ ignored }),
};

/** The names of the cameras in which that part differs. */
export const changedIn = (part: keyof typeof PARTS, old: Cameras, cameras: Cameras): string[] =>
  cameras.flatMap((camera, index) => (same(PARTS[part](camera), PARTS[part](old[index] ?? camera)) ? [] : camera.name));

/** The newest cameras, with only what `offered` has changed in `base`. */
export function rebased(offered: Cameras, base: Cameras, newest: Cameras): AnyCamera[] {
  const [moved, retimed] = [changedIn("geometry", base, offered), changedIn("clock", base, offered)];
  return offered.map((camera, index) => ({
    ...newest[index],
    ...{ name: camera.name, width: camera.width, height: camera.height },
    ...PARTS.geometry(moved.includes(camera.name) ? camera : (newest[index] ?? camera)),
    ...PARTS.clock(retimed.includes(camera.name) ? camera : (newest[index] ?? camera)),
  }));
}

/** Such as "C1, the clock of C2 and the region"; blank if nothing differs. */
export function changesBetween(old: Version, next: Version): string {
  const named = (words: string, part: keyof typeof PARTS) => {
    const names = changedIn(part, old.cameras, next.cameras);
    return names.length > 0 && words + names.join(", ");
  };
  const changes = [
    named("", "geometry"),
    named("the clock of ", "clock"),
    old.ground !== next.ground && "the ground",
    !same(old.region_polygon, next.region_polygon) && "the region",
    named("the ignored areas of ", "ignored"),
  ];
  return new Intl.ListFormat("en-GB").format(changes.filter((each) => each !== false));
}
