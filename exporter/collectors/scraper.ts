import { type Settled, forEachYielding, settle, within, yieldToEventLoop } from '../base/async.js';
import type { Scan } from '../sources/scan.js';
import { type Collector, Reading, gauge, toSeconds } from './collector.js';
import { PendingError, SourceError } from '../base/errors.js';
import type { Render } from '../base/private-text.js';
import type { Log } from '../base/log.js';
import { VERSION } from '../base/package.js';
import type { Clock } from '../base/time.js';

export const ownMetrics = {
  success: gauge('collector_success', '1 where the collector read its source.', ['collector']),
  duration: gauge('collector_duration_seconds', 'Time taken, including shared reads.', ['collector']),
  lastSuccess: gauge('collector_last_success_timestamp_seconds', 'When it last succeeded, if ever.', [
    'collector',
  ]),
  failedDeliveries: gauge('notify_failed_deliveries', 'Failed deliveries in a row to --notify.url.'),
  build: gauge('exporter_build_info', "The exporter's version.", ['version']),
};

export interface Scrape {
  readings: Map<string, Reading>;
  errors: Map<string, SourceError>;
  own: Reading;
}

export interface ScraperOptions {
  collectors: Collector[];
  /** Its report says itself what failed, so nothing is logged. */
  isOneShot: boolean;
  clock: Clock;
  log: Log;
  render: Render;
}

interface Run {
  done: Promise<unknown>;
  outcome?: Settled<Reading>;
  endedAt?: number;
}

class Runner {
  #succeededAt: number | undefined;
  #reported: string | undefined;
  #run: Run | undefined;

  constructor(
    private readonly collector: Collector,
    private readonly options: ScraperOptions,
  ) {}

  /** One that outlasts its scan is not begun again beside itself. */
  begin(scan: Scan, errors: SourceError[]): Run {
    if (this.#run && !this.#run.outcome) return this.#run;
    const reading = new Reading();
    const run: Run = {
      done: settle(() => this.collector.collect(scan, reading, errors)).then((outcome) => {
        run.outcome = outcome.ok ? { ok: true, value: reading.finish() } : outcome;
        run.endedAt = performance.now();
      }),
    };
    return (this.#run = run);
  }

  record(run: Run, startedAt: number, { readings, errors, own }: Scrape): void {
    const { isOneShot, clock, log, render } = this.options;
    const { outcome = { ok: false, error: lateError(isOneShot) }, endedAt = performance.now() } = run;
    const labels = { collector: this.collector.name };
    const error = outcome.ok ? undefined : outcome.error;
    if (outcome.ok) readings.set(labels.collector, outcome.value);
    if (error) errors.set(labels.collector, error);
    else this.#succeededAt = clock();
    own.set(ownMetrics.success, outcome.ok, labels);
    own.set(ownMetrics.duration, toSeconds(endedAt - startedAt), labels);
    own.set(ownMetrics.lastSuccess, toSeconds(this.#succeededAt), labels);

    if (isOneShot || error instanceof PendingError || error?.message === this.#reported) return;
    this.#reported = error?.message;
    if (error)
      log('warn', 'collector failed', { ...labels, cause: error.rendered(render).message, fix: error.fix });
    else log('info', 'collector recovered', labels);
  }
}

const lateError = (isOneShot: boolean) =>
  new SourceError(
    'the read did not finish in time',
    isOneShot
      ? 'Run it again with a longer --check.timeout, such as 1m.'
      : 'It goes on in the background. If this lasts, raise the scrape timeout.',
  );

export function createScraper(options: ScraperOptions): (scan: Scan, timeoutMs: number) => Promise<Scrape> {
  const runnersWhere = (isLast: boolean) =>
    options.collectors.filter((one) => Boolean(one.isLast) === isLast).map((one) => new Runner(one, options));
  const turns = [runnersWhere(false), runnersWhere(true)];
  return async (scan, timeoutMs) => {
    const startedAt = performance.now();
    const scrape: Scrape = { readings: new Map(), errors: new Map(), own: new Reading() };
    for (const turn of turns) {
      const errors = [...scrape.errors.values()];
      const begun: { runner: Runner; at: number; run: Run }[] = [];
      await forEachYielding(turn, (runner) =>
        begun.push({ runner, at: performance.now(), run: runner.begin(scan, errors) }),
      );
      await within(startedAt + timeoutMs - performance.now(), Promise.all(begun.map(({ run }) => run.done)));
      for (const { runner, at, run } of begun) runner.record(run, at, scrape);
    }
    scrape.own.set(ownMetrics.build, 1, { version: VERSION });
    scrape.own.finish();
    await yieldToEventLoop();
    const milliseconds = Math.round(performance.now() - startedAt);
    options.log('debug', 'scraped', { failed: scrape.errors.size, milliseconds });
    return scrape;
  };
}
