import { signal } from "@preact/signals";
import { messageOf } from "../../api/errors";
import type { RunTrack } from "../../api/review";
import { within, type Clock, type FrameRange } from "../../geometry/clock";
import type { Cuboid } from "../../geometry/cuboid";
import { framesToHold } from "../../sync/replica";

export interface RunSource {
  readonly id: number;
  /** The run's own numbers of the tracks that a mistake is about. */
  readonly singledOut: readonly number[];
  tracks(range: FrameRange): Promise<RunTrack[]>;
}

export interface RunPerson {
  readonly track: number;
  readonly cuboid: Cuboid;
  readonly singledOut: boolean;
}

/** A past run's own output around the frame on screen. It never changes, so it is only read. */
export class OverlaidRun {
  readonly id: number;
  readonly singledOut: readonly number[];
  readonly shown = signal(true);
  readonly failure = signal<string | null>(null);

  private readonly held = signal<{ range: FrameRange; tracks: readonly RunTrack[] } | null>(null);
  private wanted = 0;
  private loading = false;

  constructor(
    private readonly source: RunSource,
    private readonly clock: Clock,
  ) {
    this.id = source.id;
    this.singledOut = source.singledOut;
  }

  /** Until it does, an empty view does not mean that the run found nobody. */
  covers(frame: number): boolean {
    return this.held.value !== null && within(this.held.value.range, frame);
  }

  peopleAt(frame: number): readonly RunPerson[] {
    if (!this.shown.value || !this.held.value) return [];
    return this.held.value.tracks.flatMap(({ track, points }) => {
      const point = points.find((each) => each.frame === frame);
      return point ? { track, cuboid: point.cuboid, singledOut: this.singledOut.includes(track) } : [];
    });
  }

  /** One request at a time, then the newest frame asked for. After a failure, the next step tries again. */
  load(frame: number): void {
    this.wanted = frame;
    const [range, held] = [framesToHold(frame, this.clock), this.held.peek()?.range];
    if (this.loading || (held?.first === range.first && held.last === range.last)) return;
    this.loading = true;
    this.source.tracks(range).then(
      (tracks) => {
        this.held.value = { range, tracks };
        this.failure.value = null;
        this.loading = false;
        this.load(this.wanted);
      },
      (error: unknown) => {
        this.failure.value = messageOf(error);
        this.loading = false;
      },
    );
  }
}
