import { FLAT } from "./ground";
import { countLeading } from "./numbers";
import { clamp } from "./points";

/** Source frame numbers, both ends included. */
export interface FrameRange {
  readonly first: number;
  readonly last: number;
}

export const within = (range: FrameRange, frame: number) => range.first <= frame && frame <= range.last;

export const meets = (one: FrameRange, other: FrameRange) => one.first <= other.last && other.first <= one.last;

/** It ends before it starts if they do not meet. */
export const intersection = (one: FrameRange, other: FrameRange): FrameRange => ({
  first: Math.max(one.first, other.first),
  last: Math.min(one.last, other.last),
});

export const hullOf = (ranges: readonly FrameRange[]): FrameRange =>
  ranges.reduce((hull, { first, last }) => ({ first: Math.min(hull.first, first), last: Math.max(hull.last, last) }));

/** A sequence's frames. Frame numbers may skip (0, 5, 10...) and need not be evenly spaced in time. */
export class Clock implements FrameRange {
  readonly first: number;
  readonly last: number;
  readonly count: number;

  constructor(
    private readonly numbers: readonly number[],
    private readonly times: readonly number[],
    /** Beside the times, all that interpolating between keyframes needs. */
    readonly ground = FLAT,
  ) {
    this.count = numbers.length;
    this.first = this.frameAt(0);
    this.last = this.frameAt(this.count - 1);
  }

  frameAt(index: number): number {
    return this.numbers[clamp(index, 0, this.count - 1)] ?? 0;
  }

  /** Of that frame, or else of the last one before it. */
  indexOf(frame: number): number {
    return Math.max(countLeading(this.numbers, (number) => number <= frame) - 1, 0);
  }

  countIn({ first, last }: FrameRange): number {
    return this.indexOf(last) - this.indexOf(first) + 1;
  }

  framesIn({ first, last }: FrameRange): number[] {
    return this.numbers.slice(this.indexOf(first), this.indexOf(last) + 1);
  }

  timeOf(frame: number): number {
    return this.times[this.indexOf(frame)] ?? 0;
  }

  frameAtTime(seconds: number): number {
    return this.frameAt(countLeading(this.times, (time) => time <= seconds) - 1);
  }

  /** So many frames later, stopping at the sequence's ends. */
  step(frame: number, frames: number): number {
    return this.frameAt(this.indexOf(frame) + frames);
  }
}

export const frameSpan = ({ first, last }: FrameRange) =>
  first === last ? `frame ${first}` : `frames ${first}–${last}`;
