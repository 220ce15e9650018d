/** What lies under the pointer. */

import { cornersAt, worldFromCuboid, type Cuboid } from "../../geometry/cuboid";
import { minBy } from "../../geometry/numbers";
import { around, middleOf, overlaps, screenDistance, type ScreenPoint, type WorldPoint } from "../../geometry/points";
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
  const nearest = minBy(handlesOf(cuboid, viewport), ({ screen }) => screenDistance(screen, point));
  return nearest && screenDistance(nearest.screen, point) <= REACH_PX ? nearest : undefined;
}

/** Where several overlap, the one whose middle is nearest, so that someone half hidden can still be picked. */
export function personAt<T extends Pick<Person, "cuboid">>(
  people: readonly T[],
  viewport: Viewport,
  point: ScreenPoint,
): T | undefined {
  const under = people.flatMap((person) => {
    const bounds = viewport.wireframe(person.cuboid)?.bounds;
    return bounds && overlaps(bounds, around(point, 3)) ? { person, bounds } : [];
  });
  return minBy(under, ({ bounds }) => screenDistance(point, middleOf(bounds)))?.person;
}
