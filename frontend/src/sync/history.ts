import type { Signal } from "@preact/signals";
import { kept, type KeyValueStore } from "./storage";

const MOST_STEPS = 1000;

export interface Step {
  /** The operation to revert: on the redo stack, an undo. */
  readonly id: string;
  readonly summary: string;
  readonly frame: number;
  /** The people whom it changes. */
  readonly identities?: readonly string[];
}

export type Direction = "undo" | "redo";

/** Undo and redo as two stacks of operation ids. The server holds the diffs, so no tool has undo code. */
export class History {
  readonly done: Signal<readonly Step[]>;
  readonly undone: Signal<readonly Step[]>;

  /** Both stacks are kept in storage, so that they outlive a reload. */
  constructor(storage: KeyValueStore, prefix: string) {
    this.done = kept<readonly Step[]>(storage, `undo:${prefix}`, [], Array.isArray);
    this.undone = kept<readonly Step[]>(storage, `redo:${prefix}`, [], Array.isArray);
  }

  record(step: Step): void {
    this.done.value = [...this.done.value.slice(1 - MOST_STEPS), step];
    this.undone.value = [];
  }

  /** Moves the newest step to the other stack, where it goes by the id of the operation that `revert` makes. */
  travel(direction: Direction, revert: (step: Step) => string): Step | undefined {
    const [from, to] = this.stacks(direction);
    const step = from.value.at(-1);
    if (step) {
      from.value = from.value.slice(0, -1);
      to.value = [...to.value, { ...step, id: revert(step) }];
    }
    return step;
  }

  next(direction: Direction): Step | undefined {
    return this.stacks(direction)[0].value.at(-1);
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
    for (const stack of [this.done, this.undone]) stack.value = stack.peek().filter((step) => !ids.includes(step.id));
  }

  private stacks(direction: Direction) {
    return direction === "undo" ? ([this.done, this.undone] as const) : ([this.undone, this.done] as const);
  }
}
