import { ChevronLeft, ChevronRight, Maximize2, Minimize2 } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { messageOf } from "../../api/errors";
import type { Moment, MomentQuery, PreviewView } from "../../api/imports";
import { pixelAspectOf } from "../../geometry/camera";
import type { Edge, GroundRect, WorldPoint } from "../../geometry/points";
import { outlineOn, sidesOf, type Polygon } from "../../geometry/polygon";
import { IconButton } from "../../ui/controls";
import { timecode } from "../../ui/format";
import { NumberField } from "../../ui/NumberField";
import { cameraOf, gridPath, pathOf } from "./overlay";
import type { Mark } from "./stores/session";
import { isRunning, useMoment } from "./use-moment";

const POLE_M = 1.75;

function poleAt({ x, y, z }: WorldPoint): Edge[] {
  const at = (dx: number, dy: number, up = 0) => ({ x: x + dx, y: y + dy, z: z + up });
  return [
    [at(0, 0), at(0, 0, POLE_M)],
    [at(-0.25, 0), at(0.25, 0)],
    [at(0, -0.25), at(0, 0.25)],
  ];
}

interface Props {
  view: PreviewView;
  moment: (query: MomentQuery) => Promise<Moment>;
  mark: Mark;
  offset?: number;
  ground?: GroundRect | null;
  level?: number;
  region?: Polygon | null;
  pin?: WorldPoint | null;
  onPin?: (point: WorldPoint | null) => void;
  /** The time of the picture on screen; null while another is on its way. */
  onShown?: (time: number | null) => void;
  /** Present while each view is moved on its own. */
  onMark?: (mark: Mark) => void;
  onOffset?: (seconds: number) => void;
}

export function View(props: Props) {
  const { view, moment, mark, offset = 0, ground, level, region, pin, onPin, onShown, onMark, onOffset } = props;
  const { name, width, height, K } = view.camera;
  const { clock } = view;
  const pixelAspect = pixelAspectOf(K, clock?.pixel_aspect);
  const [large, setLarge] = useState(false);
  const camera = useMemo(() => cameraOf(view.camera, level), [view]);
  const grid = useMemo(() => camera && ground && gridPath(camera, ground), [camera, JSON.stringify(ground)]);
  const running = isRunning(clock, mark.time);
  const { shown, loading, error } = useMoment(
    moment,
    running ? { recording: name, ...mark, width: large ? 1920 : 960 } : null,
  );
  useEffect(() => onShown?.(loading || !shown ? null : shown.time), [loading, shown]);
  const absence = !clock ? "No recording" : !running ? "No picture at this moment" : error ? messageOf(error) : null;

  const whole = { x: -0.5 * pixelAspect, y: -0.5, width: width * pixelAspect, height, preserveAspectRatio: "none" };
  const pinAt = (event: MouseEvent & { currentTarget: SVGSVGElement }) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      event.currentTarget.getScreenCTM()?.inverse(),
    );
    onPin?.(camera?.castToGround({ u: x / pixelAspect, v: y }) ?? null);
  };
  return (
    <figure class={large ? "large" : ""} aria-label={name} aria-busy={loading}>
      <div class="picture">
        <svg
          viewBox={`${-0.5 * pixelAspect} -0.5 ${width * pixelAspect} ${height}`}
          style={{ aspectRatio: (width * pixelAspect) / height }}
          class={`${camera ? "placed" : ""} ${absence ? "bare" : ""}`}
          onClick={pinAt}
        >
          {!absence && shown && <image href={shown.address} {...whole} />}
          <svg {...whole} viewBox={`-0.5 -0.5 ${width} ${height}`}>
            {grid && <path class="grid" d={grid} />}
            {camera && region && <path class="region" d={pathOf(camera, outlineOn(camera.ground, sidesOf(region)))} />}
            {camera && pin && <path class="pole" d={pathOf(camera, poleAt(pin))} />}
          </svg>
        </svg>
        {absence && <p class={error ? "error" : "muted"}>{absence}</p>}
        <IconButton
          icon={large ? Minimize2 : Maximize2}
          label={`${large ? "Shrink" : "Enlarge"} ${name}`}
          onClick={() => setLarge(!large)}
        />
      </div>
      <figcaption class="line">
        <strong>{name}</strong>
        {!camera && onPin && <span class="badge proposed">{K ? "lens only" : "not calibrated"}</span>}
        <span class="muted spacer">
          {!absence && shown && `frame ${shown.number}${onMark ? ` · ${timecode(shown.time)}` : ""}`}
        </span>
        {clock && !onMark && (onOffset || offset !== 0) && (
          <NumberField
            label="seconds late"
            value={offset}
            decimals={3}
            readOnly={!onOffset}
            onCommit={(value) => Number.isFinite(value) && onOffset?.(value)}
          />
        )}
      </figcaption>
      {clock && onMark && (
        <div class="line">
          <Scrubber
            name={name}
            first={clock.first_s}
            last={clock.last_s}
            time={mark.step && shown ? shown.time : mark.time}
            onTime={(time) => onMark({ time, step: 0 })}
            onStep={(step) =>
              onMark(loading || !shown ? { ...mark, step: mark.step + step } : { time: shown.time, step })
            }
          />
        </div>
      )}
    </figure>
  );
}

interface ScrubberProps {
  name: string;
  first: number;
  last: number;
  time: number;
  onTime: (time: number) => void;
  onStep: (pictures: number) => void;
}

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function Scrubber({ name, first, last, time, onTime, onStep }: ScrubberProps) {
  return (
    <>
      <IconButton icon={ChevronLeft} repeats label={`Back in ${name}`} onClick={() => onStep(-1)} />
      <input
        type="range"
        aria-label={`Time in ${name}`}
        min={first}
        max={last}
        step="any"
        value={time}
        onInput={(event) => onTime(event.currentTarget.valueAsNumber)}
        onKeyDown={(event) => {
          const step = STEPS[event.key];
          if (!step) return;
          event.preventDefault();
          onStep(event.shiftKey ? 10 * step : step);
        }}
      />
      <IconButton icon={ChevronRight} repeats label={`On in ${name}`} onClick={() => onStep(1)} />
    </>
  );
}
