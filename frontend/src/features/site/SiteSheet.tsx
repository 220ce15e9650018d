/** A view or the map, with the ground's grid, the region and the view's ignored areas. */

import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { clamp, type Edge } from "../../geometry/points";
import { crossesItself, outlineOn, sidesOf, spotOf, type Corner } from "../../geometry/polygon";
import type { Projection } from "../../geometry/projection";
import { Sheet, type Handle } from "../calibration/Sheet";
import { pathOf } from "../imports/overlay";
import type { Drawing, Shape } from "./stores/drawing";

/** Nearer the horizon, a pixel is too much ground to put a corner on. */
const FARTHEST_M = 300;

interface Props {
  projection: Projection;
  /** Null for the map. */
  camera: string | null;
  drawing: Drawing;
  grid: { plane: readonly Edge[]; relief: readonly Edge[] } | null;
  caption: ComponentChildren;
  onRefused: (why: string) => void;
  children: ComponentChildren;
}

export function SiteSheet({ projection, camera, drawing, grid, caption, onRefused, children }: Props) {
  const { name, width, height, pixelAspect, ground } = projection;
  const [plane, relief] = useMemo(
    () => [grid?.plane ?? [], grid?.relief ?? []].map((edges) => pathOf(projection, edges)),
    [projection, grid],
  );
  const open = drawing.open.value;
  const shapes = [...drawing.shapes.value, ...(open?.shape ? [open.shape] : [])].filter(
    (shape) => shape.camera === null || shape.camera === camera,
  );

  const onGround = ([u = 0, v = 0]: Corner): Corner | null => {
    const [point, near] = [v, height].map((down) => projection.castToGround({ u, v: down }));
    if (point && Math.hypot(point.x - (near ?? point).x, point.y - (near ?? point).y) < FARTHEST_M)
      return [point.x, point.y].map((metres) => Number(metres.toFixed(2)));
    onRefused("That point is above the horizon or too near it. Click the ground, or use the map.");
    return null;
  };
  const pixelOf = (shape: Shape, corner: Corner) => {
    const at = shape.camera === null ? projection.project(ground.under(spotOf(corner))) : null;
    const [u = NaN, v = NaN] = shape.camera === null ? [at?.u, at?.v] : corner;
    return u === clamp(u, -1, width) && v === clamp(v, -1, height) ? [u, v] : null;
  };
  const handlesOf = (shape: Shape): Handle[] => {
    const isOpen = shape === open?.shape;
    const handle = (corner: Corner, index: number, count: number): Handle[] => {
      const move = (to: Corner | null) => {
        const moved = to && (shape.camera === null ? onGround(to) : to);
        if (moved) drawing.splice(shape, index, count, moved);
        else if (!to && count) drawing.splice(shape, index, count);
      };
      const closes = isOpen && shape.corners.length > 2 && [0, shape.corners.length - 1].includes(index);
      const grip = { select: () => closes && drawing.finish(), move };
      const [pixel, look] = [pixelOf(shape, corner), `${kindOf(shape)} ${count ? "" : "site-middle"}`];
      return pixel ? [{ pixel, label: "", selected: isOpen, look, grip }] : [];
    };
    // While one is drawn, a click right beside another must make a corner.
    if (open && !isOpen) return [];
    const middles = sidesOf(shape.corners).map(([a, b]) => a.map((value, axis) => (value + (b[axis] ?? 0)) / 2));
    return [
      ...shape.corners.flatMap((corner, index) => handle(corner, index, 1)),
      ...(isOpen ? [] : middles.flatMap((middle, index) => handle(middle, index + 1, 0))),
    ];
  };
  const outline = (shape: Shape) => {
    const isOpen = shape === open?.shape;
    if (shape.camera !== null) return `M${shape.corners.map((at) => at.join(" ")).join("L")}${isOpen ? "" : "Z"}`;
    return pathOf(projection, outlineOn(ground, sidesOf(shape.corners).slice(0, isOpen ? -1 : undefined)));
  };
  const onClick = (pixel: Corner) => {
    const [corner, started] = [open?.kind === "region" && onGround(pixel), open?.shape?.camera];
    if (corner) drawing.add(null, corner);
    if (open?.kind !== "ignored") return;
    if (camera === null) onRefused("An ignored area is part of a picture. Draw it in a camera's view.");
    else if (started && started !== camera) onRefused(`Finish the area in ${started} first.`);
    else drawing.add(camera, pixel);
  };
  return (
    <Sheet handles={shapes.flatMap(handlesOf)} {...{ name, width, height, pixelAspect, caption, onClick }}>
      {children}
      <path class="grid" d={plane} />
      <path class="site-relief" d={relief} />
      {shapes.map((shape, index) => {
        const state = shape === open?.shape ? "selected" : crossesItself(shape.corners) ? "wrong" : "";
        return <path key={index} class={`site-outline ${kindOf(shape)} ${state}`} d={outline(shape)} />;
      })}
    </Sheet>
  );
}

const kindOf = ({ camera }: Shape) => (camera === null ? "site-region" : "site-ignored");
