import { optional } from '../base/async.js';
import { attempt } from '../base/errors.js';
import { labelValue } from '../base/text.js';
import { gauge, toSeconds } from '../metrics/metric.js';
import { WINDOWS } from '../metrics/windows.js';
import { readFixNotes } from '../sources/claude-mem/fix-notes.js';
import { KINDS, type Kind } from '../sources/claude-mem/kinds.js';
import { readSettings } from '../sources/claude-mem/settings.js';
import { readStore } from '../sources/claude-mem/store-and-index.js';
import { readPidFile } from '../sources/claude-mem/worker-address.js';
import { START_JITTER, readWorker } from '../sources/claude-mem/worker.js';
import type { Notes } from '../sources/record/notes.js';
import type { Scan } from '../sources/scan.js';
import type { Collector } from './collector.js';

const DEPENDENCIES = ['claude_cli', 'uvx', 'chroma'];
const MOST_DEPENDENCIES = 10;
/** The record's keys, as its first release wrote them. */
const KEYS = {
  queue: 'ClaudeMemQueueStuck ',
  launch: 'worker_launch',
  start: 'worker_start',
  hung: 'worker_hung',
};

const metrics = {
  up: gauge(
    'worker_up',
    '1 where the worker answers, or its heartbeat shows it alive; 0 where it is stopped or hangs.',
  ),
  polled: gauge(
    'worker_polled',
    '0 where the worker is set to exit when idle, and so is never asked anything.',
  ),
  hung: gauge(
    'worker_hung_seconds',
    'Time awake for which the worker has accepted connections and not answered, or run without its heartbeat. Absent where it does not hang.',
  ),
  ready: gauge('worker_ready', '1 where the worker has finished initialising.'),
  startTime: gauge('worker_start_time_seconds', 'When the answering worker started.'),
  lastLaunch: gauge(
    'worker_last_launch_timestamp_seconds',
    'When a worker last wrote its pid file, whether or not it still runs.',
  ),
  starts: gauge(
    'worker_starts',
    'Worker starts that were seen within that much time awake. A scan sees at most one.',
    ['window'],
  ),
  queueDepth: gauge('worker_queue_depth', "Messages waiting in the worker's queue."),
  queueStuck: gauge(
    'worker_queue_stuck_seconds',
    "Time awake for which the worker's queue was never seen empty and nothing was stored.",
  ),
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

async function lastStoredAt(scan: Scan, kinds: readonly Kind[]): Promise<number | undefined> {
  const store = await optional(readStore, scan);
  return store && Math.max(...kinds.map((kind) => store.kinds[kind].newestAt ?? 0));
}

/** Two slow answers are one hang only if they are close together, with no start and no row in between. */
async function hungFor(scan: Scan, notes: Notes): Promise<number> {
  notes.forgetIfStale(KEYS.hung);
  const storedAt = (await lastStoredAt(scan, KINDS)) ?? 0;
  return notes.sinceActivity(KEYS.hung, Math.max(storedAt, readPidFile(scan)?.startedAt ?? 0));
}

async function queueStuckFor(scan: Scan, notes: Notes, depth?: number): Promise<number | undefined> {
  if (depth === 0) notes.forget(KEYS.queue);
  if (!depth) return depth;
  // Prompts are stored without passing through the queue.
  const storedAt = await lastStoredAt(scan, ['observation', 'summary']);
  return storedAt === undefined ? undefined : notes.sinceActivity(KEYS.queue, storedAt);
}

export const worker: Collector<typeof metrics> = {
  name: 'worker',
  reads: "the worker's passive status routes, or only its heartbeat where it exits when idle",
  metrics,
  async collect(scan, reading, notes) {
    const { state, running } = await readWorker(scan);
    const launchedAt = readPidFile(scan)?.startedAt;
    reading.set(metrics.up, state === 'answering' || state === 'beating');
    reading.set(metrics.polled, !attempt(readSettings, scan)?.exitsWhenIdle);
    if (state !== 'beating') reading.set(metrics.ready, running?.isReady ?? false);
    if (state === 'hung') reading.set(metrics.hung, toSeconds(await hungFor(scan, notes)));
    else notes.forget(KEYS.hung);
    reading.set(metrics.startTime, toSeconds(running?.startedAt));
    reading.set(metrics.lastLaunch, toSeconds(launchedAt));

    // A worker that dies at once is never seen up, but it still writes its pid file.
    const seen = [
      notes.events(KEYS.launch, launchedAt, START_JITTER),
      notes.events(KEYS.start, running?.startedAt, START_JITTER),
    ];
    // A restart by `fix` is no loop, and is meant to end one.
    const since = readFixNotes(scan).restartedAt;
    const ages = seen.map((times) =>
      times.flatMap((time) => (time > since ? scan.record.awakeSince(time) : [])),
    );
    for (const { size, window } of WINDOWS)
      reading.set(metrics.starts, Math.max(...ages.map((own) => own.filter((age) => age < size).length)), {
        window,
      });

    if (state === 'stopped') notes.forget(KEYS.queue);
    reading.set(metrics.queueDepth, running?.queueDepth);
    reading.set(metrics.queueStuck, toSeconds(await queueStuckFor(scan, notes, running?.queueDepth)));
    reading.set(metrics.storeMismatch, running?.servesOtherStore);
    const degraded = running?.degraded?.map(labelValue);
    if (!degraded) return;
    for (const dependency of [...new Set([...DEPENDENCIES, ...degraded])].slice(0, MOST_DEPENDENCIES))
      reading.set(metrics.degraded, degraded.includes(dependency), { dependency });
  },
};
