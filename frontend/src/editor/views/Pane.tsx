import { computed, useComputed, type ReadonlySignal } from "@preact/signals";
import { EyeOff, Maximize2, Minimize2 } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ScreenPoint, ScreenRect } from "../../geometry/points";
import type { Viewport } from "../../geometry/viewport";
import { Button } from "../../ui/controls";
import { gridStep, paintBackdrop, pictureOf } from "../canvas/backdrop";
import { keepPainted, type Pen } from "../canvas/canvas";
import { INK } from "../canvas/colours";
import { paintCrowd } from "../canvas/crowd";
import { keepOverlayPainted } from "../canvas/overlay";
import type { View } from "../stores/view";
import type { Workspace } from "../stores/workspace";
import { endGesture, hover, press, type Intent } from "../tools/pointer";
import { keyOf } from "./CommandButton";

const HANDLE_CURSORS = {
  move: "move",
  lift: "ns-resize",
  footprint: "nwse-resize",
  length: "ew-resize",
  height: "ns-resize",
  rotate: "grab",
};

function cursorFor(intent: Intent | null): string {
  if (!intent) return "grabbing";
  if (intent.kind === "handle") return HANDLE_CURSORS[intent.handle.kind];
  if (intent.kind === "candidate") return intent.accepts ? "copy" : "default";
  return { person: "pointer", place: "crosshair", nothing: "default" }[intent.kind];
}

function captionFor(workspace: Workspace, view: View): string {
  const { camera } = view;
  if (camera === null) return `${gridStep(workspace.extent)} m grid`;
  if (workspace.cameras[camera]?.solved === false) return "not calibrated";
  if (workspace.selectedHere.value.some(({ occluded }) => occluded.includes(camera))) return "occluded";
  const picture = pictureOf(workspace, view);
  return picture === "absent" ? "no picture" : picture === "failed" ? "picture could not be loaded" : "";
}

function pointOf(event: MouseEvent): ScreenPoint {
  const { left, top } = (event.currentTarget as HTMLElement).getBoundingClientRect();
  return { left: event.clientX - left, top: event.clientY - top };
}

const modifiersOf = (event: MouseEvent) => ({
  shift: event.shiftKey,
  ctrl: event.ctrlKey || event.metaKey,
  alt: event.altKey,
});

interface Props {
  workspace: Workspace;
  view: View;
  rect: ScreenRect;
  intent: ReadonlySignal<Intent | null>;
}

export function Pane({ workspace, view, rect, intent }: Props) {
  const backdrop = useRef<HTMLCanvasElement>(null);
  const overlay = useRef<HTMLCanvasElement>(null);

  useLayoutEffect(() => {
    if (!backdrop.current || !overlay.current) return;
    const canvas = overlay.current;
    // Narrowed, so that a sharper picture in another view does not repaint this one.
    const picture = computed(() => pictureOf(workspace, view));
    // They change together, and each canvas costs the browser a copy and a blend for every frame.
    const paint = (pen: Pen, viewport: Viewport) => {
      paintBackdrop(pen, workspace, viewport, picture.value);
      paintCrowd(pen, viewport, workspace, view);
    };
    const stops = [
      keepPainted(backdrop.current, () => view.viewport.value, paint, INK.pane),
      keepOverlayPainted(canvas, workspace, view, intent),
      computed(() => cursorFor(intent.value)).subscribe((cursor) => (canvas.style.cursor = cursor)),
    ];
    return () => stops.forEach((stop) => stop());
  }, [workspace, view, intent]);

  const caption = useComputed(() => captionFor(workspace, view));
  const zoom = useComputed(() => view.framing.value.zoom.toFixed(1)).value;
  const maximised = workspace.maximised.value === view;
  const { name } = view.projection;

  const onPointerDown = (event: PointerEvent) => {
    (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
    press(workspace, view, pointOf(event), { ...modifiersOf(event), pan: event.button !== 0 });
  };
  const onWheel = (event: WheelEvent) => {
    event.preventDefault();
    if (workspace.gesture.value) return;
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    view.framing.value = view.viewport.value.zoomed(Math.exp(-pixels / 400), pointOf(event));
  };

  return (
    <section
      class="pane"
      aria-label={name}
      style={{ left: `${rect.left}px`, top: `${rect.top}px`, width: `${rect.width}px`, height: `${rect.height}px` }}
    >
      <canvas ref={backdrop} class="backdrop" />
      <canvas
        ref={overlay}
        class="overlay"
        onPointerDown={onPointerDown}
        onPointerMove={(event) => hover(workspace, view, pointOf(event), modifiersOf(event))}
        onPointerUp={() => endGesture(workspace, "finish")}
        onPointerCancel={() => endGesture(workspace, "cancel")}
        onPointerLeave={() => (workspace.pointer.value = null)}
        onWheel={onWheel}
        onContextMenu={(event) => event.preventDefault()}
      />
      <header>
        <span class="pane-name">
          {name} <small>{caption}</small>
        </span>
        {zoom !== "1.0" && (
          <Button title="Fit this view" onClick={() => view.fit()}>
            {zoom}×
          </Button>
        )}
        <Button
          class="on-hover"
          aria-label={`Hide ${name}`}
          title={`Hide (${keyOf(workspace, "hideView")})`}
          onClick={() => workspace.hide(view)}
        >
          <EyeOff />
        </Button>
        <Button
          class="on-hover"
          aria-label={`${maximised ? "Restore" : "Maximise"} ${name}`}
          title={`${maximised ? "Restore" : "Maximise"} (${keyOf(workspace, "maximise")})`}
          onClick={() => workspace.toggleMaximised(view)}
        >
          {maximised ? <Minimize2 /> : <Maximize2 />}
        </Button>
      </header>
    </section>
  );
}
