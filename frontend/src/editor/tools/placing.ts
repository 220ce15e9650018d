/** Placing a cuboid: by one click on the ground, or by a click on one point in each of two views. */

import { batch } from "@preact/signals";
import { v4 as uuid } from "uuid";
import type { Cuboid, Extents } from "../../geometry/cuboid";
import { STANDING_M } from "../../geometry/ground";
import { around, overlaps, type ScreenPoint, type WorldPoint } from "../../geometry/points";
import { triangulate, type Ray } from "../../geometry/triangulation";
import { nameOf, type Track } from "../../sync/track";
import type { View } from "../stores/view";
import type { Workspace } from "../stores/workspace";
import { isWithinReach, STILL_LOADING } from "./edits";

const WIDEST_MISS_M = 0.5;
/** Of the class's height: from a small child to a stilt walker. */
const STATURES = { low: 0.3, high: 1.8 };

/** What to click, to place an object of that class by one click. A track stays as far above the ground as it is. */
export function baseOf(workspace: Workspace, label: string, track?: Track): string {
  const known = track && workspace.editor.nearestCuboid(track);
  const lift = known ? workspace.ground.liftOf(known) : 0;
  const base = workspace.isPerson(label)
    ? "the feet"
    : lift < STANDING_M
      ? "the ground under its middle"
      : "its bottom";
  return lift < STANDING_M ? base : `${base}, ${lift.toFixed(2)} m above the ground`;
}

/** What to click in each of two views. A person has no middle that two views agree on. */
export function aimOf(workspace: Workspace, label: string): string {
  if (workspace.isPerson(label)) return "the top of the head";
  return workspace.placing.value?.by === "air" ? "its middle" : "the middle of its top";
}

const takesTwoViews = ({ placing }: Workspace) => placing.value !== null && placing.value.by !== "feet";

const rayAt = ({ cameras }: Workspace, { camera, viewport }: View, point: ScreenPoint) =>
  camera === null ? null : cameras[camera]?.ray(viewport.value.imageFromScreen(point));

/** The first of two clicks, if it was made in this frame and another view. */
export function firstRayFor({ placing, editor }: Workspace, view: View): Ray | undefined {
  const firstClick = placing.value?.firstClick;
  return firstClick && firstClick.view !== view && firstClick.frame === editor.frame ? firstClick.ray : undefined;
}

/** Where this click's ray meets that of the first; or why they do not meet. */
function pointOfTwoClicks(workspace: Workspace, view: View, point: ScreenPoint, label: string): WorldPoint | string {
  const [first, second] = [firstRayFor(workspace, view), rayAt(workspace, view, point)];
  if (!first || !second) return `Click ${aimOf(workspace, label)} in a camera's view.`;
  const meeting = triangulate(first, second);
  if (!meeting || !isWithinReach(workspace, meeting.point))
    return "The rays of those two clicks do not cross, so nothing was placed. Click on the dashed line, or in a view from another side.";
  if (meeting.miss > WIDEST_MISS_M)
    return `Those two clicks miss each other by ${meeting.miss.toFixed(1)} m, so nothing was placed. Click on the dashed line.`;
  if (meeting.point.z <= workspace.ground.heightAt(meeting.point))
    return "Those two clicks meet under the ground, so nothing was placed.";
  return meeting.point;
}

/** The bottom of a cuboid whose `aimOf` is at that point. It does not sink into the ground. */
function hungFrom(workspace: Workspace, point: WorldPoint, label: string, { height }: Extents): WorldPoint {
  const z = point.z - (workspace.isPerson(label) ? height : height / 2);
  return { ...point, z: Math.max(z, workspace.ground.heightAt(point)) };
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
  if (takesTwoViews(workspace)) {
    const aim = pointOfTwoClicks(workspace, view, point, label);
    if (typeof aim === "string") return aim;
    if (workspace.placing.value?.by === "air") return { ...model, ...hungFrom(workspace, aim, label, model) };
    const below = ground.under(aim, lift);
    const height = aim.z - below.z;
    if (height < STATURES.low * model.height || height > STATURES.high * model.height)
      return `That would make the ${label} ${height.toFixed(1)} m tall, so nothing was placed.`;
    return { ...model, ...below, height: track ? model.height : height };
  }
  const feet = viewport.castToGround(point, lift);
  if (!feet)
    return `That point is above the horizon or beyond the lens's reach, so nothing was placed. Click ${baseOf(workspace, label, track)}.`;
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
  const ray = takesTwoViews(workspace) && !firstRayFor(workspace, view) && rayAt(workspace, view, point);
  if (ray && placing.value) {
    placing.value = { by: placing.value.by, firstClick: { view, frame, ray } };
    return;
  }
  const cuboid = placement(workspace, view, point, track);
  if (typeof cuboid === "string") return editor.say(cuboid);
  batch(() => {
    editor.notice.value = null;
    const goesOn = takesTwoViews(workspace) && workspace.tracing.value;
    placing.value = goesOn && placing.value ? { by: placing.value.by } : null;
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
