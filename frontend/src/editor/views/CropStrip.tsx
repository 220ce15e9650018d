/** The selected person in every camera now, and through their whole track. */

import { useSignalEffect } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import { cropAddress } from "../../api/client";
import { isWide } from "../../geometry/cuboid";
import type { Track } from "../../sync/track";
import { Button } from "../../ui/controls";
import { useSize } from "../../ui/use-size";
import { pictureOf } from "../canvas/backdrop";
import { figureIn, thumbnailsOf, type Thumbnail } from "../stores/thumbnails";
import type { View } from "../stores/view";
import type { Workspace } from "../stores/workspace";

/** As in styles/strip.css, with the gap. */
const CROP_PX = 52;
const CROP = { width: 96, height: 192 };
/** A run of nudges would otherwise fetch a crop for each. */
const SETTLE_MS = 300;

export function CropStrip({ workspace }: { workspace: Workspace }) {
  const [track, another] = workspace.editor.selected.value;
  return (
    <section class="strip" aria-label="Crops">
      {track && !another ? (
        <>
          <div class="now" role="group" aria-label="In each camera">
            {workspace.views.map(
              (view) => view.isCamera && <CropNow key={view.camera} workspace={workspace} view={view} />,
            )}
          </div>
          <ThroughTime key={track.id} workspace={workspace} track={track} />
        </>
      ) : (
        <p class="muted">Select one track to see it in every camera, and through time.</p>
      )}
    </section>
  );
}

/** Cut from the picture on screen, so it needs no request and is always of the same frame. */
function CropNow({ workspace, view }: { workspace: Workspace; view: View }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useSignalEffect(() => {
    const [person] = workspace.selectedPeople.value;
    const [picture, camera] = [pictureOf(workspace, view), workspace.cameras[view.camera ?? 0]];
    const figure = person && camera && figureIn(camera, person.cuboid);
    const pen = canvas.current?.getContext("2d");
    pen?.clearRect(0, 0, CROP.width, CROP.height);
    if (!figure || typeof picture !== "object" || picture.width === 0) return;
    const scale = picture.width / camera.width;
    const height = 1.25 * figure.height * scale;
    const width = height / 2 / camera.pixelAspect;
    const [left, top] = [figure.middle.u * scale - width / 2, figure.middle.v * scale - height / 2];
    pen?.drawImage(picture, left, top, width, height, 0, 0, CROP.width, CROP.height);
  });
  const { name } = view.projection;
  if (view.hidden.value) return null;
  return (
    <Button
      class="crop"
      title={`Look in ${name}`}
      aria-pressed={workspace.maximised.value === view}
      onClick={() => workspace.toggleMaximised(view)}
    >
      <canvas ref={canvas} {...CROP} />
      <span>{name}</span>
    </Button>
  );
}

function ThroughTime({ workspace, track }: { workspace: Workspace; track: Track }) {
  const { editor, cameras } = workspace;
  const element = useRef<HTMLDivElement>(null);
  const room = Math.floor((useSize(element).value?.width ?? 0) / CROP_PX);
  const [thumbnails, setThumbnails] = useState<Thumbnail[]>([]);
  const [whole, preferred] = [editor.labels.isWhole(track.id), workspace.maximised.value?.camera ?? null];
  useEffect(() => {
    if (!whole) return;
    const timer = setTimeout(
      () => setThumbnails(thumbnailsOf(track, editor.clock, cameras, room, preferred)),
      SETTLE_MS,
    );
    return () => clearTimeout(timer);
  }, [track, whole, room, preferred]);

  const reached = thumbnails.findLast(({ frame }) => frame <= editor.frame);
  return (
    <div class="through-time" ref={element} role="group" aria-label="Through time">
      {thumbnails.map((thumbnail) => {
        const { frame, camera, cuboid } = thumbnail;
        const address = cropAddress(editor.sequence.id, camera, frame, cuboid);
        return (
          <Button
            key={frame}
            class={isWide(cuboid) ? "crop wide" : "crop"}
            title={`Go to frame ${frame}, seen here in ${cameras[camera]?.name ?? ""}`}
            aria-pressed={thumbnail === reached}
            onClick={() => editor.playhead.goTo(frame)}
          >
            <img
              key={address}
              src={address}
              alt=""
              fetchpriority="low"
              onError={(event) => (event.currentTarget.hidden = true)}
            />
            <span>{frame}</span>
          </Button>
        );
      })}
    </div>
  );
}
