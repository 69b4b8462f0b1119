import * as COLLECTORS_BY_KEY from './by-key.js';
import type { Collector, Metric } from './collector.js';

export const COLLECTORS: Collector[] = Object.values(COLLECTORS_BY_KEY);

export const collectorsOf = (wanted: Metric[]): string[] =>
  COLLECTORS.flatMap(({ name, metrics }) =>
    Object.values(metrics).some((metric) => wanted.includes(metric)) ? name : [],
  );
