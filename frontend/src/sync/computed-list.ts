import { computed, type ReadonlySignal } from "@preact/signals";

/** A computed list that counts as changed only when one of its items is another. */
export function computedList<T>(compute: () => readonly T[]): ReadonlySignal<readonly T[]> {
  let last: readonly T[] = [];
  return computed(() => {
    const next = compute();
    if (next.length !== last.length || next.some((item, index) => item !== last[index])) last = next;
    return last;
  });
}
