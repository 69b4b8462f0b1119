import { Memo, type Outcome, settle, unwrap, within } from '../../base/async.js';
import { PendingError } from '../../base/errors.js';
import { type Clock, MINUTE, hasElapsed } from '../../base/time.js';
import { type Scan, kept } from '../scan.js';

/** A slow read that runs beside scrapes. Scrapes start it, not timers: an unwatched exporter does nothing. */
export class Background<T> {
  #last: { outcome: Outcome<T>; at: number } | undefined;
  #inFlight: Promise<void> | undefined;

  constructor(
    private readonly clock: Clock,
    /** How long an outcome stands before the next read begins. */
    private readonly restAfter: (outcome: Outcome<T>) => number,
  ) {}

  get last(): Outcome<T> | undefined {
    return this.#last?.outcome;
  }

  /** Begins a read if one is due, and waits for it for at most `waitMs`. */
  async refresh(read: () => Promise<T>, waitMs: number, maxAge = Infinity): Promise<void> {
    const last = this.#last;
    if (!last || hasElapsed(last.at, this.clock(), Math.min(maxAge, this.restAfter(last.outcome)))) {
      this.#inFlight ??= settle(read).then((outcome) => {
        this.#last = { outcome, at: this.clock() };
        this.#inFlight = undefined;
      });
    }
    if (this.#inFlight && waitMs > 0) await within(waitMs, this.#inFlight);
  }

  answer(source: string): T {
    if (!this.#last) throw new PendingError(source);
    return unwrap(this.#last.outcome);
  }
}

const FEW_FILES = 100;
const REST_AFTER_MANY = 5 * MINUTE;

/**
 * A walk over few files is repeated for every scrape. One over many is repeated in the background.
 * The fingerprint is a cheap sign of the changes that must show at once: when it differs, the last walk is void.
 */
export function folderWalk<T extends { filesVisited: number }>(source: string) {
  const current = kept(() => new Memo<Background<T>>());
  const restAfter = (outcome: Outcome<T>) => (isLarge(outcome) ? REST_AFTER_MANY : 0);
  return async (scan: Scan, walk: () => Promise<T>, fingerprint = ''): Promise<T> => {
    const create = () => new Background(scan.options.clock, restAfter);
    const background = await current(scan).get([fingerprint], scan.now, create);
    await background.refresh(walk, isLarge(background.last) ? 0 : scan.budget.total, scan.budget.maxAge);
    return background.answer(source);
  };
}

const isLarge = (outcome: Outcome<{ filesVisited: number }> | undefined): boolean =>
  outcome?.ok === true && outcome.value.filesVisited > FEW_FILES;
