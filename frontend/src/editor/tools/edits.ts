/** The changes that gestures, keys and typed values have in common. */

import type { SingleChange } from "../../api/types";
import { within } from "../../geometry/clock";
import { wrapAngle, type Cuboid, type Extents } from "../../geometry/cuboid";
import { clamp, groundDistance, type WorldPoint } from "../../geometry/points";
import { together, type DirectChange } from "../../sync/changes";
import { cuboidAt, keyframesIn, nameOf, namesOf, type Track } from "../../sync/track";
import type { Editor } from "../stores/editor";
import type { Person } from "../stores/person";
import type { Workspace } from "../stores/workspace";

export const MIN_SIZE_M = 0.05;
export const MAX_SIZE_M = 50;
/** Just below the horizon one pixel is kilometres of ground, where a person would be too small to find again. */
const FARTHEST_M = 300;

export const STILL_LOADING = "This track is still loading. Try again in a moment.";

export const tracksOf = (people: readonly Person[]) => people.map(({ track }) => track);

/** A change holds only these, so that applying it again leaves a colleague's change of the others. */
const differing = (cuboid: Cuboid, fields: Partial<Cuboid>): Partial<Cuboid> =>
  Object.fromEntries(Object.entries(fields).filter(([name, value]) => value !== cuboid[name as keyof Cuboid]));

const keyframeOf = (track: Track, frame: number, cuboid: Partial<Cuboid>) =>
  ({ kind: "set_keyframe", identity: track.id, frame, cuboid, existing: true }) as const;

export function keyframeChange(
  { track, cuboid, frame }: Pick<Person, "track" | "cuboid" | "frame">,
  fields: Partial<Cuboid>,
) {
  const wrapped = fields.yaw === undefined ? fields : { ...fields, yaw: wrapAngle(fields.yaw) };
  return keyframeOf(track, frame, differing(cuboid, wrapped));
}

/** The track's size, unless this frame has its own. */
export function resizeChange(person: Person, fields: Partial<Extents>): SingleChange {
  if (person.ownSize) return keyframeChange(person, fields);
  return { kind: "resize", identity: person.track.id, ...fields };
}

/** In their frame or, if that lies in the marked stretch, in all of it. */
function shiftChange(
  { editor, stretch }: Workspace,
  people: readonly Person[],
  shifted: (cuboid: Cuboid) => Partial<WorldPoint>,
): DirectChange {
  const range = stretch.value;
  return together(
    people.flatMap((person) => {
      const frames = new Set([person.frame]);
      if (range && within(range, person.frame)) {
        const keyed = keyframesIn(person.track, range).map(({ frame }) => frame);
        for (const frame of [range.first, range.last, ...keyed]) frames.add(frame);
      }
      return [...frames].flatMap((frame) => {
        const cuboid = cuboidAt(person.track, frame, editor.clock);
        return cuboid ? keyframeOf(person.track, frame, shifted(cuboid)) : [];
      });
    }),
  );
}

/** Each cuboid stays as far above the ground as it is. */
export function moveChange(workspace: Workspace, people: readonly Person[], dx: number, dy: number): DirectChange {
  const { ground } = workspace;
  return shiftChange(workspace, people, (cuboid) => {
    const { x, y, z } = ground.moved(cuboid, { x: cuboid.x + dx, y: cuboid.y + dy });
    return ground.relief ? { x, y, z } : { x, y };
  });
}

/** No cuboid ends under the ground, so `-Infinity` puts each on it. */
export function liftChange(workspace: Workspace, people: readonly Person[], dz: number): DirectChange {
  return shiftChange(workspace, people, (cuboid) => {
    const floor = workspace.ground.heightAt(cuboid);
    return { z: clamp(cuboid.z + dz, floor, floor + FARTHEST_M) };
  });
}

export function isWithinReach({ extent: { x0, y0, x1, y1 } }: Workspace, point: WorldPoint): boolean {
  const middle = { x: (x0 + x1) / 2, y: (y0 + y1) / 2 };
  return groundDistance(point, middle) < FARTHEST_M + Math.hypot(x1 - x0, y1 - y0) / 2;
}

/** Moves people `metres` over the ground, the way that looks like `right` and `down` in the active view. */
export function nudge(workspace: Workspace, people: readonly Person[], right: number, down: number, metres: number) {
  const cuboid = people[0]?.cuboid;
  if (!cuboid) return;
  for (const { projection } of [workspace.activeView, workspace.map]) {
    const feet = projection.project(cuboid);
    const towards = feet && projection.castToLevel({ u: feet.u + right / 10, v: feet.v + down / 10 }, cuboid.z);
    if (!towards) continue;
    const share = metres / groundDistance(towards, cuboid);
    const change = moveChange(workspace, people, share * (towards.x - cuboid.x), share * (towards.y - cuboid.y));
    workspace.editor.submit(change, `Nudge ${namesOf(tracksOf(people))}`);
    return;
  }
}

/** Gives the track that number, or offers a merge with whoever has it. */
export function renumber(workspace: Workspace, track: Track, number: number): void {
  const { editor } = workspace;
  if (number === track.number) return;
  if (!Number.isInteger(number) || number < 0 || number > 999_999_999)
    return editor.say("A track's number is a whole number, from 0 to 999,999,999.");
  const holder = [...editor.labels.tracks.value.values()].find((each) => each.number === number);
  if (!holder) {
    editor.enter({ kind: "renumber", identity: track.id, number }, `Renumber ${nameOf(track)} to ${number}`);
    return;
  }
  editor.selection.value = [holder.id, track.id];
  workspace.dialog.value = "merge";
}

export const sayStillLoading = (editor: Editor) =>
  editor.say(`Frame ${editor.playhead.wanted.value} is still loading, so nothing changed.`);
