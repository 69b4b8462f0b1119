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
