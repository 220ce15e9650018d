import { computed, effect, signal, untracked, type ReadonlySignal, type Signal } from "@preact/signals";
import type { Clock } from "../../geometry/clock";
import { clamp } from "../../geometry/points";
import type { Picture, Pictures } from "../../sync/pictures";

/** Large pictures are fetched only once the frame has stayed this long, so that they never slow stepping down. */
const REST_MS = 120;
/** Frames further ahead than this wait until the step has been painted, so as not to take its processor. */
const URGENT_AHEAD = 2;
/** While stepping or playing, the small copies of so many frames are fetched ahead. Few are decoded ahead. */
const FETCHED_AHEAD = 48;
/** A recording that would show far more frames a second than this plays every second or third. */
const SMOOTH_FPS = 30;
/** For each of these that playing is behind, it leaves out one more frame. Time beyond the most is not made up. */
const [BEHIND_MS, MOST_BEHIND_MS] = [150, 450];

export interface ShownFrame {
  readonly frame: number;
  /** By camera. */
  readonly pictures: readonly Picture[];
}

/**
 * The frame asked for, and the frame on screen. The screen moves on only when that frame's pictures and labels are all
 * here, and everything is drawn from `shown`, so cuboids and pictures are always of the same frame.
 */
export class Playhead {
  readonly wanted: Signal<number>;
  readonly shown = signal<ShownFrame | null>(null);
  readonly playing = signal(false);
  /** Of playing: 1 is the recording's own pace. */
  readonly speed = signal(1);
  /** The picture width that each camera's view needs, and 0 for a hidden one; none until the views are laid out. */
  readonly widths = signal<readonly number[] | null>(null);
  readonly frame: ReadonlySignal<number> = computed(() => this.shown.value?.frame ?? this.wanted.value);
  /** After a step or a jump, until that frame is on screen. */
  readonly seeking: ReadonlySignal<boolean> = computed(
    () => !this.playing.value && this.wanted.value !== this.frame.value,
  );

  private stride = 1;
  private jumped = true;
  /** The frames that playing shows next. They are settled early, so that no picture is loaded in vain. */
  private planned: number[] = [];
  private loading = false;
  /** Counts what makes a load in progress out of date, and what also makes it unfit to show. */
  private requests = 0;
  private holds = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private resting: ReturnType<typeof setTimeout> | undefined;
  private due = 0;
  private restMs = 0;

  constructor(
    private readonly clock: Clock,
    private readonly pictures: Pictures,
    private readonly hasLabels: (frame: number) => boolean,
    start: number,
    /** Resolves once the screen has been painted. */
    private readonly painted: () => Promise<unknown> = () => Promise.resolve(),
  ) {
    this.wanted = signal(clock.step(start, 0));
  }

  /** Returns the way to stop. */
  start(): () => void {
    const labelled = computed(() => this.hasLabels(this.wanted.value));
    const stop = effect(() => {
      const [frame, widths, hasLabels] = [this.wanted.value, this.widths.value, labelled.value];
      untracked(() => void this.present(frame, widths, hasLabels));
    });
    const stopSharpening = this.playing.subscribe(() => this.sharpenAtRest());
    return () => {
      stop();
      stopSharpening();
      this.pause();
      this.requests++;
    };
  }

  goTo(frame: number): void {
    this.pause();
    this.jumped = true;
    this.wanted.value = this.clock.step(frame, 0);
  }

  step(frames: number): void {
    this.stride = frames;
    this.pause();
    this.jumped = false;
    this.wanted.value = this.clock.step(this.wanted.value, frames);
  }

  /** Stays on the frame now on screen, which an edit is about to be made in. */
  hold(): void {
    this.holds++;
    this.goTo(this.frame.value);
  }

  play(): void {
    this.playing.value = true;
    this.stride = 1;
    this.due = performance.now();
    const { wanted, clock } = this;
    wanted.value = wanted.value === clock.last ? clock.first : clock.step(wanted.value, 1);
    if (clock.count < 2) this.pause();
  }

  /** Jumps to a frame, shows it for a moment, and plays on. */
  playFrom(frame: number, restMs: number): void {
    this.goTo(frame);
    this.playing.value = true;
    this.stride = 1;
    this.restMs = restMs;
    this.due = performance.now();
    if (this.shown.value?.frame === this.wanted.value) this.advanceFrom(this.wanted.value);
  }

  pause(): void {
    this.restMs = 0;
    this.planned = [];
    clearTimeout(this.timer);
    this.playing.value = false;
  }

  /** Tries again for pictures that could not be loaded. */
  retry(): void {
    if (this.shown.peek()?.pictures.includes("failed")) void this.present(this.wanted.peek(), this.widths.peek());
  }

