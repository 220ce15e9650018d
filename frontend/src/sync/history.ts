import { batch, signal, type Signal } from "@preact/signals";
import { kept, type KeyValueStore } from "./storage";

const MOST_STEPS = 1000;

export type Direction = "undo" | "redo";

/** Undo and redo as two stacks. A step is whatever its owner needs to go back: an operation, or the earlier state. */
export class History<T> {
  constructor(
    readonly done: Signal<readonly T[]> = signal([]),
    readonly undone: Signal<readonly T[]> = signal([]),
  ) {}

  record(step: T): void {
    this.done.value = [...this.done.value.slice(1 - MOST_STEPS), step];
    this.undone.value = [];
  }

  next(direction: Direction): T | undefined {
    return this.stacks(direction)[0].value.at(-1);
  }

  /** Takes the newest step off. `revert` goes back, and returns the step that would reverse that in turn. */
  travel(direction: Direction, revert: (step: T) => T): T | undefined {
    const [[from, to], step] = [this.stacks(direction), this.next(direction)];
    if (step === undefined) return undefined;
    batch(() => {
      from.value = from.value.slice(0, -1);
      to.value = [...to.value, revert(step)];
    });
    return step;
  }

  protected stacks(direction: Direction) {
    return direction === "undo" ? ([this.done, this.undone] as const) : ([this.undone, this.done] as const);
  }
}

export interface Step {
  /** The operation to revert: on the redo stack, an undo. */
  readonly id: string;
  readonly summary: string;
  readonly frame: number;
  /** The people whom it changes. */
  readonly identities?: readonly string[];
}

/** The server holds the diffs of operations, so no tool has undo code. Both stacks outlive a reload. */
export class OperationHistory extends History<Step> {
  constructor(storage: KeyValueStore, prefix: string) {
    const stack = (direction: Direction) => kept<readonly Step[]>(storage, `${direction}:${prefix}`, [], Array.isArray);
    super(stack("undo"), stack("redo"));
  }

  /** The way to take back the `travel` that is about to be made, should its operation, `reverting`, never be sent. */
  wayBack(direction: Direction): (reverting: string) => void {
    const [from] = this.stacks(direction);
    const [index, newest] = [from.value.length - 1, from.value.slice(-1)];
    return (reverting) => {
      this.forget([reverting]);
      from.value = from.value.toSpliced(index, 0, ...newest);
    };
  }

  /** A refused operation did nothing, so there is nothing of it to revert. */
  forget(ids: readonly string[]): void {
    for (const stack of this.stacks("undo")) stack.value = stack.peek().filter((step) => !ids.includes(step.id));
  }
}
