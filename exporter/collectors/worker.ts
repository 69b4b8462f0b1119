import { gauge, toSeconds } from '../metrics/metric.js';
import type { Collector } from './collector.js';

const DEPENDENCIES = ['claude_cli', 'uvx', 'chroma'];
const MOST_DEPENDENCIES = 10;

const metrics = {
  up: gauge('worker_up', '1 where the worker answers; 0 where it is stopped or hangs.'),
  ready: gauge('worker_ready', '1 where the worker has finished initialising.'),
  startTime: gauge('worker_start_time_seconds', 'When the answering worker started.'),
  lastLaunch: gauge(
    'worker_last_launch_timestamp_seconds',
    'When a worker last wrote its pid file, whether or not it still runs.',
  ),
  queueDepth: gauge('worker_queue_depth', "Messages waiting in the worker's queue."),
  degraded: gauge(
    'worker_dependency_degraded',
    '1 where the worker reports trouble with a program it needs.',
    ['dependency'],
  ),
  storeMismatch: gauge(
    'worker_store_mismatch',
    '1 where the worker serves another data dir than the one watched.',
  ),
};

export const worker: Collector<typeof metrics> = {
  name: 'worker',
  reads: "the worker's passive status routes",
  metrics,
  async collect(facts, reading) {
    const running = await facts.worker();
    reading.set(metrics.up, running !== undefined);
    reading.set(metrics.ready, running?.isReady ?? false);
    reading.set(metrics.startTime, toSeconds(running?.startedAt));
    reading.set(metrics.lastLaunch, toSeconds(facts.pidFile()?.startedAt));
    reading.set(metrics.queueDepth, running?.queueDepth);
    reading.set(metrics.storeMismatch, running?.servesOtherStore);
    const degraded = running?.degraded;
    if (!degraded) return;
    for (const dependency of [...new Set([...DEPENDENCIES, ...degraded])].slice(0, MOST_DEPENDENCIES)) {
      reading.set(metrics.degraded, degraded.includes(dependency), { dependency });
    }
  },
};
