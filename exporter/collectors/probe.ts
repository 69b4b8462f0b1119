import { gauge, toSeconds } from '../metrics/metric.js';
import type { Collector } from './collector.js';

const metrics = {
  success: gauge(
    'search_probe_success',
    '1 where the last semantic search went through. Absent while the worker is not ready.',
  ),
  duration: gauge('search_probe_duration_seconds', 'How long the last semantic search of the probe took.'),
};

export const probe: Collector<typeof metrics> = {
  name: 'probe',
  reads: 'one semantic search every 10 minutes, which can start Chroma',
  isOptIn: true,
  metrics,
  async collect(facts, reading) {
    const worker = (await facts.worker()).running;
    if (!worker?.isReady || !worker.headers || worker.servesOtherStore || !facts.settings().chroma) return;
    const result = await facts.probe(worker);
    reading.set(metrics.success, result?.succeeded);
    reading.set(metrics.duration, toSeconds(result?.duration));
  },
};
