import type { SourceError } from '../base/errors.js';
import { type Metric, Reading } from '../metrics/metric.js';
import { NEVER, untilChanged } from '../sources/cache.js';
import type { Scan } from '../sources/scan.js';

export * from '../metrics/metric.js';

export interface Collector<Metrics extends Record<string, Metric> = Record<string, Metric>> {
  name: string;
  reads: string;
  isOptIn?: boolean;
  /** Unless it is switched itself, it is on where that collector is. It stands apart so that each fails alone. */
  follows?: string;
  /** It runs after the others, and is given their errors. */
  isLast?: boolean;
  metrics: Metrics;
  /** If it throws, nothing that it set is served. */
  collect(scan: Scan, reading: Reading, errors: SourceError[]): Promise<void> | void;
}

/** For the many samples that follow from one fact alone: they are made once, and serve for as long as it stands. */
export const readingOf = <Fact extends object>(fill: (reading: Reading, fact: Fact) => void) =>
  untilChanged(NEVER, (fact: Fact): Reading => {
    const reading = new Reading();
    fill(reading, fact);
    return reading.finish();
  });