  /** One frame loads at a time, then the newest asked for, so dragging the scrubber piles up no requests. */
  private async present(frame: number, widths: readonly number[] | null, labelled = true): Promise<void> {
    const [request, holds] = [++this.requests, this.holds];
    if (this.loading || !widths) return;
    this.loading = true;
    const loaded = this.pictures.loadPreviews(frame, widths);
    // A held key may ask for the next frame before this one is here, and would then never get to fetch ahead.
    if (!this.jumped) this.prefetch(frame, widths);
    await loaded;
    this.loading = false;
    const fit = labelled && this.hasLabels(frame) && (holds === this.holds || frame === this.wanted.value);
    if (fit) this.show(frame, widths);
    if (request !== this.requests) return this.present(this.wanted.value, this.widths.value);
    if (!fit) return;
    if (this.playing.value) this.advanceFrom(frame);
    this.sharpenAtRest();
    await this.fetchAhead(frame, widths, () => request === this.requests);
  }

  /** While playing, two at a time, so that the server works on one while the browser decodes the other. */
  private async fetchAhead(frame: number, widths: readonly number[], isCurrent: () => boolean): Promise<void> {
    const load = (ahead: number) =>
      this.pictures.loadPreviews(this.planned[ahead - 1] ?? this.clock.step(frame, ahead * this.stride), widths);
    this.prefetch(frame, widths);
    for (let ahead = 1; ahead <= this.pictures.lookahead(widths); ahead++) {
      const playing = this.playing.value;
      if (ahead === URGENT_AHEAD + 1 && !playing) await this.painted();
      if (!isCurrent()) return;
      const nearest = load(ahead);
      if (playing) void load(ahead + 1);
      await nearest;
    }
  }

  private prefetch(frame: number, widths: readonly number[]): void {
    const far = this.jumped && !this.playing.value ? 0 : FETCHED_AHEAD / Math.abs(this.stride);
    const length = Math.max(this.pictures.lookahead(widths), far);
    const coming = Array.from({ length }, (_, index) => this.clock.step(frame, (index + 1) * this.stride));
    this.pictures.prefetch(coming, widths);
  }

  private show(frame: number, widths: readonly number[]): void {
    const shown = this.shown.peek();
    const widthOf = (picture?: Picture) => (typeof picture === "object" ? picture.width : 0);
    // Very large pictures can push the others of their own frame out of the cache.
    const pictures = this.pictures.atHand(frame, widths).map((picture, camera) => {
      const old = shown?.frame === frame && widths[camera] ? shown.pictures[camera] : undefined;
      return old && widthOf(old) > widthOf(picture) ? old : picture;
    });
    if (shown?.frame === frame && pictures.every((picture, camera) => picture === shown.pictures[camera])) return;
    this.pictures.onScreen = pictures;
    this.shown.value = { frame, pictures };
  }

  private sharpenAtRest(): void {
    clearTimeout(this.resting);
    if (!this.playing.peek()) this.resting = setTimeout(() => void this.sharpen(), REST_MS);
  }

  /** One picture at a time and the widest first, which leaves the browser's few connections free for saving. */
  private async sharpen(): Promise<void> {
    const [request, frame, widths] = [this.requests, this.wanted.value, this.widths.value];
    if (!widths || this.shown.value?.frame !== frame) return;
    const widestFirst = [...widths.entries()].sort(([, a], [, b]) => b - a);
    for (let ahead = 0; ahead <= this.pictures.lookahead(widths, { sharp: true }); ahead++) {
      for (const [camera, width] of widestFirst) {
        await this.pictures.loadSharp(this.clock.step(frame, ahead * this.stride), camera, width);
        if (request !== this.requests) return;
        this.show(frame, widths);
      }
    }
  }

  /** At the recording's own pace: the further behind it is, the more frames it leaves out. */
  private advanceFrom(frame: number): void {
    const { clock } = this;
    if (frame === clock.last) return this.pause();
    const [speed, now] = [this.speed.value, performance.now()];
    const fps = (clock.count - 1) / (clock.timeOf(clock.last) - clock.timeOf(clock.first));
    this.stride = Math.max(Math.round((speed * fps) / SMOOTH_FPS), 1);
    const behind = clamp(now - this.due, 0, MOST_BEHIND_MS);
    const frames = this.stride * (1 + Math.floor(behind / BEHIND_MS));
    this.planned = this.planned.filter((each) => each > frame);
    while (this.planned.length <= this.pictures.lookahead(this.widths.value ?? []))
      this.planned.push(clock.step(this.planned.at(-1) ?? frame, frames));
    const [next = frame] = this.planned;
    const gapMs = (1000 * (clock.timeOf(next) - clock.timeOf(frame))) / speed;
    this.due = Math.max(this.due, now - MOST_BEHIND_MS) + gapMs;
    if (this.restMs > 0) this.due = Math.max(this.due, now + this.restMs);
    this.restMs = 0;
    clearTimeout(this.timer);
    // Otherwise a busy browser is given two frames between two paints, and the work on the first is wasted.
    const painted = this.painted();
    const timer = setTimeout(() => {
      void painted.then(() => {
        if (this.timer === timer && this.playing.value) this.wanted.value = next;
      });
    }, this.due - now);
    this.timer = timer;
  }
}
