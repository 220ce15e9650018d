/** A card's looping clip: its cameras and the map, all of one frame. */

import { useComputed, useSignal, type Signal } from "@preact/signals";
import { Pause, Play } from "lucide-preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { gridStep, paintBackdrop } from "../../editor/canvas/backdrop";
import { paintBoxes } from "../../editor/canvas/boxes";
import { keepPainted } from "../../editor/canvas/canvas";
import { INK, ROLE_COLOURS } from "../../editor/canvas/colours";
import { pictureWidth } from "../../sync/pictures";
import { Button, IconButton } from "../../ui/controls";
import { timecode } from "../../ui/format";
import { useSize } from "../../ui/use-size";
import { paintEvidence, paintRegion, viewportsFor, type Evidence } from "./evidence";
import type { Review } from "./open-review";
import type { FrameReader } from "./stores/frame-reader";
import { useKeys } from "./use-keys";

const FRAME_MS = 220;
/** On the last frame, so that the loop's end is not taken for a jump. */
const REST_MS = 700;
/** Most cards are answered before this, and large pictures cost the server much. */
const SHARPEN_AFTER_MS = 1000;
const SHARPEST_PX = 1920;
const CAPTIONS = { loading: "loading…", absent: "no picture", failed: "picture could not be loaded" };

export interface Playback {
  /** Into the card's frames. */
  readonly index: Signal<number>;
  readonly playing: Signal<boolean>;
  /** Pauses on the frame of the clip that is nearest. */
  readonly goTo: (frame: number) => void;
}

export function usePlayback({ frames }: Evidence): Playback {
  const [index, playing] = [useSignal(0), useSignal(!matchMedia("(prefers-reduced-motion)").matches)];
  const goTo = (frame: number) => {
    const gaps = frames.map((each) => Math.abs(each - frame));
    playing.value = false;
    index.value = gaps.indexOf(Math.min(...gaps));
  };
  return { index, playing, goTo };
}

interface Props {
  review: Pick<Review, "sequence" | "site" | "clock">;
  card: Evidence;
  reader: FrameReader;
  playback: Playback;
  /** False while the card waits behind another. */
  active: boolean;
  /** Makes the region's outline stand out from the lines on the floor. */
  marksRegion?: boolean;
}

export function Clip(props: Props) {
  const { review, card, active } = props;
  return (
    <div class="clip">
      <div class="clip-panes">
        {[...card.cameras.keys(), null].map((view) => (
          <ClipPane key={view} {...props} view={view} />
        ))}
      </div>
      <div class="line clip-transport">
        {active && <Controls {...props} />}
        {!review.sequence.has_pictures && <span class="muted boxes-key">Detected boxes</span>}
      </div>
    </div>
  );
}

function Controls({ review: { clock }, card, reader, playback: { index, playing, goTo } }: Props) {
  const { frames } = card;
  const frame = frames[index.value] ?? card.frame;
  const after = (steps: number) => (index.value + steps + frames.length) % frames.length;
  const step = (steps: number) => () => goTo(frames[after(steps)] ?? frame);
  const toggle = () => (playing.value = !playing.value);
  useKeys({ Space: toggle, ArrowLeft: step(-1), ArrowRight: step(1), D: step(-1), F: step(1) });
  const nextIsHere = reader.pictures.value.has(frames[after(1)] ?? frame);
  useEffect(() => {
    if (!playing.value || !nextIsHere) return;
    const timer = setTimeout(() => (index.value = after(1)), after(1) === 0 ? REST_MS : FRAME_MS);
    return () => clearTimeout(timer);
  }, [playing.value, index.value, nextIsHere]);
  return (
    <>
      <IconButton
        icon={playing.value ? Pause : Play}
        repeats
        label={playing.value ? "Pause" : "Play"}
        title="Play or pause (Space); ← and → step"
        onClick={toggle}
      />
      <div class="clip-frames">
        {frames.map((each) => (
          <Button
            key={each}
            aria-label={`Frame ${each}`}
            aria-pressed={each === frame}
            tabIndex={-1}
            onClick={() => goTo(each)}
          >
            {card.figures.map(
              ({ role, points }) =>
                role !== "other" && (
                  <i
                    key={role}
                    style={
                      points.some((point) => point.frame === each) ? { background: ROLE_COLOURS[role] } : undefined
                    }
                  />
                ),
            )}
          </Button>
        ))}
      </div>
      <span class="muted clip-time">
        frame {frame} · {timecode(clock.timeOf(frame))}
      </span>
    </>
  );
}

/** `view` is an index into the card's cameras, or null for the map. */
function ClipPane({ review: { site }, card, reader, active, view, ...rest }: Props & { view: number | null }) {
  const { index } = rest.playback;
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas).value;
  const number = view === null ? null : (card.cameras[view] ?? null);
  const camera = number === null ? undefined : site.cameras[number];
  const viewports = useMemo(() => size && viewportsFor(card, camera, size), [size]);
  const picture = useComputed(() =>
    view === null ? undefined : reader.pictures.value.get(card.frames[index.value] ?? 0)?.[view],
  );

  useLayoutEffect(() => {
    const [still] = viewports ?? [];
    if (!canvas.current || !still) return;
    return keepPainted(
      canvas.current,
      () => viewports?.[index.value] ?? still,
      (pen, viewport) => {
        const frame = card.frames[index.value] ?? card.frame;
        paintBackdrop(pen, site, viewport, picture.value);
        if (rest.marksRegion) paintRegion(pen, viewport, site.outline);
        const boxes = card.boxes.filter((box) => box.frame === frame && box.camera === number);
        if (picture.value === "absent") paintBoxes(pen, viewport, boxes);
        paintEvidence(pen, viewport, card, frame, number);
      },
      INK.pane,
    );
  }, [viewports]);

  useEffect(() => {
    if (!active || !viewports || !camera || view === null) return;
    const needed = Math.max(...viewports.map(({ pictureRect }) => pictureRect.width)) * devicePixelRatio;
    const width = Math.min(pictureWidth(needed, camera.width), SHARPEST_PX);
    const timer = setTimeout(() => void reader.sharpen(view, width), SHARPEN_AFTER_MS);
    return () => clearTimeout(timer);
  }, [active, viewports]);

  const caption = useComputed(() => {
    if (!camera) return `${gridStep(site.extent)} m grid`;
    return typeof picture.value === "object" ? "" : CAPTIONS[picture.value ?? "loading"];
  });
  const name = camera?.name ?? "Map";
  return (
    <section class="pane" aria-label={name}>
      <canvas ref={canvas} />
      <header>
        <span class="pane-name">
          {name} <small>{caption}</small>
        </span>
      </header>
    </section>
  );
}
