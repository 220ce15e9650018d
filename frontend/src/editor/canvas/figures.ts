/** Painting people. A crowd is hundreds of figures a frame, so this is the editor's hot path. */

import { cornersAt, isLong, worldFromCuboid, type Cuboid } from "../../geometry/cuboid";
import { STANDING_M } from "../../geometry/ground";
import { clamp, overlaps, type ScreenRect, type WorldPoint } from "../../geometry/points";
import { sidesOf } from "../../geometry/polygon";
import type { Line, Viewport, Wireframe } from "../../geometry/viewport";
import { numberOf, type Track } from "../../sync/track";
import type { Person } from "../stores/person";
import { pathOf, rectOf, stroke, trace, type Pen } from "./canvas";
import { colourOf, INK } from "./colours";

const LABEL_HEIGHT = 13;
const DIGIT_WIDTH = 7.5;
/** The share of a view that numbers may cover. More would hide the people. */
const LABEL_SHARE = 0.035;
/** Up to this height a figure is drawn in lines of one pixel, which hide less and are many times cheaper to paint. */
const SMALL_PX = 150;
/** Below this height a cuboid's lines would cover the whole person, so they fade. */
const TINY_PX = 30;
/** In a lower view only the selected have numbers. */
const ROOM_FOR_NUMBERS_PX = 130;
const DASH = [6, 2];
const OCCLUDED_ALPHA = 0.35;

/** All that is needed of someone to draw them. */
export type Drawn = Pick<Person, "cuboid" | "state" | "keyed" | "occluded"> & {
  readonly track: Pick<Track, "number">;
};

interface Figure<T extends Drawn = Drawn> {
  readonly person: T;
  readonly wireframe: Wireframe;
}

interface Look<T extends Drawn = never> {
  /** Selected, or under the pointer. */
  readonly lit: boolean;
  readonly alpha: number;
  /** Whose view it is; null for the map. */
  readonly camera: number | null;
  /** In place of each person's own. */
  readonly colour?: string;
  /** What is written after the number. */
  readonly captionOf?: (person: T) => string;
}

export function paintPeople<T extends Drawn>(pen: Pen, viewport: Viewport, people: readonly T[], look: Look<T>): void {
  const figures: Figure<T>[] = [];
  for (const person of people) {
    const wireframe = viewport.wireframe(person.cuboid);
    if (wireframe) figures.push({ person, wireframe });
  }
  // Far to near, which is roughly top to bottom.
  const bottom = ({ wireframe: { bounds } }: Figure) => bounds.top + bounds.height;
  figures.sort((a, b) => bottom(a) - bottom(b));
  for (const figure of figures) paintFigure(pen, viewport, figure, look);
  paintNumbers(pen, viewport, figures.reverse(), look);
  pen.globalAlpha = 1;
}

/** A cuboid that is not a label, such as a draft or a past run's. Its tag is under it, where no number is. */
export function paintTagged(pen: Pen, viewport: Viewport, cuboid: Cuboid, colour: string, tag: string): void {
  const wireframe = viewport.wireframe(cuboid);
  if (!wireframe) return;
  const { lines, bounds } = wireframe;
  const path = pathOf(lines);
  stroke(pen, path, INK.shadow, 3.5, 0.6);
  stroke(pen, path, colour, 1.5);
  pen.textBaseline = "middle";
  const left = bounds.left + bounds.width / 2;
  const top = Math.min(bounds.top + bounds.height + 10, viewport.visibleRect.top + viewport.visibleRect.height - 7);
  const width = pen.measureText(tag).width + 8;
  pen.fillStyle = colour;
  pen.fillRect(left - width / 2, top - 7, width, 14);
  pen.fillStyle = INK.shadow;
  pen.fillText(tag, left, top);
}

/** A view cannot tell high from far, so what is off the ground gets a line down to its footprint there. */
export function paintPlumbLine(pen: Pen, viewport: Viewport, cuboid: Cuboid, colour: string, alpha: number): void {
  const z = viewport.projection.ground.heightAt(cuboid);
  if (!viewport.projection.bordered || cuboid.z - z < STANDING_M) return;
  const below = { ...cuboid, z };
  const edges = [[cuboid, below] as const, ...sidesOf(cornersAt(below, 0))];
  const path = pathOf(edges.map((edge) => viewport.line(edge)));
  stroke(pen, path, INK.shadow, 2.5, 0.5 * alpha);
  stroke(pen, path, colour, 1, alpha);
}

function noseOf(cuboid: Cuboid): WorldPoint[] {
  const [front, side] = [cuboid.length / 2, cuboid.width / 2];
  return [
    worldFromCuboid(cuboid, front, side * 0.7, 0),
    worldFromCuboid(cuboid, front + side * 0.9, 0, 0),
    worldFromCuboid(cuboid, front, -side * 0.7, 0),
  ];
}

