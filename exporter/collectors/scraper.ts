import { type Outcome, forEachYielding, yieldToEventLoop, settle, shared, within } from '../base/async.js';
import type { Collector } from './collector.js';
import { PendingError, SourceError } from '../base/errors.js';
import type { Log } from '../base/log.js';
import { Reading, type Sample, gauge, toSeconds } from '../metrics/metric.js';
import { VERSION } from '../base/package.js';
import type { Facts } from '../sources/facts.js';
import type { Clock } from '../base/time.js';

export const ownMetrics = {
  success: gauge('collector_success', '1 where the collector read its source; otherwise it has no samples.', [
    'collector',
  ]),
  duration: gauge(
    'collector_duration_seconds',
    'How long the collector took, waits for shared reads included.',
    ['collector'],
  ),
  lastSuccess: gauge(
    'collector_last_success_timestamp_seconds',
    'When the collector last succeeded. Absent until it has.',
    ['collector'],
  ),
  build: gauge('exporter_build_info', "The exporter's own version.", ['version']),
};

export interface Scrape {
  /** By collector, for those that worked. */
  readings: Map<string, Reading>;
  /** By collector, for those that failed. */
  errors: Map<string, SourceError>;
  own: Sample[];
}

export interface ScraperOptions {
  collectors: Collector[];
  /** What to do about a read that outlasts its time. */
  timeoutFix: string;
  clock: Clock;
  log: Log;
}

/** Times one collector, catches its failure, and logs only when its state changes. */
class Runner {
  #succeededAt: number | undefined;
  #reported: string | undefined;

  readonly #read = shared((facts: Facts, errors: SourceError[]) =>
    settle(async () => {
      const reading = new Reading();
      await this.collector.collect(facts, reading, errors);
      return reading;
    }),
  );

  constructor(
    readonly collector: Collector,
    private readonly options: ScraperOptions,
  ) {}

  async run(facts: Facts, deadline: number, errors: SourceError[]) {
    const startedAt = performance.now();
    const outcome: Outcome<Reading> = (await within(deadline - startedAt, this.#read(facts, errors))) ?? {
      ok: false,
      error: new SourceError('the read did not finish in time', this.options.timeoutFix),
    };
    if (outcome.ok) this.#succeededAt = this.options.clock();
    this.#report(outcome.ok ? undefined : outcome.error);
    return {
      name: this.collector.name,
      outcome,
      duration: performance.now() - startedAt,
      succeededAt: this.#succeededAt,
    };
  }

  #report(error: SourceError | undefined): void {
    if (error instanceof PendingError || error?.message === this.#reported) return;
    this.#reported = error?.message;
    const collector = this.collector.name;
    if (error)
      this.options.log('warn', 'collector failed', { collector, cause: error.message, fix: error.fix });
    else this.options.log('info', 'collector recovered', { collector });
  }
}

export function createScraper(options: ScraperOptions): (facts: Facts, timeoutMs: number) => Promise<Scrape> {
  const runners = options.collectors.map((collector) => new Runner(collector, options));
  const turns = [false, true].map((isLast) =>
    runners.filter(({ collector }) => Boolean(collector.isLast) === isLast),
  );
  return async (facts, timeoutMs) => {
    const deadline = performance.now() + timeoutMs;
    const results: Awaited<ReturnType<Runner['run']>>[] = [];
    for (const turn of turns) {
      const met = results.flatMap(({ outcome }) => (outcome.ok ? [] : outcome.error));
      const runs: ReturnType<Runner['run']>[] = [];
      await forEachYielding(turn, (runner) => runs.push(runner.run(facts, deadline, met)));
      results.push(...(await Promise.all(runs)));
    }
    await yieldToEventLoop();

    const readings = new Map<string, Reading>();
    const errors = new Map<string, SourceError>();
    const own = new Reading();
    for (const { name: collector, outcome, duration, succeededAt } of results) {
      if (outcome.ok) readings.set(collector, outcome.value);
      else errors.set(collector, outcome.error);
      own.set(ownMetrics.success, outcome.ok, { collector });
      own.set(ownMetrics.duration, toSeconds(duration), { collector });
      own.set(ownMetrics.lastSuccess, toSeconds(succeededAt), { collector });
    }
    options.log('debug', 'scraped', {
      failed: errors.size,
      milliseconds: Math.round(performance.now() - deadline + timeoutMs),
    });
    own.set(ownMetrics.build, 1, { version: VERSION });
    return { readings, errors, own: own.samples };
  };
}
