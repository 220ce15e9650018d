/** The top layer: the selection with its handles, and what the pointer is about to act on. */

import { computed, type ReadonlySignal } from "@preact/signals";
import { PERSON_SIZE } from "../../geometry/cuboid";
import { around } from "../../geometry/points";
import { along, type Ray } from "../../geometry/triangulation";
import type { Viewport } from "../../geometry/viewport";
import { computedList } from "../../sync/computed-list";
import type { Person } from "../stores/person";
import type { View } from "../stores/view";
import type { Workspace } from "../stores/workspace";
import { tagOf } from "../tools/candidates";
import { handlesOf } from "../tools/handles";
import { firstRayFor, placement } from "../tools/placing";
import type { Intent } from "../tools/pointer";
import { fill, keepPainted, pathOf, rectOf, stroke, type Pen } from "./canvas";
import { colourOf, INK } from "./colours";
import { paintPeople, paintPlumbLine, paintTagged } from "./figures";
import { paintTrails, TRAIL_S } from "./trails";

const TRAIL_ON_MAP_S = 10;
const LONGEST_RAY_M = 100;
const RAY_SAMPLES = 200;

/** Returns the way to stop. */
export function keepOverlayPainted(
  canvas: HTMLCanvasElement,
  workspace: Workspace,
  view: View,
  intent: ReadonlySignal<Intent | null>,
): () => void {
  const { editor } = workspace;
  // Narrowed first, so that a move of the pointer repaints only the views in which something changes.
  const pointedAt = computed(() => (intent.value?.kind === "person" ? intent.value.person.track.id : undefined));
  const faint = computed(() => (intent.value?.kind === "candidate" ? intent.value.faint : undefined));
  const ghost = computed(() => ghostOf(workspace, view, intent.value));
  const marquee = computed(() => (workspace.marquee.value?.view === view ? workspace.marquee.value.rect : null));
  const commented = computedList(() =>
    editor.notes.comments.flatMap(({ place, frame, resolved }) =>
      place && !resolved && frame === editor.frame ? place : [],
    ),
  );
  const isNeeded = () =>
    commented.value.length > 0 ||
    editor.anySelected.value ||
    editor.draftedPeople.value.length > 0 ||
    Boolean(pointedAt.value ?? faint.value ?? ghost.value ?? marquee.value ?? firstRayFor(workspace, view));
  const paint = (pen: Pen, viewport: Viewport) => {
    paintSelection(pen, viewport, workspace, view, pointedAt.value);
    for (const { cuboid } of editor.draftedPeople.value) paintTagged(pen, viewport, cuboid, INK.bad, "yours");
    for (const place of commented.value)
      paintTagged(pen, viewport, { ...workspace.ground.under(place), ...PERSON_SIZE, yaw: 0 }, INK.comment, "comment");
    if (faint.value?.candidate)
      paintTagged(pen, viewport, faint.value.cuboid, INK.handle, tagOf(editor, faint.value.candidate));
    const firstRay = firstRayFor(workspace, view);
    if (firstRay) paintRay(pen, viewport, firstRay);
    if (marquee.value) {
      const box = new Path2D();
      box.rect(...rectOf(marquee.value));
      fill(pen, box, INK.accent, 0.15);
      stroke(pen, box, INK.accent, 1);
    }
    const grabbable = workspace.editable && !workspace.tracing.value && editor.focus.value?.person;
    if (grabbable && !grabbable.track.locked && viewport.wireframe(grabbable.cuboid))
      paintHandles(pen, viewport, grabbable);
    const outline = ghost.value && viewport.wireframe(ghost.value.cuboid);
    if (!outline) return;
    stroke(pen, pathOf(outline.lines), ghost.value.colour, 1, 0.6);
    paintPlumbLine(pen, viewport, ghost.value.cuboid, ghost.value.colour, 0.6);
  };
  return keepPainted(canvas, () => (isNeeded() ? view.viewport.value : null), paint);
}

/** What a click in this view would put down. */
function ghostOf(workspace: Workspace, view: View, intent: Intent | null) {
  const pointer = workspace.pointer.value;
  if (intent?.kind !== "place" || pointer?.view !== view) return null;
  const cuboid = placement(workspace, view, pointer.point, intent.track);
  return typeof cuboid === "string" ? null : { cuboid, colour: colourOf(intent.track ?? { number: null }) };
}

/** Whoever is under the pointer in any view lights up in all. */
function paintSelection(pen: Pen, viewport: Viewport, workspace: Workspace, { camera }: View, pointedAt?: string) {
  const { editor } = workspace;
  const selected = workspace.selectedPeople.value;
  const tracks = editor.selected.value.map(
    (track) => selected.find((person) => person.track.id === track.id)?.track ?? track,
  );
  const reach = camera === null ? TRAIL_ON_MAP_S : TRAIL_S;
  for (const seconds of [-reach, reach]) paintTrails(pen, viewport, editor, tracks, seconds);
  const people = [...selected, ...workspace.otherPeople.value.filter(({ track }) => track.id === pointedAt)];
  paintPeople(pen, viewport, people, {
    lit: true,
    alpha: 1,
    camera,
    captionOf: (person) => workspace.captionOf(person, workspace.hasClasses.value),
  });
}

/** The line on which a point that was clicked in another view must lie. It ends at the ground. */
function paintRay(pen: Pen, viewport: Viewport, ray: Ray): void {
  const toGround = (viewport.projection.ground.level - ray.origin.z) / ray.direction.z;
  const end = along(ray, toGround > 0 ? Math.min(toGround, LONGEST_RAY_M) : LONGEST_RAY_M);
  const path = pathOf([viewport.line([ray.origin, end], RAY_SAMPLES)]);
  stroke(pen, path, INK.shadow, 3, 0.6);
  stroke(pen, path, INK.handle, 1, 1, [5, 4]);
}

function paintHandles(pen: Pen, viewport: Viewport, { cuboid, track }: Person): void {
  for (const { kind, world, screen } of handlesOf(cuboid, viewport)) {
    const shape = new Path2D();
    if (kind === "rotate") stroke(pen, pathOf([viewport.line([cuboid, world])]), colourOf(track), 1.25);
    if (kind === "rotate" || kind === "move")
      shape.arc(screen.left, screen.top, kind === "move" ? 2 : 4, 0, 2 * Math.PI);
    else if (kind === "lift") {
      shape.moveTo(screen.left, screen.top - 5);
      for (const side of [-4.5, 4.5]) shape.lineTo(screen.left + side, screen.top + 3);
      shape.closePath();
    } else shape.rect(...rectOf(around(screen, 2.75)));
    stroke(pen, shape, INK.shadow, 2, 0.8);
    fill(pen, shape, INK.handle);
  }
}
