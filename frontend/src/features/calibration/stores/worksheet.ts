/** The marks being edited, solved again after each change. */

import { batch, computed, signal } from "@preact/signals";
import type { Marks, Server, Solution } from "../../../api/calibrating";
import { History, type Direction } from "../../../sync/history";
import {
  allOf,
  awaited,
  blank,
  isLine,
  isThere,
  kindOf,
  placed,
  withMark,
  type Kind,
  type Mark,
  type Part,
  type Pixel,
} from "./marks";
import type { MarksSync } from "./marks-sync";

const SOLVE_AFTER_MS = 500;

export class Worksheet {
  readonly marks = computed(() => this.sync.marks.value);
  readonly history = new History<Marks>();
  /** A mark that has no click yet is here alone, and is not saved. */
  private readonly chosen = signal<Mark | null>(null);
  readonly selected = computed(() => {
    const chosen = this.chosen.value;
    return chosen && (allOf(this.marks.value).find(({ id }) => id === chosen.id) ?? chosen);
  });
  /** The moment on screen, in seconds; null for the first that all cameras have. */
  readonly time = signal<number | null>(null);

  readonly solved = signal<{ marks?: Marks; solution?: Solution; error?: unknown }>({});
  readonly solving = computed(() => this.solved.value.marks !== this.marks.value);

  private timer: ReturnType<typeof setTimeout> | undefined;
  private solves = Promise.resolve();

  constructor(
    private readonly server: Pick<Server, "solve">,
    readonly sync: MarksSync,
  ) {}

  /** Starts saving and solving, and returns the way to stop. */
  start(): () => void {
    const stop = this.marks.subscribe(() => this.solveSoon(SOLVE_AFTER_MS));
    this.solveSoon(0);
    void this.sync.run();
    return () => {
      stop();
      clearTimeout(this.timer);
      this.sync.stop();
    };
  }

  select(mark: Mark | null): void {
    this.chosen.value = mark;
    if (mark && !isLine(mark) && mark.time !== null) this.time.value = mark.time;
  }

  begin(kind: Kind): void {
    this.select(blank(this.marks.value, kind));
  }

  /** A click in a view places the selected mark or, if that is there already, begins the next of its kind. */
  click(camera: string, pixel: Pixel, time: number): void {
    const selected = this.selected.value;
    const wanted = selected && awaited(selected, camera) !== null && isThere(selected, time);
    const mark = wanted ? selected : blank(this.marks.value, selected ? kindOf(selected) : "floor");
    const timed = !isLine(mark) && mark.kind === "person" ? { ...mark, time: mark.time ?? time } : mark;
    this.place(timed, camera, awaited(mark, camera) ?? "pixels", pixel);
  }

  place(mark: Mark, camera: string, part: Part, pixel: Pixel | null): void {
    this.put(placed(mark, camera, part, pixel));
  }

  put(mark: Mark): void {
    this.change(withMark(this.marks.value, mark));
    this.chosen.value = mark;
  }

  change(marks: Marks): void {
    this.history.record(this.marks.value);
    this.show(() => this.sync.save(marks));
  }

  travel(direction: Direction): void {
    this.history.travel(direction, (marks) => {
      const left = this.marks.value;
      this.show(() => this.sync.save(marks));
      return left;
    });
  }

  /** After a refusal. Taking the others' marks can be undone. */
  settle(keep: "mine" | "theirs"): void {
    if (keep === "theirs") this.history.record(this.marks.value);
    this.show(() => this.sync.settle(keep));
  }

  /** For when the cameras have changed under the same marks. */
  solveAgain(): void {
    this.solved.value = { solution: this.solved.value.solution };
    this.solveSoon(0);
  }

  /** If the selected mark goes, a blank one of its kind takes its place. */
  private show(change: () => void): void {
    const selected = this.selected.value;
    batch(() => {
      change();
      if (selected && !allOf(this.marks.value).some(({ id }) => id === selected.id)) this.begin(kindOf(selected));
    });
  }

  /** Once things have been quiet for a while, and never twice at once. */
  private solveSoon(quietMs: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.solves = this.solves.then(() => this.solve());
    }, quietMs);
  }

  private async solve(): Promise<void> {
    if (!this.solving.value) return;
    const marks = this.marks.value;
    this.solved.value = await this.server.solve(marks).then(
      (solution) => ({ marks, solution }),
      (error: unknown) => ({ marks, error }),
    );
  }
}
