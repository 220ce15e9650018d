import { useMemo } from "preact/hooks";
import type { FrameRange } from "../../geometry/clock";
import { clamp } from "../../geometry/points";
import type { Track } from "../../sync/track";
import { colourOf } from "../canvas/colours";
import type { TimeWindow } from "../stores/time-window";

/** At most this many keyframe marks to a row, however long the track. */
const SLOTS = 1000;
const MANUAL_SLOTS = 200;

export const percent = (share: number) => `${(100 * share).toFixed(3)}%`;

/** Where a range of frames lies across the window. Cut just outside it, since zoomed in it may be miles wide. */
export function across(window: TimeWindow, { first, last }: FrameRange) {
  const [left, right] = [clamp(window.shareOf(first), -0.1, 1.1), clamp(window.shareOf(last, 1), -0.1, 1.1)];
  return { left: percent(left), width: percent(right - left) };
}

/** One track through time: its segments by state, its gaps and its keyframes. Ticks that stopped halfway would mislead, so they need the `whole` track. */
export function Lane({ track, window, whole = true }: { track: Track; window: TimeWindow; whole?: boolean }) {
  const shown = window.shown.value;
  const { ticks, manual } = useMemo(() => {
    const [slots, manual] = [new Set<number>(), new Map<number, number>()];
    for (const { frame, origin } of track.keyframes) {
      const share = window.shareOf(frame, 0.5);
      if (share < 0 || share > 1) continue;
      if (origin === "person") manual.set(Math.round(share * MANUAL_SLOTS), share);
      else if (whole) slots.add(Math.round(share * SLOTS));
    }
    return { ticks: [...slots].map((slot) => `M${slot} 0v1`).join(""), manual: [...manual] };
  }, [track, window, shown, whole]);
  return (
    <div class="lane" style={{ color: colourOf(track) }}>
      {track.segments
        .filter(({ first, last }) => window.shareOf(first) < 1 && window.shareOf(last, 1) > 0)
        .map((segment) => (
          <div
            key={segment.first}
            class={`segment ${segment.state}`}
            title={`Frames ${segment.first}–${segment.last}, ${segment.state}`}
            style={across(window, segment)}
          />
        ))}
      <svg viewBox={`0 0 ${SLOTS} 1`} preserveAspectRatio="none" aria-hidden="true">
        <path d={ticks} />
      </svg>
      {manual.map(([slot, share]) => (
        <i key={slot} class="key" style={{ left: percent(share) }} />
      ))}
    </div>
  );
}
