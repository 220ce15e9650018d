import { computed, effect, signal, untracked, type ReadonlySignal } from "@preact/signals";
import type { Candidate, CandidateSource, Point } from "../../api/types";
import type { Clock, FrameRange } from "../../geometry/clock";
import { interpolate, type Cuboid } from "../../geometry/cuboid";
import { countLeading } from "../../geometry/numbers";
import { clamp, groundDistance } from "../../geometry/points";
import { computedList } from "../../sync/computed-list";
import type { Labels } from "../../sync/labels";
import { isDone, type NoteState } from "../../sync/notes";
import type { Outbox } from "../../sync/outbox";
import type { Person } from "./person";
import type { Playhead } from "./playhead";

const BLOCK_S = 10;
const BLOCK_FRAMES = { least: 10, most: 500 };
/** After a change of the labels, so that a run of edits costs one request. */
const REST_MS = 500;
const RETRY_MS = 10_000;
/** As on the server: whoever stands this near is the candidate. */
const TAKEN_M = 0.25;

/** A candidate in the frame on screen. */
export interface Faint {
  readonly cuboid: Cuboid;
  /** Null once it has been accepted, until its track arrives. */
  readonly candidate: Candidate | null;
}

/** What is needed of the editor. */
interface Surroundings {
  readonly clock: Clock;
  readonly playhead: Playhead;
  readonly frame: number;
  readonly ready: ReadonlySignal<boolean>;
  readonly labels: Labels;
  readonly notes: NoteState;
  readonly outbox: Outbox;
  readonly settledPeople: ReadonlySignal<readonly Person[]>;
}

interface Block {
  readonly revision: number;
  readonly candidates: readonly Candidate[];
}

export const framesOf = ({ points }: Candidate): FrameRange => ({
  first: points[0]?.frame ?? 0,
  last: points.at(-1)?.frame ?? 0,
});

function cuboidOn(points: readonly Point[], frame: number, clock: Clock): Cuboid | undefined {
  const index = countLeading(points, (point) => point.frame <= frame);
  const [before, after] = [points[index - 1], points[index]];
  if (before?.frame === frame) return before.cuboid;
  if (!before || !after) return undefined;
  const start = clock.timeOf(before.frame);
  const share = (clock.timeOf(frame) - start) / (clock.timeOf(after.frame) - start);
  return interpolate(before.cuboid, after.cuboid, share, clock.ground);
}

/** What runs tracked but did not propose, around the frame on screen. Nothing waits for it. */
export class Candidates {
  readonly shown = signal(true);

  private readonly blocks = signal<ReadonlyMap<number, Block>>(new Map());
  private readonly blockFrames: number;
  private readonly revision = computed(() => this.editor.labels.notedRevision.value);
  private timer: ReturnType<typeof setTimeout> | undefined;
  private loading = false;
  private running = false;

  /** The blocks to hold, the most urgent first. The next one is read ahead, for stepping and playing. */
  private readonly needed = computedList(() => {
    const { clock, playhead, frame, ready } = this.editor;
    if (!this.shown.value || !ready.value) return [];
    const own = this.indexOfBlock(playhead.wanted.value);
    return [own, this.indexOfBlock(frame), own + 1].filter((index) => index * this.blockFrames < clock.count);
  });

  /** A block may be older than the labels, so what they now rule out is left out here. */
  readonly here = computedList((): Faint[] => {
    const { clock, frame, outbox, notes, settledPeople, ready } = this.editor;
    if (!this.shown.value || !ready.value || isDone(notes, { first: frame, last: frame })) return [];
    const faint = (points: readonly Point[], candidate: Candidate | null) => {
      const cuboid = cuboidOn(points, frame, clock);
      return cuboid ? [{ cuboid, candidate }] : [];
    };
    const accepted = outbox.pending.value.flatMap(({ operation: { change } }) =>
      change.kind === "accept_candidate" ? faint(change.points, null) : [],
    );
    const taken = [...settledPeople.value, ...accepted];
    const open = (this.blocks.value.get(this.indexOfBlock(frame))?.candidates ?? [])
      .flatMap((candidate) => faint(candidate.points, candidate))
      .filter(({ cuboid }) => taken.every((other) => groundDistance(other.cuboid, cuboid) >= TAKEN_M));
    return [...accepted, ...open];
  });

  constructor(
    private readonly editor: Surroundings,
    private readonly source: CandidateSource,
  ) {
    const { clock } = editor;
    const perSecond = (clock.count - 1) / (clock.timeOf(clock.last) - clock.timeOf(clock.first)) || 1;
    this.blockFrames = clamp(Math.round(BLOCK_S * perSecond), BLOCK_FRAMES.least, BLOCK_FRAMES.most);
  }

  /** Returns the way to stop. */
  start(): () => void {
    this.running = true;
    const stop = effect(() => {
      if (this.next() === undefined) return;
      const missing = this.needed.value.some((index) => !this.blocks.value.has(index));
      if (missing) untracked(() => void this.load());
      else this.loadIn(REST_MS);
    });
    return () => {
      this.running = false;
      clearTimeout(this.timer);
      stop();
    };
  }

  private indexOfBlock(frame: number): number {
    return Math.floor(this.editor.clock.indexOf(frame) / this.blockFrames);
  }

  private next(): number | undefined {
    const [needed, blocks, revision] = [this.needed.value, this.blocks.value, this.revision.value];
    return needed.find((index) => !blocks.has(index)) ?? needed.find((each) => blocks.get(each)?.revision !== revision);
  }

  private loadIn(ms: number): void {
    clearTimeout(this.timer);
    if (this.running) this.timer = setTimeout(() => void this.load(), ms);
  }

  /** One request at a time, so dragging the scrubber piles up none. */
  private async load(): Promise<void> {
    const [index, revision, { clock }] = [this.next(), this.revision.value, this.editor];
    if (this.loading || index === undefined) return;
    this.loading = true;
    const start = index * this.blockFrames;
    const range = { first: clock.frameAt(start), last: clock.frameAt(start + this.blockFrames - 1) };
    const candidates = await this.source(range).catch(() => null);
    this.loading = false;
    if (!candidates) return this.loadIn(RETRY_MS);
    const kept = [...this.blocks.value].filter(([each]) => Math.abs(each - index) <= 2);
    this.blocks.value = new Map([...kept, [index, { revision, candidates }]]);
  }
}
