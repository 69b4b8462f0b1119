import type { Metric, Reading } from '../metrics/metric.js';
import type { Facts } from '../sources/facts.js';

export interface Collector<Metrics extends Record<string, Metric> = Record<string, Metric>> {
  name: string;
  /** What it reads, for the help, the landing page and the metric reference. */
  reads: string;
  isOptIn?: boolean;
  metrics: Metrics;
  /** If it throws, nothing that it set is served. */
  collect(facts: Facts, reading: Reading): Promise<void> | void;
}
