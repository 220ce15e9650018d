/** A camera's clock against the scene's. Mirrors `scene_times` in calibration/camera.py. */

import { interp } from "./numbers";

export interface Timing {
  readonly time_offset?: number;
  /** Pairs of a time on its own clock and the seconds that are added then. */
  readonly time_drift?: readonly (readonly number[])[];
}

export const sceneTime = ({ time_offset = 0, time_drift = [] }: Timing, own: number) =>
  own + time_offset + interp(time_drift, own);

export function ownTime({ time_offset = 0, time_drift = [] }: Timing, scene: number): number {
  const drifted = time_drift.map(([own = 0, added = 0]) => [own + added, added]);
  return scene - time_offset - interp(drifted, scene - time_offset);
}
