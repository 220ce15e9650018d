/** Clock offsets: the seconds by which each camera started late. */

import type { Offsets, PreviewView } from "../../../api/imports";

/** Of the cameras that have a recording. */
export const offsetsOf = (views: readonly PreviewView[]): Offsets =>
  Object.fromEntries(views.filter(({ clock }) => clock).map(({ camera }) => [camera.name, camera.time_offset ?? 0]));

/** From the time that each camera's own clock shows at one moment. */
export const offsetsFromMarks = (marks: Offsets): Offsets =>
  Object.fromEntries(Object.entries(marks).map(([name, time]) => [name, -time]));

/** The shortest time from one picture to the next. */
export const periodOf = (views: readonly PreviewView[]) =>
  Math.min(...views.flatMap(({ clock }) => clock?.period_s ?? []));

/**
 * A camera of the largest group whose stored clocks already agree. Labels can only have been right in cameras that
 * agreed, so holding that group keeps them right there. A tie goes to `reference`, whose pictures are the frames.
 */
export function heldCamera(found: Offsets, stored: Offsets, reference: string | null, period: number): string | null {
  const names = Object.keys(found);
  const correction = (name: string) => (found[name] ?? 0) - (stored[name] ?? 0);
  const agreeing = (name: string) =>
    names.filter((each) => Math.abs(correction(each) - correction(name)) < period / 2).length;
  const ranked = names.toSorted(
    (a, b) => agreeing(b) - agreeing(a) || Number(b === reference) - Number(a === reference),
  );
  return ranked[0] ?? null;
}

/**
 * Found offsets are right only relative to each other. The `held` camera keeps its stored offset. Without one, as
 * before an import, time starts with the camera that does.
 */
export function anchored(found: Offsets, stored: Offsets, held: string | null): Offsets {
  const shift = held === null ? -Math.min(...Object.values(found)) : (stored[held] ?? 0) - (found[held] ?? 0);
  const moved = Object.entries(found).map(
    ([name, offset]) => [name, Math.round((offset + shift) * 1e6) / 1e6] as const,
  );
  return Object.fromEntries(moved);
}

/** Those that are not as stored. */
export const changedOffsets = (offsets: Offsets, stored: Offsets): Offsets =>
  Object.fromEntries(Object.entries(offsets).filter(([name, offset]) => Math.abs(offset - (stored[name] ?? 0)) > 1e-6));
