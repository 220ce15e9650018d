import { batch, signal } from "@preact/signals";
import { messageOf } from "../../api/errors";
import type { SweepClip } from "../../api/types";
import type { FrameRange } from "../../geometry/clock";
import type { Editor } from "./editor";

/** The views show a clip's first frame for this long, so that the eye can find the person. */
const FIND_MS = 300;

const repeats = (clip: SweepClip, earlier: SweepClip) => {
  const middle = (clip.first + clip.last) / 2;
  return clip.identity === earlier.identity && earlier.first < middle && middle < earlier.last;
};

/** Plays the doubtful seconds of tracks one after another. Pausing stays on a clip, so that it can be corrected. */
export class Sweep {
  /** Null while there is no sweep. */
  readonly place = signal<{ clip: SweepClip; number: number; count: number } | null>(null);
  readonly loading = signal(false);

  private shown: SweepClip[] = [];
  private waiting: SweepClip[] = [];
  /** The server ranks a few minutes at a time. `revision` is of the labels that it ranked. */
  private ranked: { first: number; next: number | null; revision: number } | null = null;

  constructor(
    private readonly editor: Editor,
    private readonly range: () => FrameRange | null,
    private readonly closeIn: () => void,
  ) {}

  /** Returns the way to stop. */
  start(): () => void {
    const { playhead } = this.editor;
    let before = playhead.frame.peek();
    return playhead.frame.subscribe((frame) => {
      const last = this.place.peek()?.clip.last;
      // Playing may leave out the last frame itself.
      const ended = last !== undefined && (frame === last || (before < last && last < frame));
      if (ended && playhead.playing.peek()) queueMicrotask(() => void this.next());
      before = frame;
    });
  }

  async next(): Promise<void> {
    if (this.loading.value) return;
    this.editor.playhead.hold();
    let clip = this.shown[this.place.value?.number ?? 0];
    if (!clip) {
      this.loading.value = true;
      try {
        clip = await this.unseen();
      } catch (error) {
        return this.editor.say(messageOf(error));
      } finally {
        this.loading.value = false;
      }
      if (clip) this.shown.push(clip);
    }
    if (clip) return this.play(clip);
    this.editor.say(this.place.value ? "The sweep is finished." : "No track has a doubtful second to show.");
    this.stop();
  }

  /** Plays the clip on screen again or, right at its start, the one before. */
  previous(): void {
    if (!this.place.value || this.loading.value) return;
    const { clip, number } = this.place.value;
    const early = this.editor.playhead.wanted.value <= (3 * clip.first + clip.last) / 4;
    this.play((early && this.shown[number - 2]) || clip);
  }

  stop(): void {
    this.editor.playhead.hold();
    this.place.value = null;
    [this.shown, this.waiting, this.ranked] = [[], [], null];
  }

  /** After an edit, the rest is ranked again: the edit may have settled it, or changed who is who. */
  private async unseen(): Promise<SweepClip | undefined> {
    const { sync, labels, clock } = this.editor;
    if (!(await sync.saved())) throw new Error("The sweep needs your changes to be saved first.");
    if (!this.ranked || this.ranked.revision < (labels.replica.value?.revision ?? 0))
      await this.rank(this.ranked?.first ?? this.range()?.first ?? clock.first);
    while (this.waiting.length === 0 && this.ranked?.next) await this.rank(this.ranked.next);
    return this.waiting.shift();
  }

  private async rank(first: number): Promise<void> {
    const last = this.range()?.last ?? this.editor.clock.last;
    const { clips, next, revision } = await this.editor.server.sweep({ first, last });
    this.ranked = { first, next, revision };
    this.waiting = clips.filter((clip) => !this.shown.some((earlier) => repeats(clip, earlier)));
  }

  private play(clip: SweepClip): void {
    const { playhead, selection } = this.editor;
    batch(() => {
      this.place.value = { clip, number: this.shown.indexOf(clip) + 1, count: this.shown.length + this.waiting.length };
      selection.value = [clip.identity];
      playhead.playFrom(clip.first, FIND_MS);
      this.closeIn();
    });
  }
}
