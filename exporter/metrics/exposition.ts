// The only import of the client library, whose successor needs a newer Node.
import { Gauge, Registry } from 'prom-client';
import type { Metric, Sample } from './metric.js';

export const CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** A fresh registry, holding only gauges that have a sample: an unset gauge would read as zero. */
export function renderSamples(samples: Sample[]): Promise<string> {
  const registry = new Registry();
  const gauges = new Map<Metric, Gauge>();
  for (const { metric, labels, value } of samples) {
    let gauge = gauges.get(metric);
    if (!gauge) {
      gauge = new Gauge({
        name: metric.name,
        help: metric.help,
        labelNames: metric.labels,
        registers: [registry],
      });
      gauges.set(metric, gauge);
    }
    gauge.set(labels, value);
  }
  return registry.metrics();
}
