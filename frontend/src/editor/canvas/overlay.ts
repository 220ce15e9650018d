/** The top layer: the selection with its handles, and what the pointer is about to act on. */

import type { Cuboid } from "../../geometry/cuboid";
import { around } from "../../geometry/points";
import { along, type Ray } from "../../geometry/triangulation";
import type { Viewport } from "../../geometry/viewport";
import type { Track } from "../../sync/track";
import type { Person } from "../stores/person";
import type { View } from "../stores/view";
import type { Workspace } from "../stores/workspace";
import { handlesOf } from "../tools/handles";
import { firstRayFor, placement } from "../tools/placing";
import type { Intent } from "../tools/pointer";
import { fill, pathOf, rectOf, stroke, type Pen } from "./canvas";
import { colourOf, INK } from "./colours";
import { paintPeople, paintTagged } from "./figures";
import { paintTrails, TRAIL_S, trailsOf } from "./trails";

const TRAIL_ON_MAP_S = 10;
const LONGEST_RAY_M = 100;
const RAY_SAMPLES = 200;

export interface Hover {
  /** Who is under the pointer in any view: they light up in all. */
  readonly identity: string | undefined;
  /** What a click in this view would put down. */
  readonly ghost: { cuboid: Cuboid; track: Track | undefined } | null;
}

export function ghostOf(workspace: Workspace, view: View, intent: Intent | null): Hover["ghost"] {
  const pointer = workspace.pointer.value;
  if (intent?.kind !== "place" || pointer?.view !== view) return null;
  const cuboid = placement(workspace, view, pointer.point, intent.track);
  return typeof cuboid === "string" ? null : { cuboid, track: intent.track };
}

export function describeOverlay(workspace: Workspace, view: View, { identity, ghost }: Hover) {
  const { editor } = workspace;
  const selected = workspace.selectedPeople.value;
  const tracks = editor.selected.value.map(
    (track) => selected.find((person) => person.track.id === track.id)?.track ?? track,
  );
  const reach = view.isCamera ? TRAIL_S : TRAIL_ON_MAP_S;
  const scene = {
    viewport: view.viewport.value,
    camera: view.camera,
    hasClasses: workspace.hasClasses.value,
    ghost,
    firstRay: firstRayFor(workspace, view),
    marquee: workspace.marquee.value?.view === view ? workspace.marquee.value.rect : null,
    drafted: editor.draftedPeople.value,
    people: [...selected, ...workspace.otherPeople.value.filter(({ track }) => track.id === identity)],
    trails: [...trailsOf(editor, tracks, -reach), ...trailsOf(editor, tracks, reach)],
    grabbable: workspace.editable && !workspace.tracing.value ? editor.focus.value?.person : undefined,
  };
  const { people, trails, drafted, firstRay, marquee } = scene;
  return { ...scene, empty: people.length + trails.length + drafted.length === 0 && !ghost && !firstRay && !marquee };
}

export function paintOverlay(pen: Pen, scene: ReturnType<typeof describeOverlay>): void {
  const { viewport, ghost, grabbable } = scene;
  paintTrails(pen, viewport, scene.trails);
  paintPeople(pen, viewport, scene.people, {
    lit: true,
    alpha: 1,
    camera: scene.camera,
    showsClass: () => scene.hasClasses,
  });
  for (const { cuboid } of scene.drafted) paintTagged(pen, viewport, cuboid, INK.bad, "yours");
  if (scene.firstRay) paintRay(pen, viewport, scene.firstRay);
  if (scene.marquee) {
    const box = new Path2D();
    box.rect(...rectOf(scene.marquee));
    fill(pen, box, INK.accent, 0.15);
    stroke(pen, box, INK.accent, 1);
  }
  if (grabbable && !grabbable.track.locked && viewport.wireframe(grabbable.cuboid))
    paintHandles(pen, viewport, grabbable);
  const outline = ghost && viewport.wireframe(ghost.cuboid);
  if (outline) stroke(pen, pathOf(outline.lines), colourOf(ghost.track ?? { number: null }), 1, 0.6);
}

/** The line on which a head that was clicked in another view must lie. It ends at the ground. */
function paintRay(pen: Pen, viewport: Viewport, ray: Ray): void {
  const toGround = -ray.origin.z / ray.direction.z;
  const end = along(ray, toGround > 0 ? Math.min(toGround, LONGEST_RAY_M) : LONGEST_RAY_M);
  const path = pathOf([viewport.line([ray.origin, end], RAY_SAMPLES)]);
  stroke(pen, path, INK.shadow, 3, 0.6);
  pen.setLineDash([5, 4]);
  stroke(pen, path, INK.handle, 1);
  pen.setLineDash([]);
}

function paintHandles(pen: Pen, viewport: Viewport, { cuboid, track }: Person): void {
  for (const { kind, world, screen } of handlesOf(cuboid, viewport)) {
    const shape = new Path2D();
    if (kind === "rotate") stroke(pen, pathOf([viewport.line([cuboid, world])]), colourOf(track), 1.25);
    if (kind === "rotate" || kind === "move")
      shape.arc(screen.left, screen.top, kind === "move" ? 2 : 4, 0, 2 * Math.PI);
    else shape.rect(...rectOf(around(screen, 2.75)));
    stroke(pen, shape, INK.shadow, 2, 0.8);
    fill(pen, shape, INK.handle);
  }
}
