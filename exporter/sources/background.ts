import { type Outcome, settle, unwrap, within } from '../async.js';
import { PendingError } from '../errors.js';
import { type Clock, MINUTE, hasElapsed } from '../time.js';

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

  /** Begins a read if one is due, and waits for it for at most `patience`. */
  async refresh(read: () => Promise<T>, patience: number): Promise<void> {
    const last = this.#last;
    if (!last || hasElapsed(last.at, this.clock(), this.restAfter(last.outcome))) {
      this.#inFlight ??= settle(read).then((outcome) => {
        this.#last = { outcome, at: this.clock() };
        this.#inFlight = undefined;
      });
    }
    if (this.#inFlight && patience > 0) await within(patience, this.#inFlight);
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
  #current: { landmark: string; background: Background<T> } | undefined;

  constructor(
    private readonly source: string,
    private readonly clock: Clock,
  ) {}

  /** `landmark` is a cheap sign of the changes that must show at once: when it differs, the last walk is void. */
  async read(walk: () => Promise<T>, patience: number, landmark = ''): Promise<T> {
    if (this.#current?.landmark !== landmark) {
      const restAfter = (outcome: Outcome<T>) => (isLarge(outcome) ? REST_AFTER_MANY : 0);
      this.#current = { landmark, background: new Background(this.clock, restAfter) };
    }
    const { background } = this.#current;
    await background.refresh(walk, isLarge(background.last) ? 0 : patience);
    return background.answer(this.source);
  }
}

const isLarge = (outcome: Outcome<{ filesVisited: number }> | undefined): boolean =>
  outcome?.ok === true && outcome.value.filesVisited > FEW_FILES;
