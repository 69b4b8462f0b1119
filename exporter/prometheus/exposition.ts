// The only import of the client library, whose successor needs a newer Node.
import { Gauge, Registry } from 'prom-client';
import { type Metric, type Sample, groupByMetric } from '../metrics/metric.js';

export const CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** A fresh registry, so that no earlier value lingers. */
async function renderMetric({ name, help, labels: labelNames }: Metric, samples: Sample[]): Promise<Buffer> {
  const registry = new Registry();
  const gauge = new Gauge({ name, help, labelNames, registers: [registry] });
  for (const { labels, value } of samples) gauge.set(labels, value);
  return Buffer.from(`${await registry.metrics()}\n`);
}

function isSame(a: Sample, b: Sample | undefined): boolean {
  if (a === b) return true;
  if (a.value !== b?.value) return false;
  for (const name of a.metric.labels) if (a.labels[name] !== b.labels[name]) return false;
  return true;
}

/** Rendering is the dearest part of a scrape, and most metrics have not changed since the last. */
const rendered = new WeakMap<Metric, { samples: Sample[]; text: Buffer }>();

/** A metric without samples is left out: an unset gauge would read as zero. */
export async function renderSamples(all: Sample[]): Promise<Buffer> {
  const texts: Buffer[] = [];
  for (const [metric, samples] of groupByMetric(all)) {
    let last = rendered.get(metric);
    const known = last?.samples ?? [];
    if (!last || known.length !== samples.length || !samples.every((one, at) => isSame(one, known[at])))
      rendered.set(metric, (last = { samples, text: await renderMetric(metric, samples) }));
    texts.push(last.text);
  }
  // No blank line follows the last.
  return Buffer.concat(texts).subarray(0, -1);
}
