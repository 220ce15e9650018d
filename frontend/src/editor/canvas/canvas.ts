import { effect } from "@preact/signals";
import type { ScreenRect } from "../../geometry/points";
import type { Line, Viewport } from "../../geometry/viewport";
import { LABEL_FONT } from "./colours";

export type Pen = CanvasRenderingContext2D;

function follow(path: CanvasPath, lines: readonly Line[]): void {
  for (const line of lines) {
    let drawing = false;
    for (const point of line) {
      if (point && drawing) path.lineTo(point.left, point.top);
      else if (point) path.moveTo(point.left, point.top);
      drawing = point !== null;
    }
  }
}

export function pathOf(lines: readonly Line[]): Path2D {
  const path = new Path2D();
  follow(path, lines);
  return path;
}

/** Makes these the pen's own path, which costs less than an object for each. */
export function trace(pen: Pen, lines: readonly Line[]): void {
  pen.beginPath();
  follow(pen, lines);
}

export const rectOf = ({ left, top, width, height }: ScreenRect) => [left, top, width, height] as const;

export function stroke(pen: Pen, path: Path2D, colour: string, width: number, alpha = 1, dash: number[] = []): void {
  pen.setLineDash(dash);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.globalAlpha = alpha;
  pen.stroke(path);
  pen.setLineDash([]);
  pen.globalAlpha = 1;
}

export function fill(pen: Pen, path: Path2D, colour: string, alpha = 1): void {
  pen.fillStyle = colour;
  pen.globalAlpha = alpha;
  pen.fill(path);
  pen.globalAlpha = 1;
}

/**
 * Repaints a canvas whenever a signal that was read to paint it changes, and returns the way to stop.
 * Every canvas that is out of date is painted in the same animation frame, so the screen never mixes two states.
 */
export function keepPainted(
  canvas: HTMLCanvasElement,
  /** Null while there is nothing to paint. */
  viewportNow: () => Viewport | null,
  paint: (pen: Pen, viewport: Viewport) => void,
  /** Makes the canvas opaque, which spares the browser all that lies under it. */
  background?: string,
): () => void {
  let blank = false;
  const paintNow = () => {
    const [pen, viewport] = [canvas.getContext("2d", { alpha: !background }), viewportNow()];
    // Even clearing a canvas has the browser copy and blend all of it again.
    if (!pen || (!viewport && blank)) return;
    blank = !viewport;
    // An empty canvas would still be blended over every new picture.
    canvas.style.opacity = blank ? "0" : "";
    if (!viewport) return pen.clearRect(0, 0, canvas.width, canvas.height);
    const width = Math.round(viewport.size.width * devicePixelRatio);
    const height = Math.round(viewport.size.height * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    if (background) {
      pen.fillStyle = background;
      pen.fillRect(0, 0, width, height);
    } else pen.clearRect(0, 0, width, height);
    pen.save();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineJoin = "round";
    pen.font = LABEL_FONT;
    pen.textAlign = "center";
    pen.beginPath();
    // Whole pixels, since a soft edge makes every later stroke go through a mask.
    pen.rect(...(rectOf(viewport.visibleRect).map(Math.round) as [number, number, number, number]));
    pen.clip();
    paint(pen, viewport);
    pen.restore();
  };
  let stopWatching: (() => void) | undefined;
  const repaint = () => {
    stopWatching?.();
    let painted = false;
    // The effect's first run paints. Its second reads no signal, so there is no third.
    stopWatching = effect(() => {
      if (painted) request = requestAnimationFrame(repaint);
      else paintNow();
      painted = true;
    });
  };
  let request = requestAnimationFrame(repaint);
  return () => {
    stopWatching?.();
    cancelAnimationFrame(request);
  };
}
