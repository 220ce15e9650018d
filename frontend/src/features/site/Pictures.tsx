/** Every view and the map, on the ground that is being looked at. */

import { useMemo } from "preact/hooks";
import type { Clock } from "../../api/imports";
import type { Sequence } from "../../api/types";
import { gridLines, gridStep } from "../../editor/canvas/backdrop";
import { Camera } from "../../geometry/camera";
import type { Ground } from "../../geometry/ground";
import { Overhead } from "../../geometry/overhead";
import { rectangle, type GroundRect } from "../../geometry/points";
import { useCameraPicture } from "../calibration/CameraSheet";
import { SiteSheet } from "./SiteSheet";
import type { Drawing } from "./stores/drawing";

const RELIEF_STEPS_M = [0.25, 0.5, 1, 2, 5];
const MOST_RELIEF_LINES = 40;

interface Props {
  sequence: Sequence;
  clocks: (Clock | null)[];
  /** What the cameras look at. */
  seen: GroundRect;
  ground: Ground;
  drawing: Drawing;
  time: number;
  gridShown: boolean;
  onRefused: (why: string) => void;
}

function gridsOf(ground: Ground, extent: GroundRect) {
  const bounds = ground.reliefBounds;
  const span = bounds ? Math.max(bounds.x1 - bounds.x0, bounds.y1 - bounds.y0) : 0;
  const step = RELIEF_STEPS_M.find((each) => span / each <= MOST_RELIEF_LINES) ?? 10;
  const isRaised = ({ z }: { z: number }) => z !== ground.level;
  return {
    plane: gridLines(extent, gridStep(extent), ground).filter((edge) => !edge.some(isRaised)),
    relief: bounds ? gridLines(bounds, step, ground).filter((edge) => edge.some(isRaised)) : [],
  };
}

export function Pictures({ sequence, clocks, seen, ground, drawing, time, gridShown, onRefused }: Props) {
  const records = sequence.calibration.cameras;
  const pictured = rectangle(sequence.ground);
  const { cameras, map, grids } = useMemo(() => {
    const [x0, y0] = [Math.min(seen.x0, pictured.x0), Math.min(seen.y0, pictured.y0)];
    const extent = { x0, y0, x1: Math.max(seen.x1, pictured.x1), y1: Math.max(seen.y1, pictured.y1) };
    const placed = records.map((record) => new Camera(record, ground));
    return { cameras: placed, map: new Overhead(extent, false, ground), grids: gridsOf(ground, extent) };
  }, [sequence, ground]);
  const common = { drawing, onRefused, grid: gridShown ? grids : null };
  const [from, to] = [
    map.project({ x: pictured.x0, y: pictured.y1, z: 0 }),
    map.project({ x: pictured.x1, y: pictured.y0, z: 0 }),
  ];
  return (
    <div class="sheets" style={{ "--columns": Math.min(Math.ceil(Math.sqrt(cameras.length + 1)), 4) }}>
      {cameras.map((camera, index) => (
        <View key={camera.name} clock={clocks[index] ?? null} {...{ sequence, index, camera, time, common }} />
      ))}
      <SiteSheet projection={map} camera={null} caption={<span class="muted spacer">x to the right</span>} {...common}>
        {sequence.has_pictures && (
          <image
            href={`/api/sequences/${sequence.id}/ground/?version=${sequence.calibration.version}`}
            {...{ x: from.u, y: from.v, width: to.u - from.u, height: to.v - from.v }}
            preserveAspectRatio="none"
          />
        )}
        {cameras
          .filter(({ solved }) => solved)
          .map(({ name, centre }) => {
            const [{ u, v }, size] = [map.project(centre), Math.max(map.width, map.height) / 30];
            return (
              <g key={name} class="site-camera" transform={`translate(${u} ${v}) scale(${size / 12})`}>
                <circle r={3} />
                <text y={-6}>{name}</text>
              </g>
            );
          })}
      </SiteSheet>
    </div>
  );
}

interface ViewProps extends Pick<Props, "sequence" | "time"> {
  index: number;
  camera: Camera;
  clock: Clock | null;
  common: Pick<Parameters<typeof SiteSheet>[0], "drawing" | "grid" | "onRefused">;
}

function View({ sequence, index, camera, clock, time, common }: ViewProps) {
  const { picture, caption } = useCameraPicture(
    sequence.id,
    sequence.calibration.cameras[index] ?? camera,
    clock,
    time,
  );
  return (
    <SiteSheet projection={camera} camera={camera.name} caption={caption} {...common}>
      {picture}
    </SiteSheet>
  );
}
