import { batch, useComputed, useSignalEffect, type ReadonlySignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { pictureWidth } from "../../sync/pictures";
import { useSize } from "../../ui/use-size";
import type { Workspace } from "../stores/workspace";
import type { Intent } from "../tools/pointer";
import { layOut } from "./layout";
import { Pane } from "./Pane";

/** Every camera's view, and the map. */
export function Panes({ workspace, intent }: { workspace: Workspace; intent: ReadonlySignal<Intent | null> }) {
  const { views, cameras, editor, extent, map } = workspace;
  const element = useRef<HTMLDivElement>(null);
  const area = useSize(element);

  const laidOut = useComputed(() => {
    if (!area.value) return null;
    const shown = views.filter((view) => !view.hidden.value);
    const aspects = {
      camera:
        cameras.reduce((sum, camera) => sum + (camera.width * camera.pixelAspect) / camera.height, 0) / cameras.length,
      map: map.hidden.value ? null : (extent.x1 - extent.x0) / (extent.y1 - extent.y0),
    };
    const maximised = workspace.maximised.value ? shown.indexOf(workspace.maximised.value) : -1;
    const rects = layOut(shown.length, area.value, aspects, maximised < 0 ? null : maximised);
    return new Map(shown.map((view, index) => [view, rects[index]]));
  });

  useSignalEffect(() => {
    const rects = laidOut.value;
    const mapRect = rects?.get(map);
    batch(() => {
      for (const view of views) view.size.value = rects?.get(view) ?? null;
      if (mapRect) workspace.orientMap(mapRect);
    });
  });

  useSignalEffect(() => {
    if (views.every((view) => !view.size.value)) return;
    const widths = views
      .filter((view) => view.isCamera)
      .map(({ size, viewport, projection }) =>
        size.value ? pictureWidth(viewport.value.pictureRect.width * devicePixelRatio, projection.width) : 0,
      );
    if (widths.join() !== editor.playhead.widths.peek()?.join()) editor.playhead.widths.value = widths;
  });

  return (
    <div class="panes" ref={element}>
      {views.map((view, index) => {
        const rect = laidOut.value?.get(view);
        return rect && <Pane key={index} workspace={workspace} view={view} rect={rect} intent={intent} />;
      })}
    </div>
  );
}
