/** The marks being edited: kept in the browser until the server has them, and solved again after each change. */

import { computed, signal } from "@preact/signals";
import type { Marks, Server, Solution, StoredMarks } from "../../../api/calibrating";
import { statusOf } from "../../../api/errors";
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

const SAVE_AFTER_MS = 300;
const SOLVE_AFTER_MS = 500;
const RETRY_MS = 3000;

export class Worksheet {
  readonly marks;
  /** A mark that has no click yet is here alone, and is not saved. */
  private readonly chosen = signal<Mark | null>(null);
  readonly selected = computed(() => {
    const chosen = this.chosen.value;
    return chosen && (allOf(this.marks.value).find(({ id }) => id === chosen.id) ?? chosen);
  });
  /** The moment on screen, in seconds; null for the first that all cameras have. */
  readonly time = signal<number | null>(null);
  readonly past = signal<readonly Marks[]>([]);
  readonly future = signal<readonly Marks[]>([]);

  private readonly stored;
  readonly unsaved = computed(() => this.stored.value !== this.marks.value);
  readonly saveError = signal<unknown>(null);
  readonly solved = signal<{ marks?: Marks; solution?: Solution; error?: unknown }>({});
  readonly solving = computed(() => this.solved.value.marks !== this.marks.value);

  private revision: number;
  private readonly saveSoon = oneAtATime(() => this.save());
  private readonly solveSoon = oneAtATime(() => this.solve());

  constructor(
    private readonly server: Pick<Server, "marks" | "saveMarks" | "solve">,
    stored: Pick<StoredMarks, "revision" | "marks">,
    private readonly draft: { read: () => unknown; write: (value: unknown) => void },
  ) {
    const kept = draft.read() as typeof stored | undefined;
    this.stored = signal(stored.marks);
    this.marks = signal((kept ?? stored).marks);
    this.revision = (kept ?? stored).revision;
    this.saveSoon(0);
    this.solveSoon(0);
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
    this.past.value = [...this.past.value, this.marks.value];
    this.future.value = [];
    this.show(marks);
  }

  travel(direction: "undo" | "redo"): void {
    const [from, to] = direction === "undo" ? [this.past, this.future] : [this.future, this.past];
    const marks = from.value.at(-1);
    if (!marks) return;
    [from.value, to.value] = [from.value.slice(0, -1), [...to.value, this.marks.value]];
    this.show(marks);
  }

  /** After a conflict. Taking the others' marks can be undone. */
  async settle(keep: "mine" | "theirs"): Promise<void> {
    const { revision, marks } = await this.server.marks();
    [this.revision, this.stored.value, this.saveError.value] = [revision, marks, null];
    if (keep === "theirs") this.change(marks);
    else this.show(this.marks.value);
  }

  /** For when the cameras have changed under the same marks. */
  solveAgain(): void {
    this.solved.value = { solution: this.solved.value.solution };
    this.solveSoon(0);
  }

  private show(marks: Marks): void {
    const selected = this.selected.value;
    this.marks.value = marks;
    if (selected && !allOf(marks).some(({ id }) => id === selected.id)) this.begin(kindOf(selected));
    this.keep();
    this.saveSoon(SAVE_AFTER_MS);
    this.solveSoon(SOLVE_AFTER_MS);
  }

  private keep(): void {
    this.draft.write(this.unsaved.value ? { revision: this.revision, marks: this.marks.value } : undefined);
  }

  private async save(): Promise<void> {
    if (!this.unsaved.value) return;
    const marks = this.marks.value;
    try {
      this.revision = await this.server.saveMarks(this.revision, marks);
      [this.stored.value, this.saveError.value] = [marks, null];
      this.keep();
    } catch (error) {
      this.saveError.value = error;
      if (![400, 409].includes(statusOf(error))) this.saveSoon(RETRY_MS);
    }
  }

  private async solve(): Promise<void> {
    const marks = this.marks.value;
    this.solved.value = await this.server.solve(marks).then(
      (solution) => ({ marks, solution }),
      (error: unknown) => ({ marks, error }),
    );
  }
}

/** Runs `work` once things have been quiet for a while, and never twice at once. */
function oneAtATime(work: () => Promise<void>): (quietMs: number) => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let last = Promise.resolve();
  let queued = false;
  const queue = () => {
    if (queued) return;
    queued = true;
    last = last.then(() => {
      queued = false;
      return work();
    });
  };
  return (quietMs) => {
    clearTimeout(timer);
    timer = setTimeout(queue, quietMs);
  };
}
