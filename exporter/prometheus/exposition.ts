// The only import of the client library, whose successor needs a newer Node.
import { Gauge, Registry } from 'prom-client';
import type { Metric, Sample } from '../metrics/metric.js';

export const CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** A fresh registry, so that no earlier value lingers. */
function renderMetric({ name, help, labels: labelNames }: Metric, samples: Sample[]): Promise<string> {
  const registry = new Registry();
  const gauge = new Gauge({ name, help, labelNames, registers: [registry] });
  for (const { labels, value } of samples) gauge.set(labels, value);
  return registry.metrics();
}

const isSame = (a: Sample, b: Sample | undefined) =>
  a.value === b?.value && a.metric.labels.every((name) => a.labels[name] === b.labels[name]);

/** Rendering is the dearest part of a scrape, and most metrics have not changed since the last. */
const rendered = new WeakMap<Metric, { samples: Sample[]; text: Promise<string> }>();

/** A metric without samples is left out: an unset gauge would read as zero. */
export async function renderSamples(all: Sample[]): Promise<string> {
  const byMetric = new Map<Metric, Sample[]>();
  for (const sample of all) {
    const samples = byMetric.get(sample.metric);
    if (samples) samples.push(sample);
    else byMetric.set(sample.metric, [sample]);
  }
  const texts = [...byMetric].map(([metric, samples]) => {
    const last = rendered.get(metric);
    if (
      last?.samples.length === samples.length &&
      samples.every((sample, place) => isSame(sample, last.samples[place]))
    ) {
      return last.text;
    }
    const text = renderMetric(metric, samples);
    rendered.set(metric, { samples, text });
    return text;
  });
  return (await Promise.all(texts)).join('\n');
}
