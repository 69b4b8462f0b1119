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

function restAfterWalk(outcome: Outcome<{ filesVisited: number }> | undefined): number {
  const files = outcome?.ok ? outcome.value.filesVisited : 0;
  if (files <= 100) return 0;
  return (files <= 5000 ? 5 : 10) * MINUTE;
}

/**
 * A walk over few files is repeated for every scrape. One over many is repeated in the background.
 * The fingerprint is a cheap sign of the changes that must show at once: when it differs, the last walk is void.
 */
export function folderWalk<T extends { filesVisited: number }>(source: string) {
  const current = kept(() => new Memo<Background<T>>());
  return async (scan: Scan, walk: () => Promise<T>, fingerprint = ''): Promise<T> => {
    const create = () => new Background<T>(scan.options.clock, restAfterWalk);
    const background = await current(scan).get([fingerprint], scan.now, create);
    await background.refresh(
      walk,
      restAfterWalk(background.last) > 0 ? 0 : scan.budget.total,
      scan.budget.maxAge,
    );
    return background.answer(source);
  };
}
