import { type Outcome, settle, unwrap, within } from '../../base/async.js';
import { PendingError } from '../../base/errors.js';
import { type Clock, MINUTE, hasElapsed } from '../../base/time.js';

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
  async refresh(read: () => Promise<T>, waitMs: number): Promise<void> {
    const last = this.#last;
    if (!last || hasElapsed(last.at, this.clock(), this.restAfter(last.outcome))) {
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

/** A walk over few files is repeated for every scrape. One over many is repeated in the background. */
export class Walk<T extends { filesVisited: number }> {
  #current: { fingerprint: string; background: Background<T> } | undefined;

  constructor(
    private readonly source: string,
    private readonly clock: Clock,
  ) {}

  /** `fingerprint` is a cheap sign of the changes that must show at once: when it differs, the last walk is void. */
  async read(walk: () => Promise<T>, waitMs: number, fingerprint = ''): Promise<T> {
    if (this.#current?.fingerprint !== fingerprint) {
      const restAfter = (outcome: Outcome<T>) => (isLarge(outcome) ? REST_AFTER_MANY : 0);
      this.#current = { fingerprint, background: new Background(this.clock, restAfter) };
    }
    const { background } = this.#current;
    await background.refresh(walk, isLarge(background.last) ? 0 : waitMs);
    return background.answer(this.source);
  }
}

const isLarge = (outcome: Outcome<{ filesVisited: number }> | undefined): boolean =>
  outcome?.ok === true && outcome.value.filesVisited > FEW_FILES;
