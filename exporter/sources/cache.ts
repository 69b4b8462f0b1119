// The three ways in which a read is kept: for one scan, until its inputs change, and in the background.
import { type Settled, settle, unwrap, within } from '../base/async.js';
import { PendingError } from '../base/errors.js';
import { hasElapsed } from '../base/time.js';
import type { Scan } from './scan.js';

/** Read once in a scan, however many collectors ask. A read that outlasts its scan serves the next one too. */
export function perScan<T>(read: (scan: Scan) => T): (scan: Scan) => T {
  const unfinished = new WeakMap<object, T>();
  return (scan) => {
    if (scan.known.has(read)) return scan.known.get(read) as T;
    const value = unfinished.get(scan.options) ?? read(scan);
    scan.known.set(read, value);
    if (value instanceof Promise) {
      const finish = () => unfinished.delete(scan.options);
      unfinished.set(scan.options, value);
      value.then(finish, finish);
    }
    return value;
  };
}

/** For a result that is kept for as long as its owner: the monitor of a scan, or any other object. */
export const NEVER = (): unknown[] => [];

const isScan = (owner: unknown): owner is Scan =>
  typeof owner === 'object' && owner !== null && 'known' in owner;

type Entry<T> = { inputs: unknown[]; value: T; at: number; expiresAt: number };

/**
 * Keeps one result for each first argument: a path, an object, or a scan, which stands for its monitor.
 * A result that time alone can change says when in its `expiresAt`. A failure is not kept.
 */
export function untilChanged<T, Given extends [owner: string | object, ...unknown[]] = [Scan]>(
  inputsOf: NoInfer<(...given: Given) => unknown[]>,
  read: (...given: Given) => T,
): (...given: Given) => T {
  const [byPath, byObject] = [new Map<unknown, Entry<T>>(), new WeakMap<object, Entry<T>>()];
  return (...given) => {
    const first = given[0];
    const owner = isScan(first) ? first.options : (first as object);
    const now = isScan(first) ? first.now : 0;
    const entries = typeof first === 'string' ? byPath : byObject;
    const inputs = inputsOf(...given);
    const last = entries.get(owner);
    const isCurrent = last && (last.expiresAt === Infinity || (now >= last.at && now < last.expiresAt));
    if (isCurrent && inputs.every((input, index) => input === last.inputs[index])) return last.value;
    const entry = { inputs, value: read(...given), at: now, expiresAt: Infinity };
    const noteExpiry = (value: unknown) =>
      (entry.expiresAt = (value as Partial<Entry<T>> | undefined)?.expiresAt ?? Infinity);
    if (entry.value instanceof Promise) entry.value.then(noteExpiry, () => (entry.expiresAt = -Infinity));
    else noteExpiry(entry.value);
    entries.set(owner, entry);
    return entry.value;
  };
}

interface Schedule<T> {
  name: string;
  /** How long an outcome stands before the next read begins. */
  every: (last: Settled<T>, scan: Scan) => number;
  /** How long a scan waits for a read that is under way. */
  wait: (scan: Scan, last: Settled<T> | undefined) => number;
  /** A cheap sign of the changes that void the last outcome at once. */
  inputs?: (scan: Scan) => unknown[];
}

/** A slow read that runs beside scrapes. Scans start it, not timers. */
export function inBackground<Seen, T extends Seen, Given extends unknown[] = []>(
  { name, every, wait, inputs = NEVER }: Schedule<Seen>,
  read: (scan: Scan, ...given: Given) => Promise<T>,
): (scan: Scan, ...given: Given) => Promise<T> {
  const jobOf = untilChanged<{ last?: Settled<T>; at: number; running?: Promise<void> }>(inputs, () => ({
    at: 0,
  }));
  return async (scan, ...given) => {
    const { clock } = scan.options;
    const job = jobOf(scan);
    if (!job.last || hasElapsed(job.at, clock(), every(job.last, scan)))
      job.running ??= settle(() => read(scan, ...given)).then((last) => {
        Object.assign(job, { last, at: clock(), running: undefined });
      });
    const patience = wait(scan, job.last);
    if (job.running && patience > 0) await within(patience, job.running);
    if (!job.last) throw new PendingError(name);
    return unwrap(job.last);
  };
}
