import { setImmediate } from 'node:timers/promises';
import { type SourceError, toSourceError } from './errors.js';

export type Outcome<T> = { ok: true; value: T } | { ok: false; error: SourceError };

export async function settle<T>(read: () => T | Promise<T>): Promise<Outcome<T>> {
  try {
    return { ok: true, value: await read() };
  } catch (error) {
    return { ok: false, error: toSourceError(error) };
  }
}

export function unwrap<T>(outcome: Outcome<T>): T {
  if (outcome.ok) return outcome.value;
  throw outcome.error;
}

/** For a read that only refines an answer, and whose failure another collector reports. */
export async function optional<Arguments extends unknown[], T>(
  read: (...input: Arguments) => T | Promise<T>,
  ...input: Arguments
): Promise<T | undefined> {
  try {
    return await read(...input);
  } catch {
    return undefined;
  }
}

/** Callers that arrive during a read share it, whatever arguments they bring. */
export function shared<Arguments extends unknown[], T>(
  read: (...input: Arguments) => Promise<T>,
): (...input: Arguments) => Promise<T> {
  let inFlight: Promise<T> | undefined;
  return (...input) => (inFlight ??= read(...input).finally(() => (inFlight = undefined)));
}

/** Computes once for each object, and keeps the result for as long as that object lives. */
export function memoised<Key extends object, T>(compute: (key: Key) => T): (key: Key) => T {
  const results = new WeakMap<Key, T>();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key) as T;
  };
}

/** The work's result, or undefined once the time is up. The work itself goes on. */
export async function within<T>(milliseconds: number, work: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), milliseconds);
  });
  try {
    return await Promise.race([work, timeout]);
  } finally {
    clearTimeout(timer);
  }
}

let lastInLine = Promise.resolve();

/** Waits for a turn of the event loop that no other caller shares, so that a request waits for one step of work at most. */
export const yieldToEventLoop = (): Promise<void> => (lastInLine = lastInLine.then(() => setImmediate()));

const TURN_MILLISECONDS = 10;

/** Long loops of cheap synchronous calls run through this, so that requests and signals get their turn. */
export async function forEachYielding<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void> {
  let startedAt = performance.now();
  for (const item of items) {
    visit(item);
    if (performance.now() - startedAt < TURN_MILLISECONDS) continue;
    await yieldToEventLoop();
    startedAt = performance.now();
  }
}

/** Holds a result until one of its inputs changes or it expires. */
export class Memo<T> {
  #last: { inputs: unknown[]; at: number; value: T } | undefined;

  constructor(private readonly expiryOf: (value: T, at: number) => number = () => Infinity) {}

  async get(inputs: unknown[], now: number, compute: () => T | Promise<T>): Promise<T> {
    const last = this.#last;
    const isFresh = last && now >= last.at && now < this.expiryOf(last.value, last.at);
    if (isFresh && inputs.every((input, position) => input === last.inputs[position])) return last.value;
    this.#last = { inputs, at: now, value: await compute() };
    return this.#last.value;
  }
}
