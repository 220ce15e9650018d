/** One state per gesture. Each works from a snapshot taken on entry, so errors never add up and Escape is exact. */

import { batch } from "@preact/signals";
import { cuboidFromWorld } from "../../geometry/cuboid";
import { around, boundsOf, clamp, overlaps, type ScreenPoint } from "../../geometry/points";
import type { Viewport } from "../../geometry/viewport";
import type { DirectChange } from "../../sync/changes";
import { namesOf } from "../../sync/track";
import type { Person } from "../stores/person";
import type { View } from "../stores/view";
import type { Gesture, Workspace } from "../stores/workspace";
import {
  isWithinReach,
  keyframeChange,
  liftChange,
  MAX_SIZE_M,
  MIN_SIZE_M,
  moveChange,
  resizeChange,
  tracksOf,
} from "./edits";
import type { Handle } from "./handles";

export function pan(view: View, start: ScreenPoint): Gesture {
  const viewport = view.viewport.value;
  return {
    move: (point) => (view.framing.value = viewport.panned(start, point)),
    finish: () => undefined,
    cancel: () => (view.framing.value = viewport.framing),
  };
}

/** Adds everyone whose feet or head the box holds to the selection. */
export function selectInBox(workspace: Workspace, view: View, start: ScreenPoint): Gesture {
  const { editor, marquee } = workspace;
  const viewport = view.viewport.value;
  return {
    move(point) {
      const rect = boundsOf([start, point]);
      marquee.value = rect && { view, rect };
    },
    finish() {
      const rect = marquee.value?.rect;
      const inside = workspace.otherPeople.value.filter(({ cuboid }) =>
        [cuboid, { ...cuboid, z: cuboid.z + cuboid.height }].some((end) => {
          const point = viewport.project(end);
          return rect && point && overlaps(rect, around(point, 0));
        }),
      );
      marquee.value = null;
      editor.selection.value = [...editor.selected.value, ...tracksOf(inside)].map(({ id }) => id);
    },
    cancel: () => (marquee.value = null),
  };
}

interface Snapshot {
  readonly workspace: Workspace;
  readonly person: Person;
  /** Everyone whom a move takes along, the person included. */
  readonly group: readonly Person[];
  readonly viewport: Viewport;
  readonly handle: Handle;
}

const size = (metres: number) => clamp(metres, MIN_SIZE_M, MAX_SIZE_M);

/** For each kind of handle, the change that puts it at a point of the screen, or null if none can. */
const DRAGS: Record<Handle["kind"], { verb: string; change(from: Snapshot, to: ScreenPoint): DirectChange | null }> = {
  move: {
    verb: "Move",
    change({ workspace, person, group, viewport, handle }, to) {
      const lift = workspace.ground.liftOf(person.cuboid) + (handle.world.z - person.cuboid.z);
      const point = viewport.castToGround(to, lift);
      if (!point || !isWithinReach(workspace, point)) return null;
      return moveChange(workspace, group, point.x - handle.world.x, point.y - handle.world.y);
    },
  },
  lift: {
    verb: "Lift",
    change({ workspace, person, viewport, handle }, to) {
      const feet = viewport.project(person.cuboid);
      if (!feet) return null;
      const { screen } = handle;
      const pulled = { left: feet.left + to.left - screen.left, top: feet.top + to.top - screen.top };
      const rise = viewport.projection.heightAbove(
        person.cuboid,
        viewport.imageFromScreen(ontoLine(pulled, feet, screen)),
      );
      return rise === null ? null : liftChange(workspace, [person], rise);
    },
  },
  rotate: {
    verb: "Turn",
    change({ person, viewport }, to) {
      const { x, y, z } = person.cuboid;
      const point = viewport.castToLevel(to, z);
      return point && keyframeChange(person, { yaw: Math.atan2(point.y - y, point.x - x) });
    },
  },
  footprint: {
    verb: "Resize",
    change({ person, viewport }, to) {
      const point = viewport.castToLevel(to, person.cuboid.z);
      if (!point) return null;
      const { forward, left } = cuboidFromWorld(person.cuboid, point);
      return resizeChange(person, { length: size(2 * Math.abs(forward)), width: size(2 * Math.abs(left)) });
    },
  },
  length: {
    verb: "Resize",
    change({ person, viewport }, to) {
      const point = viewport.castToLevel(to, person.cuboid.z);
      return (
        point && resizeChange(person, { length: size(2 * Math.abs(cuboidFromWorld(person.cuboid, point).forward)) })
      );
    },
  },
  height: {
    verb: "Resize",
    change({ person, viewport, handle }, to) {
      // Only the rise counts: sideways, the ray would leave the person's upright.
      const feet = viewport.project(person.cuboid);
      const pixel = viewport.imageFromScreen(feet ? ontoLine(to, feet, handle.screen) : to);
      const height = viewport.projection.heightAbove(person.cuboid, pixel);
      return height === null ? null : resizeChange(person, { height: size(height) });
    },
  },
};

function ontoLine(point: ScreenPoint, a: ScreenPoint, b: ScreenPoint): ScreenPoint {
  const [right, down] = [b.left - a.left, b.top - a.top];
  const along = ((point.left - a.left) * right + (point.top - a.top) * down) / (right ** 2 + down ** 2);
  return { left: a.left + along * right, top: a.top + along * down };
}

/** The handle keeps its offset from the pointer, so nothing jumps when it is grabbed off centre. */
export function dragHandle(
  workspace: Workspace,
  view: View,
  person: Person,
  handle: Handle,
  start: ScreenPoint,
): Gesture {
  const { editor } = workspace;
  const selected = workspace.selectedHere.value;
  const group = selected.includes(person) ? selected : [person];
  const snapshot = { workspace, person, group, viewport: view.viewport.value, handle };
  const base = editor.labels.baseFor(group.map(({ track }) => track.id));
  const drag = DRAGS[handle.kind];
  return {
    move({ left, top }) {
      const to = { left: handle.screen.left + left - start.left, top: handle.screen.top + top - start.top };
      editor.preview.value = drag.change(snapshot, to) ?? editor.preview.value;
    },
    finish() {
      const change = editor.preview.value;
      batch(() => {
        editor.preview.value = null;
        if (change) editor.submit(change, `${drag.verb} ${namesOf(tracksOf(group))}`, base);
      });
    },
    cancel: () => (editor.preview.value = null),
  };
}
