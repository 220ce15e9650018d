import { signal, type Signal } from "@preact/signals";
import type { Clock, FrameRange } from "../../geometry/clock";
import { clamp } from "../../geometry/points";

const FEWEST_FRAMES = 20;

/** The part of the sequence that the timeline shows, in frames. */
export class TimeWindow {
  readonly shown: Signal<{ readonly start: number; readonly count: number }>;

  constructor(
    private readonly clock: Clock,
    range: FrameRange = clock,
  ) {
    this.shown = signal({ start: clock.indexOf(range.first), count: clock.countIn(range) });
  }

  /** How far across a frame's cell starts: 0 at the left edge and 1 at the right. `into` goes on into the cell. */
  shareOf(frame: number, into = 0): number {
    const { start, count } = this.shown.value;
    return (this.clock.indexOf(frame) + into - start) / count;
  }

  frameAt(share: number): number {
    const { start, count } = this.shown.value;
    return this.clock.frameAt(Math.floor(start + clamp(share, 0, 1 - 1e-9) * count));
  }

  /** Keeps that frame where it is. */
  zoom(factor: number, frame: number): void {
    const count = clamp(this.shown.value.count / factor, Math.min(FEWEST_FRAMES, this.clock.count), this.clock.count);
    this.show(this.clock.indexOf(frame) + 0.5 - clamp(this.shareOf(frame, 0.5), 0, 1) * count, count);
  }

  pan(share: number): void {
    const { start, count } = this.shown.value;
    this.show(start + share * count, count);
  }

  /** Turns the page if that frame is out of sight. */
  reveal(frame: number): void {
    const share = this.shareOf(frame, 0.5);
    if (share < 0 || share > 1) this.pan(share - (share < 0 ? 0.8 : 0.2));
  }

  private show(start: number, count: number): void {
    this.shown.value = { start: clamp(start, 0, this.clock.count - count), count };
  }
}
