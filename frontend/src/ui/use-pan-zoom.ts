/** The gestures on a picture in an SVG: scroll to zoom, drag to pan or to move a handle, and click. */

import { useRef, useState } from "preact/hooks";
import { clamp, type Size } from "../geometry/points";
import { useSize } from "./use-size";

const MAX_ZOOM = 40;
const DRAG_FROM_PX = 4;
const GRIP_PX = 9;

type Pixel = number[];

export interface Draggable {
  readonly pixel: Pixel;
  /** Absent while a click is awaited, so that a new mark can go right beside an old one. */
  readonly grip?: { select: () => void; move: (pixel: Pixel | null) => void };
}

/** `frame` is the ref of the element that the SVG fills, and `unit` is the height of a screen pixel in the picture's. */
export function usePanZoom(
  { width, height }: Size,
  handles: readonly Draggable[],
  onClick: (pixel: Pixel, unit: number) => void,
  pixelAspect = 1,
) {
  const [frame, sheet] = [useRef<HTMLDivElement>(null), useRef<SVGSVGElement>(null)];
  const onScreen = useSize(frame).value ?? { width: width * pixelAspect, height };
  // In screen pixels that are as wide, for their height, as the picture's.
  const size = { ...onScreen, width: onScreen.width / pixelAspect };
  const [view, setView] = useState({ zoom: 1, u: 0.5, v: 0.5 });
  const [dragged, setDragged] = useState<{ index: number; pixel: Pixel } | null>(null);
  const press = useRef<{ x: number; y: number; view: typeof view; index: number; moved: boolean } | null>(null);

  const unitAt = (zoom: number) => Math.max(width / size.width, height / size.height) / zoom;
  const unit = unitAt(view.zoom);
  const [across, down] = [size.width * unit, size.height * unit];
  const lookAt = (zoom: number, u: number, v: number) => {
    const within = (share: number, shown: number) => clamp(share, Math.min(shown, 1) / 2, 1 - Math.min(shown, 1) / 2);
    const step = unitAt(zoom);
    setView({ zoom, u: within(u, (size.width * step) / width), v: within(v, (size.height * step) / height) });
  };
  const under = ({ clientX, clientY }: MouseEvent) =>
    new DOMPoint(clientX, clientY).matrixTransform(sheet.current?.getScreenCTM()?.inverse());
  const inside = ({ x, y }: DOMPoint) =>
    [clamp(x, -0.5, width - 0.5), clamp(y, -0.5, height - 0.5)].map((value) => Number(value.toFixed(2)));
  const gripped = (event: MouseEvent) => {
    const { x, y } = under(event);
    const distances = handles.map(({ pixel: [u = 0, v = 0], grip }) =>
      grip ? Math.hypot((u - x) * pixelAspect, v - y) : Infinity,
    );
    return distances.indexOf(Math.min(GRIP_PX * unit, ...distances));
  };

  const onWheel = (event: WheelEvent) => {
    const zoom = clamp(view.zoom * Math.exp(-clamp(event.deltaY, -120, 120) / 350), 1, MAX_ZOOM);
    if (zoom === view.zoom) return;
    event.preventDefault();
    const [{ x, y }, shrink] = [under(event), view.zoom / zoom];
    const [u, v] = [(x + 0.5) / width, (y + 0.5) / height];
    lookAt(zoom, u + (view.u - u) * shrink, v + (view.v - v) * shrink);
  };
  const onPointerDown = (event: PointerEvent) => {
    if (event.button !== 0) return;
    sheet.current?.setPointerCapture(event.pointerId);
    press.current = { x: event.clientX, y: event.clientY, view, index: gripped(event), moved: false };
  };
  const onPointerMove = (event: PointerEvent) => {
    const from = press.current;
    if (!from) return;
    const [dx, dy] = [event.clientX - from.x, event.clientY - from.y];
    from.moved ||= Math.hypot(dx, dy) > DRAG_FROM_PX;
    if (from.moved && from.index >= 0) setDragged({ index: from.index, pixel: inside(under(event)) });
    else if (from.moved)
      lookAt(view.zoom, from.view.u - (dx * unit) / pixelAspect / width, from.view.v - (dy * unit) / height);
  };
  const release = () => {
    press.current = null;
    setDragged(null);
  };
  const onPointerUp = (event: PointerEvent) => {
    const [from, at] = [press.current, under(event)];
    release();
    if (!from) return;
    const [grip, [u = 0, v = 0]] = [handles[from.index]?.grip, inside(at)];
    if (grip && from.moved) grip.move([u, v]);
    else if (grip) grip.select();
    else if (!from.moved && Math.hypot(u - at.x, v - at.y) < unit) onClick([u, v], unit);
  };
  const onContextMenu = (event: MouseEvent) => {
    const grip = handles[gripped(event)]?.grip;
    if (grip) event.preventDefault();
    grip?.move(null);
  };

  const viewBox = `${view.u * width - 0.5 - across / 2} ${view.v * height - 0.5 - down / 2} ${across} ${down}`;
  const handlers = { onWheel, onPointerDown, onPointerMove, onPointerUp, onPointerCancel: release, onContextMenu };
  return { frame, unit, dragged, svg: { ref: sheet, viewBox, preserveAspectRatio: "none", ...handlers } };
}
