/** What lies under the pointer. */

import { cornersAt, worldFromCuboid, type Cuboid } from "../../geometry/cuboid";
import { around, overlaps, screenDistance, type ScreenPoint, type WorldPoint } from "../../geometry/points";
import type { Viewport } from "../../geometry/viewport";
import type { Person } from "../stores/person";

export interface Handle {
  readonly kind: "move" | "footprint" | "height" | "rotate";
  readonly world: WorldPoint;
  readonly screen: ScreenPoint;
}

const REACH_PX = 7;
/** A handle closer than this to the feet would be grabbed by mistake. */
const CLEARANCE_PX = 9;
/** How far past the front face the heading's handle may stand, in metres: the first that is clear is used. */
const HEADING_REACHES = [0.5, 1, 2, 4];

export function handlesOf(cuboid: Cuboid, viewport: Viewport): Handle[] {
  const feet = viewport.project(cuboid);
  const handle = (kind: Handle["kind"], world: WorldPoint, clearance: number): Handle[] => {
    const screen = viewport.project(world);
    return screen && (!feet || screenDistance(screen, feet) >= clearance) ? [{ kind, world, screen }] : [];
  };
  const headings = HEADING_REACHES.flatMap((reach) =>
    handle("rotate", worldFromCuboid(cuboid, cuboid.length / 2 + reach, 0, 0), 2 * CLEARANCE_PX),
  );
  return [
    ...handle("move", worldFromCuboid(cuboid, 0, 0, 0), 0),
    ...handle("height", worldFromCuboid(cuboid, 0, 0, cuboid.height), CLEARANCE_PX),
    ...headings.slice(0, 1),
    ...cornersAt(cuboid, 0).flatMap((corner) => handle("footprint", corner, CLEARANCE_PX)),
  ];
}

export function handleAt(cuboid: Cuboid, viewport: Viewport, point: ScreenPoint): Handle | undefined {
  const distance = (handle: Handle) => screenDistance(handle.screen, point);
  return handlesOf(cuboid, viewport)
    .filter((handle) => distance(handle) <= REACH_PX)
    .sort((a, b) => distance(a) - distance(b))[0];
}

/** Where several overlap, the one whose middle is nearest, so that someone half hidden can still be picked. */
export function personAt(people: readonly Person[], viewport: Viewport, point: ScreenPoint): Person | undefined {
  let best: { person: Person; distance: number } | undefined;
  for (const person of people) {
    const bounds = viewport.wireframe(person.cuboid)?.bounds;
    if (!bounds || !overlaps(bounds, around(point, 3))) continue;
    const distance = screenDistance(point, {
      left: bounds.left + bounds.width / 2,
      top: bounds.top + bounds.height / 2,
    });
    if (!best || distance < best.distance) best = { person, distance };
  }
  return best?.person;
}
