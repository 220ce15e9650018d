import { useMemo } from "preact/hooks";
import type { AnyCamera, Verdict } from "../../api/calibrating";
import { messageOf } from "../../api/errors";
import { setup, type Clock } from "../../api/imports";
import { pixelAspectOf } from "../../geometry/camera";
import { ownTime, type Timing } from "../../geometry/drift";
import { rectangle, type Size } from "../../geometry/points";
import { cameraOf, gridPath } from "../imports/overlay";
import { isRunning, useMoment } from "../imports/use-moment";
import { Sheet, type Handle } from "./Sheet";
import { allOf, awaited, isLine, isThere, type Mark, type Part, type Pixel } from "./stores/marks";
import type { Worksheet } from "./stores/worksheet";

const WIDEST_PX = 3840;

interface Props {
  sequence: number;
  sheet: Worksheet;
  camera: AnyCamera;
  clock: Clock | null;
  time: number;
  verdict?: Verdict;
  ground?: number[] | null;
}

const through = (pixels: readonly (Pixel | null | undefined)[]) =>
  pixels.every(Boolean) ? `M${pixels.map((pixel) => pixel?.join(" ")).join("L")}` : "";

/** A camera's picture at a time of the scene, for a `Sheet`. */
export function useCameraPicture(
  sequence: number,
  camera: Timing & Size & { name: string },
  clock: Clock | null,
  time: number,
) {
  const { name, width, height } = camera;
  const own = ownTime(camera, time);
  const running = isRunning(clock, own);
  const { shown, error } = useMoment(
    (query) => setup.moment(sequence, query),
    running ? { recording: name, time: own, step: 0, width: Math.min(width, WIDEST_PX) } : null,
  );
  const absence = !clock ? "no recording" : !running ? "no picture at this moment" : error ? messageOf(error) : null;
  return {
    caption: <span class="muted spacer">{absence ?? (shown ? `frame ${shown.number}` : "loading…")}</span>,
    picture: !absence && shown && (
      <image href={shown.address} x={-0.5} y={-0.5} width={width} height={height} preserveAspectRatio="none" />
    ),
  };
}

/** One view with its marks, where the solved camera puts them, and the ground grid. */
export function CameraSheet({ sequence, sheet, camera, clock, time, verdict, ground }: Props) {
  const { name, width, height } = camera;
  const { picture, caption } = useCameraPicture(sequence, camera, clock, time);
  const grid = useMemo(() => {
    const placed = cameraOf(camera);
    return placed && ground && gridPath(placed, rectangle(ground));
  }, [camera, ground]);

  const [marks, selected] = [sheet.marks.value, sheet.selected.value];
  const setting = marks.settings[name];
  // Not from a lens that is being solved, or the picture would move between two clicks.
  const given = setting?.keep || setting?.lens === "present" ? camera.K : undefined;
  const pixelAspect = pixelAspectOf(given, setting?.pixel_aspect ?? clock?.pixel_aspect);
  const awaiting = selected && awaited(selected, name) !== null;
  const lookOf = (mark: Mark, wrong?: boolean) =>
    `${isLine(mark) ? "straight" : isThere(mark, time) ? "" : "gone"} ${wrong ? "wrong" : ""}`;
  const handle = (mark: Mark, part: Part, pixel: Pixel | undefined, label: string, wrong?: boolean): Handle[] => {
    const grip = { select: () => sheet.select(mark), move: (to: Pixel | null) => sheet.place(mark, name, part, to) };
    const chosen = mark.id === selected?.id;
    return pixel
      ? [{ pixel, label, look: lookOf(mark, wrong), selected: chosen, grip: chosen || !awaiting ? grip : undefined }]
      : [];
  };
  const residual = (id: number, head: boolean) =>
    verdict?.points.find((each) => each.point === id && each.head === head);
  const bent = (id: number) => verdict?.lines.find(({ line }) => line === id)?.wrong;
  const handles = allOf(marks).flatMap((mark) =>
    isLine(mark)
      ? mark.pixels.flatMap((at, part) => (mark.camera === name ? handle(mark, part, at, "", bent(mark.id)) : []))
      : [
          ...handle(mark, "pixels", mark.pixels[name], String(mark.id), residual(mark.id, false)?.wrong),
          ...handle(mark, "heads", mark.heads[name], "", residual(mark.id, true)?.wrong),
        ],
  );
  const misses = marks.points.flatMap(({ id, pixels, heads }) => [
    through([pixels[name], residual(id, false)?.pixel]),
    through([heads[name], residual(id, true)?.pixel]),
  ]);
  const strokeOf = (mark: Mark) => {
    if (!isLine(mark)) return through([mark.pixels[name], mark.heads[name]]);
    return mark.camera === name ? through(mark.pixels) : "";
  };
  return (
    <Sheet
      {...{ name, width, height, pixelAspect, handles, caption }}
      onClick={(pixel) => sheet.click(name, pixel, time)}
    >
      {picture}
      {grid && <path class="grid" d={grid} />}
      {allOf(marks).map((mark) => (
        <path
          key={mark.id}
          class={`stroke ${mark.id === selected?.id ? "selected" : ""} ${lookOf(mark, bent(mark.id))}`}
          d={strokeOf(mark)}
        />
      ))}
      <path class="miss" d={misses.join("")} />
    </Sheet>
  );
}
