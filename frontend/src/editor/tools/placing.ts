/** Putting a person down: by one click on the feet, or by a click on the head in two views. */

import { batch } from "@preact/signals";
import { v4 as uuid } from "uuid";
import type { Cuboid } from "../../geometry/cuboid";
import { around, overlaps, type ScreenPoint } from "../../geometry/points";
import { triangulate, type Ray } from "../../geometry/triangulation";
import { nameOf, type Track } from "../../sync/track";
import type { View } from "../stores/view";
import type { Workspace } from "../stores/workspace";
import { isWithinReach, STILL_LOADING } from "./edits";

const WIDEST_MISS_M = 0.5;
/** Of the class's height: from a small child to a stilt walker. */
const STATURES = { low: 0.3, high: 1.8 };

/** What to click, to place an object of that class on the ground. */
export const baseOf = (workspace: Workspace, label: string) =>
  workspace.isPerson(label) ? "the feet" : "the ground under its middle";

const rayAt = ({ cameras }: Workspace, { camera, viewport }: View, point: ScreenPoint) =>
  camera === null ? null : cameras[camera]?.ray(viewport.value.imageFromScreen(point));

/** The first click on a head, if it was made in this frame and another view. */
export function firstRayFor({ placing, editor }: Workspace, view: View): Ray | undefined {
  const firstClick = placing.value?.by === "head" ? placing.value.firstClick : undefined;
  return firstClick && firstClick.view !== view && firstClick.frame === editor.frame ? firstClick.ray : undefined;
}

/** The cuboid that a click would put down, for `track` or for a new person; or why it would put down none. */
export function placement(workspace: Workspace, view: View, point: ScreenPoint, track?: Track): Cuboid | string {
  const viewport = view.viewport.value;
  const { ground } = workspace;
  const label = track?.label ?? workspace.newClass.value.name;
  const known = track && workspace.editor.nearestCuboid(track);
  const model = track ? known : { ...workspace.newClass.value.size, yaw: 0 };
  const lift = known ? ground.liftOf(known) : 0;
  if (!model) return STILL_LOADING;
  if (!overlaps(viewport.visibleRect, around(point, 0.5))) return "That is outside the picture, so nothing was placed.";
  if (view.camera !== null && workspace.cameras[view.camera]?.solved === false)
    return "This camera is not calibrated, so nothing was placed. Click in another view.";
  if (workspace.placing.value?.by === "head") {
    const [first, second] = [firstRayFor(workspace, view), rayAt(workspace, view, point)];
    if (!first || !second) return "Click the top of the head in a camera's view.";
    const head = triangulate(first, second);
    const below = head && ground.under(head.point, lift);
    if (!head || !below || head.miss > WIDEST_MISS_M || head.point.z <= below.z)
      return "Those two clicks are not on one head. It lies on the dashed line.";
    const height = head.point.z - below.z;
    if (height < STATURES.low * model.height || height > STATURES.high * model.height)
      return `That would make the ${label} ${height.toFixed(1)} m tall, so nothing was placed.`;
    return { ...model, ...below, height: track ? model.height : height };
  }
  const feet = viewport.castToGround(point, lift);
  if (!feet)
    return `That point is above the horizon or beyond the lens's reach, so nothing was placed. Click ${baseOf(workspace, label)}.`;
  if (!isWithinReach(workspace, feet)) return "That point is too near the horizon, so nothing was placed.";
  return { ...model, ...feet };
}

export function place(
  workspace: Workspace,
  view: View,
  point: ScreenPoint,
  { track, leavesGap }: { track?: Track; leavesGap?: boolean },
): void {
  const { editor, placing } = workspace;
  const { frame } = editor;
  const ray = placing.value?.by === "head" && !firstRayFor(workspace, view) && rayAt(workspace, view, point);
  if (ray) {
    placing.value = { by: "head", firstClick: { view, frame, ray } };
    return;
  }
  const cuboid = placement(workspace, view, point, track);
  if (typeof cuboid === "string") return editor.say(cuboid);
  batch(() => {
    placing.value = null;
    if (track) {
      const { x, y, z } = cuboid;
      const change = {
        kind: "set_keyframe",
        identity: track.id,
        frame,
        cuboid: { x, y, z },
        extend: !leavesGap,
      } as const;
      if (!editor.submit(change, `Carry ${nameOf(track)}`)) return;
    } else {
      const [identity, label] = [uuid(), workspace.newClass.value.name];
      editor.submit({ kind: "create", identity, frame, cuboid, label }, `Place a new ${label}`);
      editor.select(identity);
    }
    if (workspace.tracing.value) editor.playhead.step(workspace.longStep.value);
  });
}
