/** Clock offsets: the seconds by which each camera started late. */

import type { Offsets, PreviewView } from "../../api/imports";

/** Of the cameras that have a recording. */
export const offsetsOf = (views: readonly PreviewView[]): Offsets =>
  Object.fromEntries(views.filter(({ clock }) => clock).map(({ camera }) => [camera.name, camera.time_offset ?? 0]));

/** From the time that each camera's own clock shows at one moment. */
export const offsetsFromMarks = (marks: Offsets): Offsets =>
  Object.fromEntries(Object.entries(marks).map(([name, time]) => [name, -time]));

/**
 * Found offsets are right only relative to each other. A stored sequence's frames and labels are its `reference`
 * camera's pictures, so that camera stays put. Before an import, time starts with the camera that does.
 */
export function anchored(found: Offsets, current: Offsets, reference: string | null): Offsets {
  const fixed = reference === null || reference in found ? reference : Object.keys(found)[0];
  const shift = fixed ? (current[fixed] ?? 0) - (found[fixed] ?? 0) : -Math.min(...Object.values(found));
  const moved = Object.entries(found).map(
    ([name, offset]) => [name, Math.round((offset + shift) * 1e6) / 1e6] as const,
  );
  return { ...current, ...Object.fromEntries(moved) };
}
