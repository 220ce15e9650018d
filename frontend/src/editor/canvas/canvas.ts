import { computed } from "@preact/signals";
import type { ScreenRect } from "../../geometry/points";
import type { Line, Viewport } from "../../geometry/viewport";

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

export function stroke(pen: Pen, path: Path2D, colour: string, width: number, alpha = 1): void {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.globalAlpha = alpha;
  pen.stroke(path);
  pen.globalAlpha = 1;
}

export function fill(pen: Pen, path: Path2D, colour: string, alpha = 1): void {
  pen.fillStyle = colour;
  pen.globalAlpha = alpha;
  pen.fill(path);
  pen.globalAlpha = 1;
}

/**
 * Repaints a canvas whenever a signal that `describe` reads changes, and returns the way to stop.
 * Every canvas that is out of date is painted in the same animation frame, so the screen never mixes two states.
 */
export function keepPainted<Scene extends { viewport: Viewport; empty?: boolean }>(
  canvas: HTMLCanvasElement,
  describe: () => Scene,
  paint: (pen: Pen, scene: Scene) => void,
  /** Makes the canvas opaque, which spares the browser all that lies under it. */
  background?: string,
): () => void {
  const scene = computed(describe);
  let request = 0;
  let blank = false;
  const repaint = () => {
    request = 0;
    const pen = canvas.getContext("2d", { alpha: !background });
    if (!pen) return;
    const { viewport, empty = false } = scene.value;
    // Even clearing a canvas has the browser copy and blend all of it again.
    if (empty && blank) return;
    blank = empty;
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
    pen.beginPath();
    // Whole pixels, since a soft edge makes every later stroke go through a mask.
    pen.rect(...(rectOf(viewport.visibleRect).map(Math.round) as [number, number, number, number]));
    pen.clip();
    paint(pen, scene.value);
    pen.restore();
  };
  const unsubscribe = scene.subscribe(() => (request ||= requestAnimationFrame(repaint)));
  return () => {
    unsubscribe();
    cancelAnimationFrame(request);
  };
}
