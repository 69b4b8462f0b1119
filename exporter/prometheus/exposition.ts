// The only import of the client library, whose successor needs a newer Node.
import { Gauge, Registry } from 'prom-client';
import { type Metric, type Sample, type Samples, areSameSeries } from '../metrics/metric.js';
import { NEVER, untilChanged } from '../sources/cache.js';

export const CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** HELP, TYPE and a line for each sample. From a fresh registry, so that no earlier value lingers. */
async function linesOf({ name, help, labels: labelNames }: Metric, samples: Sample[]): Promise<string[]> {
  const registry = new Registry();
  const gauge = new Gauge({ name, help, labelNames, registers: [registry] });
  for (const { labels, value } of samples) gauge.set(labels, value);
  return (await registry.metrics()).split('\n');
}

const lastRendered = new WeakMap<Metric, { samples: Sample[]; lines: string[] }>();

/** A new row changes one project's samples, so the others keep their lines. */
const renderMetric = untilChanged(NEVER, async (samples: Sample[], metric: Metric) => {
  const last = lastRendered.get(metric);
  const known = last && areSameSeries(samples, last.samples) ? last.lines : [];
  const kept = samples.map(({ value }, index) => value === last?.samples[index]?.value && known[index]);
  const changed = samples.filter((_sample, index) => !kept[index]);
  const [help, type, ...fresh] = await linesOf(metric, changed);
  const lines = kept.map((line) => line || fresh.shift()).filter(Boolean) as string[];
  // Samples that share their labels become one line, which no position then finds.
  if (lines.length === samples.length) lastRendered.set(metric, { samples, lines });
  return Buffer.from(`${help}\n${type}\n${lines.join('\n')}\n\n`);
});

/** A metric without samples is left out: an unset gauge would read as zero. */
export async function renderSamples(all: Samples): Promise<Buffer> {
  const texts = await Promise.all([...all].map(([metric, samples]) => renderMetric(samples, metric)));
  // No blank line follows the last.
  return Buffer.concat(texts).subarray(0, -1);
}
