/** A camera's clock against the scene's. Mirrors `scene_times` in calibration/camera.py. */

export interface Timing {
  readonly time_offset?: number;
  /** Pairs of a time on its own clock and the seconds that are added then. */
  readonly time_drift?: readonly (readonly number[])[];
}

function between(pairs: readonly (readonly number[])[], at: number): number {
  const next = pairs.findIndex(([time = 0]) => time > at);
  const [[from = 0, low = 0] = [], [to = 0, high = 0] = []] =
    next < 0 ? [pairs.at(-1), pairs.at(-1)] : [pairs[Math.max(next - 1, 0)], pairs[next]];
  return from === to ? low : low + ((high - low) * (at - from)) / (to - from);
}

export const sceneTime = ({ time_offset = 0, time_drift = [] }: Timing, own: number) =>
  own + time_offset + between(time_drift, own);

export function ownTime({ time_offset = 0, time_drift = [] }: Timing, scene: number): number {
  const drifted = time_drift.map(([own = 0, added = 0]) => [own + added, added]);
  return scene - time_offset - between(drifted, scene - time_offset);
}
