/** How many of the leading items pass, given that once one fails the rest do. */
export function countLeading<T>(items: readonly T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The first on a tie. */
export const minBy = <T>(items: readonly T[], cost: (item: T) => number): T | undefined =>
  items.toSorted((a, b) => cost(a) - cost(b))[0];

/** Linear between pairs of [x, y] that are in order of x, and level beyond them, as NumPy's `interp`. 0 if there are none. */
export function interp(pairs: readonly (readonly number[])[], at: number): number {
  const count = countLeading(pairs, ([x = 0]) => x <= at);
  const [x0 = 0, y0 = 0] = pairs[Math.max(count - 1, 0)] ?? [];
  const [x1 = x0, y1 = y0] = pairs[count] ?? [];
  return x0 === x1 ? y0 : y0 + ((at - x0) / (x1 - x0)) * (y1 - y0);
}
