export function sumOf<T>(items: Iterable<T>, valueOf: (item: T) => number): number {
  let sum = 0;
  for (const item of items) sum += valueOf(item);
  return sum;
}

// Not `Math.min(...times)`, which a long list overflows.
export const earliest = (times: number[]): number | undefined =>
  times.length > 0 ? times.reduce((a, b) => Math.min(a, b)) : undefined;

export const latest = (times: number[]): number | undefined =>
  times.length > 0 ? times.reduce((a, b) => Math.max(a, b)) : undefined;

export function lowerBound(sorted: ArrayLike<number>, value: number, length = sorted.length): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? 0) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function grown<T extends Float64Array | Uint32Array | Uint8Array>(from: T, size: number): T {
  const to = new (from.constructor as new (size: number) => T)(size);
  to.set(from);
  return to;
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

export const recordOf = <Key extends string, T>(keys: readonly Key[], valueOf: (key: Key) => T) =>
  Object.fromEntries(keys.map((key) => [key, valueOf(key)])) as Record<Key, T>;
