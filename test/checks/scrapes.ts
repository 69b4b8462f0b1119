// Made-up scrapes, and the judge's verdict on them. Times are in seconds.
import { configureAlert, thresholdsOf } from '../../exporter/checks/alert.js';
import { FAILURES } from '../../exporter/checks/all.js';
import { COLLECTORS } from '../../exporter/collectors/all.js';
import { ownMetrics } from '../../exporter/collectors/scraper.js';
import { judge } from '../../exporter/judge/verdicts.js';
import { View } from '../../exporter/metrics/expression.js';
import { byMetric, parseSeries } from '../support/scrape.js';

export const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
export const NOW = Math.floor(Date.now() / 1000);

export const METRICS = [...COLLECTORS.map(({ metrics }) => metrics), ownMetrics].flatMap(Object.values);

const USUAL = {
  capture_local: 1,
  'exporter_build_info{version="1.0.0"}': 1,
  ...Object.fromEntries(COLLECTORS.map(({ name }) => [`collector_success{collector="${name}"}`, 1])),
};
export const unreadable = (collector) => ({ [`collector_success{collector="${collector}"}`]: 0 });
export const switchedOff = (collector) => ({ [`collector_success{collector="${collector}"}`]: undefined });

/** A key is a series without the prefix. */
export const samplesOf = (values) =>
  Object.entries(values).map(([series, value]) => {
    const { name, labels } = parseSeries(series);
    const metric = METRICS.find((known) => known.name === `claude_mem_${name}`);
    if (metric?.labels.toSorted().join() !== Object.keys(labels).sort().join())
      throw new Error(`There is no series ${series}; the labels are ${metric?.labels}.`);
    return { metric, labels, value };
  });

/** Every collector works unless the values say otherwise. Undefined removes a series. */
export const scrapeOf = (values) =>
  samplesOf({ ...USUAL, ...values }).filter(({ value }) => value !== undefined);

export function withDefaults(definition, choices = {}) {
  const { name } = FAILURES.find(({ alerts }) => alerts.includes(definition)) ?? { name: 'made_up' };
  const limits = Object.fromEntries(thresholdsOf(definition).map(([key, , fallback]) => [key, fallback]));
  const { severity } = definition;
  return configureAlert(definition, name, { isOn: true, severity, extraLabels: {}, limits, ...choices });
}

/** `heldFor` is for how long the record has seen a fault that only the judge can time. */
export function judged(alerts, samples, { now = NOW * 1000, heldFor = DAY } = {}) {
  const view = new View(byMetric(samples), now);
  const errors = view
    .samplesOf(ownMetrics.success)
    .filter(({ value }) => value === 0)
    .map(({ labels }) => [labels.collector, { message: `${labels.collector} is broken`, fix: 'Mend it.' }]);
  const timer = (_alert, subjects) => subjects.map(() => heldFor * 1000);
  return { samples, view, errors: new Map(errors), verdicts: judge(alerts, view, new Map(errors), timer) };
}