/** Proposed is dashed, a keyframe has a filled floor, and an interpolated cuboid is a plain line. */
function paintFigure(pen: Pen, viewport: Viewport, { person, wireframe }: Figure, look: Look): void {
  const { cuboid, keyed, state } = person;
  const alpha = look.alpha * (look.camera !== null && person.occluded.includes(look.camera) ? OCCLUDED_ALPHA : 1);
  const solidKey = keyed && state !== "proposed";
  const onScreen = (points: WorldPoint[]): Line => points.map((point) => viewport.project(point));
  const shade = (points: WorldPoint[], opacity: number) => {
    trace(pen, [onScreen(points)]);
    pen.globalAlpha = opacity * alpha;
    pen.fill();
  };

  const colour = look.colour ?? colourOf(person.track);
  paintPlumbLine(pen, viewport, cuboid, colour, alpha);
  pen.fillStyle = colour;
  if (look.lit) {
    const top = cuboid.z + cuboid.height;
    // The last side is the front.
    for (const [index, [a, b]] of sidesOf(cornersAt(cuboid, 0)).entries())
      shade([a, b, { ...b, z: top }, { ...a, z: top }], index === 3 && isLong(cuboid) ? 0.3 : 0.05);
  }
  if (solidKey) shade(cornersAt(cuboid, 0), isLong(cuboid) ? 0.2 : 0.5);
  shade(noseOf(cuboid), 0.95);

  const bold = look.lit || wireframe.bounds.height > SMALL_PX;
  // Lines that suit a near person would hide a far one.
  const weight = clamp(wireframe.bounds.height / 90, 0.6, 1);
  const width = bold ? weight * (1.25 + (look.lit ? 0.5 : 0) + (solidKey ? 0.35 : 0)) : 1;
  const fading = look.lit || look.camera === null ? 1 : clamp(wireframe.bounds.height / TINY_PX, 0.45, 1);
  // From above the top hides the bottom, and the dashes of one would fill the gaps of the other.
  trace(pen, look.camera === null ? sidesOf(cornersAt(cuboid, 0)).map(onScreen) : wireframe.lines);
  if (state === "proposed") pen.setLineDash(DASH);
  if (bold) {
    // A dark rim keeps the line readable on a bright picture.
    pen.strokeStyle = INK.shadow;
    pen.globalAlpha = 0.5 * alpha;
    pen.lineWidth = width + 1.4 * weight;
    pen.stroke();
  }
  pen.strokeStyle = colour;
  pen.globalAlpha = alpha * fading;
  pen.lineWidth = width;
  pen.stroke();
  if (state === "proposed") pen.setLineDash([]);
}

/** The nearest first, while there is room. A number that is left out shows when the pointer is on its person. */
function paintNumbers<T extends Drawn>(
  pen: Pen,
  viewport: Viewport,
  figures: readonly Figure<T>[],
  look: Look<T>,
): void {
  const { lit } = look;
  const visible = viewport.visibleRect;
  const taken: ScreenRect[] = [];
  let room = visible.height < ROOM_FOR_NUMBERS_PX ? 0 : LABEL_SHARE * visible.width * visible.height;
  pen.textBaseline = "middle";
  for (const { person, wireframe } of figures) {
    const { bounds } = wireframe;
    const [{ number }, caption] = [person.track, look.captionOf?.(person)];
    const text = caption ? `${numberOf(person.track)} ${caption}` : numberOf(person.track);
    const width = Math.round(caption || number === null ? pen.measureText(text).width : text.length * DIGIT_WIDTH) + 4;
    const rect = {
      left: Math.round(
        clamp(bounds.left + (bounds.width - width) / 2, visible.left, visible.left + visible.width - width),
      ),
      top: Math.round(Math.max(bounds.top - LABEL_HEIGHT - (lit ? 5 : 2), visible.top)),
      width,
      height: LABEL_HEIGHT,
    };
    if (taken.some((other) => overlaps(other, rect))) continue;
    room -= width * LABEL_HEIGHT;
    if (!lit && room < 0) return;
    taken.push(rect);
    const colour = look.colour ?? colourOf(person.track);
    pen.globalAlpha = lit ? 1 : 0.7;
    pen.fillStyle = lit ? colour : INK.shadow;
    pen.fillRect(...rectOf(rect));
    pen.globalAlpha = 1;
    pen.fillStyle = lit ? INK.shadow : colour;
    pen.fillText(text, rect.left + width / 2, rect.top + LABEL_HEIGHT / 2 + 0.5);
  }
}
