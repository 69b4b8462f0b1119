import { setImmediate } from 'node:timers/promises';
import { type SourceError, isExpected, toSourceError } from './errors.js';

export type Settled<T> = { ok: true; value: T } | { ok: false; error: SourceError };

export async function settle<T>(read: () => T | Promise<T>): Promise<Settled<T>> {
  try {
    return { ok: true, value: await read() };
  } catch (error) {
    return { ok: false, error: toSourceError(error) };
  }
}

export function unwrap<T>(outcome: Settled<T>): T {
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
  } catch (error) {
    if (!isExpected(error)) throw error;
    return undefined;
  }
}

/** The work's result, or undefined once the time is up. The work itself goes on. */
export function within<T>(milliseconds: number, work: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), milliseconds);
  });
  return Promise.race([work, timeout]).finally(() => clearTimeout(timer));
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
