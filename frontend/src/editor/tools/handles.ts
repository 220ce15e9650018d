/** What lies under the pointer. */

import { cornersAt, isLong, worldFromCuboid, type Cuboid } from "../../geometry/cuboid";
import { minBy } from "../../geometry/numbers";
import {
  around,
  middleOf,
  overlaps,
  screenDistance,
  surrounds,
  type ScreenPoint,
  type WorldPoint,
} from "../../geometry/points";
import type { Viewport, Wireframe } from "../../geometry/viewport";
import type { Person } from "../stores/person";

export interface Handle {
  readonly kind: "move" | "lift" | "footprint" | "length" | "height" | "rotate";
  readonly world: WorldPoint;
  readonly screen: ScreenPoint;
}

const REACH_PX = 7;
const SLACK_PX = 3;
/** A handle closer than this to the feet would be grabbed by mistake. */
const CLEARANCE_PX = 9;
/** How far past the front face the heading's handle may stand, in metres: the first that is clear is used. */
const HEADING_REACHES = [0.5, 1, 2, 4];
/** How far under the feet the handle for z may hang, in pixels: the first that is clear is used. */
const LIFT_DROPS_PX = [20, 34, 48];

const isClear = ({ screen }: Handle, others: readonly Handle[]) =>
  others.every((other) => screenDistance(other.screen, screen) >= CLEARANCE_PX + 3);

/** On the upright through the feet, so the map has none. */
function liftHandles({ x, y, z }: Cuboid, viewport: Viewport): Handle[] {
  const [feet, above] = [viewport.project({ x, y, z }), viewport.project({ x, y, z: z + 0.01 })];
  const rise = feet && above && screenDistance(feet, above);
  if (!rise) return [];
  return LIFT_DROPS_PX.map((drop) => ({
    kind: "lift",
    world: { x, y, z },
    screen: {
      left: feet.left + ((feet.left - above.left) * drop) / rise,
      top: feet.top + ((feet.top - above.top) * drop) / rise,
    },
  }));
}

export function handlesOf(cuboid: Cuboid, viewport: Viewport): Handle[] {
  const feet = viewport.project(cuboid);
  const handle = (kind: Handle["kind"], world: WorldPoint, clearance: number): Handle[] => {
    const screen = viewport.project(world);
    return screen && (!feet || screenDistance(screen, feet) >= clearance) ? [{ kind, world, screen }] : [];
  };
  const headings = HEADING_REACHES.flatMap((reach) =>
    handle("rotate", worldFromCuboid(cuboid, cuboid.length / 2 + reach, 0, 0), 2 * CLEARANCE_PX),
  );
  const ends = isLong(cuboid) ? [0.5, -0.5].map((end) => worldFromCuboid(cuboid, end * cuboid.length, 0, 0)) : [];
  const lengths = ends.flatMap((end) => handle("length", end, CLEARANCE_PX));
  const handles = [
    ...handle("move", worldFromCuboid(cuboid, 0, 0, 0), 0),
    ...handle("height", worldFromCuboid(cuboid, 0, 0, cuboid.height), CLEARANCE_PX),
    ...lengths,
    ...headings.filter((heading) => isClear(heading, lengths)).slice(0, 1),
    ...cornersAt(cuboid, 0).flatMap((corner) => handle("footprint", corner, CLEARANCE_PX)),
  ];
  const lifts = liftHandles(cuboid, viewport).filter((lift) => isClear(lift, handles));
  return [...handles, ...lifts.slice(0, 1)];
}

export function handleAt(cuboid: Cuboid, viewport: Viewport, point: ScreenPoint): Handle | undefined {
  const nearest = minBy(handlesOf(cuboid, viewport), ({ screen }) => screenDistance(screen, point));
  return nearest && screenDistance(nearest.screen, point) <= REACH_PX ? nearest : undefined;
}

function covers({ lines }: Wireframe, { left, top }: ScreenPoint): boolean {
  const outline = lines.flat().filter((point) => point !== null);
  const slack = [-SLACK_PX, SLACK_PX];
  return slack.some((right) => slack.some((down) => surrounds(outline, { left: left + right, top: top + down })));
}

/** Where several overlap, the one whose middle is nearest, so that someone half hidden can still be picked. */
export function personAt<T extends Pick<Person, "cuboid">>(
  people: readonly T[],
  viewport: Viewport,
  point: ScreenPoint,
): T | undefined {
  const under = people.flatMap((person) => {
    const wireframe = viewport.wireframe(person.cuboid);
    if (!wireframe || !overlaps(wireframe.bounds, around(point, SLACK_PX))) return [];
    // Most of the bounds of a slanting bus are empty ground.
    return !isLong(person.cuboid) || covers(wireframe, point) ? { person, bounds: wireframe.bounds } : [];
  });
  return minBy(under, ({ bounds }) => screenDistance(point, middleOf(bounds)))?.person;
}
