import { effect, signal, untracked } from "@preact/signals";
import { messageOf } from "../../api/errors";
import type { BoxSource, Detections, StoredSet } from "../../api/types";
import type { Clock } from "../../geometry/clock";
import type { Playhead } from "./playhead";

const BLOCK_FRAMES = 25;
/** A detector's set grows while it runs. This is also when a request that failed is sent again. */
const REFRESH_MS = 10_000;

/** In the pixels of its camera's picture. */
export interface Box {
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
  readonly doubtful?: boolean;
  /** What the detector or the file calls it. */
  readonly label?: string | undefined;
}

export interface FrameBoxes {
  readonly set: StoredSet | undefined;
  readonly boxes: readonly (Box & { readonly camera: number })[];
}

/** By frame. It lacks the frames that were not searched. */
type Block = ReadonlyMap<number, FrameBoxes>;

function blockOf({ sets, frames }: Detections): Block {
  return new Map(
    frames.map(({ frame, detection_set, boxes: rows, labels }) => {
      const set = sets.find(({ id }) => id === detection_set);
      const boxes = rows.map(([camera = 0, left = 0, top = 0, width = 0, height = 0, score = 0], row) => {
        const doubtful = score < (set?.confident_score ?? -Infinity);
        return { camera, left, top, width, height, doubtful, label: labels[row] };
      });
      return [frame, { set, boxes }];
    }),
  );
}

/** The stored 2D boxes around the frame on screen. Nothing is read while they are hidden. */
export class OverlaidBoxes {
  readonly shown = signal(false);
  /** The id of the one set to show. Without one, each frame shows the first set that has boxes there. */
  readonly chosen = signal<number | undefined>(undefined);
  /** Null until the first answer. */
  readonly sets = signal<readonly StoredSet[] | null>(null);
  readonly failure = signal<string | null>(null);

  private readonly blocks = signal<ReadonlyMap<number, Block>>(new Map());
  /** The blocks that were read since the last refresh. */
  private readonly fresh = new Set<number>();
  private loading = false;
  private running = false;

  constructor(
    private readonly source: BoxSource,
    private readonly clock: Clock,
    private readonly playhead: Pick<Playhead, "wanted" | "frame">,
  ) {}

  /** Undefined while that frame's boxes are on their way, and null if it was not searched. */
  at(frame: number): FrameBoxes | null | undefined {
    const block = this.blocks.value.get(this.indexOfBlock(frame));
    return block && (block.get(frame) ?? null);
  }

  /** Among the frames that are held. A detector searches only a few frames a second. */
  nearestWithBoxes(frame: number): number | undefined {
    const held = [...this.blocks.value.values()].flatMap((block) => [...block]);
    const frames = held.filter(([, { boxes }]) => boxes.length > 0).map(([each]) => each);
    return frames.sort((a, b) => Math.abs(a - frame) - Math.abs(b - frame) || b - a)[0];
  }

  /** Returns the way to stop. */
  start(): () => void {
    this.running = true;
    const forget = () => {
      this.blocks.value = new Map();
      this.failure.value = null;
      this.fresh.clear();
    };
    const timer = setInterval(() => {
      this.fresh.clear();
      void this.load();
    }, REFRESH_MS);
    const stops = [
      this.shown.subscribe(forget),
      this.chosen.subscribe(forget),
      // Reading the blocks here also starts the loading again whenever they are forgotten.
      effect(() => {
        if (this.shown.value && this.needed().some((index) => !this.blocks.value.has(index)))
          untracked(() => void this.load());
      }),
    ];
    return () => {
      this.running = false;
      clearInterval(timer);
      stops.forEach((stop) => stop());
    };
  }

  private indexOfBlock(frame: number): number {
    return Math.floor(this.clock.indexOf(frame) / BLOCK_FRAMES);
  }

  /** The most urgent first. With the neighbours, so that stepping and playing find the next block already there. */
  private needed(): number[] {
    const [wanted, onScreen] = [this.playhead.wanted.value, this.playhead.frame.value];
    const own = this.indexOfBlock(wanted);
    const blocks = [own, this.indexOfBlock(onScreen), own + 1, own - 1];
    return blocks.filter((index) => index >= 0 && index * BLOCK_FRAMES < this.clock.count);
  }

  private next(): number | undefined {
    if (!this.running || !this.shown.value) return undefined;
    const needed = this.needed();
    return needed.find((index) => !this.blocks.value.has(index)) ?? needed.find((index) => !this.fresh.has(index));
  }

  /** One request at a time, so dragging the scrubber piles up none. */
  private async load(): Promise<void> {
    if (this.loading) return;
    this.loading = true;
    try {
      for (let index = this.next(); index !== undefined; index = this.next()) await this.read(index);
    } catch (error) {
      this.failure.value = messageOf(error);
    }
    this.loading = false;
  }

  private async read(index: number): Promise<void> {
    const [start, set] = [index * BLOCK_FRAMES, this.chosen.value];
    const range = { first: this.clock.frameAt(start), last: this.clock.frameAt(start + BLOCK_FRAMES - 1) };
    const answer = await this.source(range, set);
    if (set !== this.chosen.value) return;
    const needed = this.needed();
    this.fresh.add(index);
    this.sets.value = answer.sets;
    this.failure.value = null;
    const kept = [...this.blocks.value].filter(([each]) => needed.includes(each));
    this.blocks.value = new Map([...kept, [index, blockOf(answer)]]);
  }
}
