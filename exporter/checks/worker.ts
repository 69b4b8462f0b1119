import { capture } from '../collectors/capture.js';
import { processes } from '../collectors/process.js';
import { store } from '../collectors/store.js';
import { worker } from '../collectors/worker.js';
import { count, duration, size } from '../base/values.js';
import { HOUR, MINUTE, exactDuration } from '../base/time.js';
import { defineAlert } from './alert.js';
import { type Expression, select } from '../metrics/expression.js';
import { bytes, number } from './figures.js';
import { age, changes, lowest, seconds } from '../metrics/over-time.js';
import { RESTART, UNLESS_COOLDOWN, UPGRADE } from './repairs.js';

const { metrics } = worker;
const up = select(metrics.up);
const ready = select(metrics.ready);
const queue = select(metrics.queueDepth);
const mismatch = select(metrics.storeMismatch);
const hookFailures = select(capture.metrics.hookFailures);
const whileUp = { where: up.is(1), otherwise: 'the worker is stopped, which is normal on an idle machine' };

const workerUnreachable = defineAlert(
  {
    name: 'ClaudeMemWorkerUnreachable',
    failure: 'worker',
    severity: 'critical',
    summary: 'Hooks cannot reach the worker, so nothing is recorded.',
  },
  { failures: [count, 3], within: [duration, HOUR] },
  (limit) => ({
    firesWhen: `${limit.failures} or more hooks in a row failed to reach the worker, the last within ${exactDuration(limit.within)}, and it is still down`,
    when: hookFailures
      .atLeast(limit.failures)
      .and(age(select(capture.metrics.hookFailed)).below(seconds(limit.within)))
      .and(up.is(0)),
    describe: ({ figure }) =>
      `The last ${figure('failures', number(hookFailures))} hooks could not reach the worker, and it is still down.`,
    fix: () => `Run ${RESTART}. If the worker does not stay up, run ${UPGRADE}.`,
  }),
);

const workerNotReady = defineAlert(
  {
    name: 'ClaudeMemWorkerNotReady',
    failure: 'worker',
    severity: 'warning',
    summary: 'The worker answers, but never finished starting.',
  },
  { for: [duration, 10 * MINUTE] },
  (limit) => ({
    firesWhen: `the worker has been up but not initialised for ${exactDuration(limit.for)}`,
    when: ready.is(0).and(up.is(1)),
    lasting: { duration: limit.for, knownFor: age(select(metrics.startTime)), ifUnproven: 'unknown' },
    applies: whileUp,
    describe: () => 'The worker says "ok", but it has not initialised and stores nothing.',
    fix: ({ data }) =>
      `Run ${RESTART}. If it happens again, the newest file in ${data}/logs says why; then run ${UPGRADE}.`,
  }),
);

const workerRestarting = defineAlert(
  {
    name: 'ClaudeMemWorkerRestarting',
    failure: 'worker',
    severity: 'warning',
    summary: 'The worker is in a restart loop.',
  },
  { starts: [count, 5], within: [duration, 30 * MINUTE] },
  (limit) => {
    // A worker that dies at once is never seen up, but it still writes its pid file.
    const launches = changes(select(metrics.lastLaunch), limit.within, 'worker_launch');
    const seenStarts = changes(select(metrics.startTime), limit.within, 'worker_start');
    const starts = launches.atLeast(seenStarts).or(seenStarts).or(launches);
    const isRecent = (time: Expression) => age(time).below(seconds(limit.within / 2));
    const goesOn = isRecent(select(metrics.lastLaunch)).or(isRecent(select(metrics.startTime)));
    return {
      firesWhen: `the worker started more than ${limit.starts} times in ${exactDuration(limit.within)}, and has not since stayed up for half that time`,
      when: starts.above(limit.starts).and(goesOn),
      staysWhile: goesOn,
      applies: {
        where: up.unless(goesOn),
        otherwise: 'the worker has just started, and one start is not yet a loop',
      },
      describe: ({ figure }) =>
        `The worker keeps restarting, and loses its queue each time. Starts seen in ${exactDuration(limit.within)}: ${figure('starts', number(starts))}.`,
      fix: () =>
        `Two installed versions may be replacing each other: close every Claude Code window, then run ${UPGRADE}.`,
    };
  },
);

const workerStoreMismatch = defineAlert(
  {
    name: 'ClaudeMemWorkerStoreMismatch',
    failure: 'worker',
    severity: 'warning',
    summary: 'The worker writes to another data dir than the one watched.',
  },
  {},
  () => ({
    firesWhen: 'the worker on our port serves another data dir',
    when: mismatch.is(1),
    applies: whileUp,
    undecided: {
      where: ready.is(1).unless(mismatch),
      because: 'the worker did not say which database it serves',
    },
    describe: () => 'The worker on this port serves another data dir, so new memories go elsewhere.',
    fix: () =>
      `If that other folder is the right one, give it to the exporter with --data-dir. If not, correct CLAUDE_MEM_DATA_DIR or CLAUDE_MEM_WORKER_PORT and run ${RESTART}.`,
  }),
);

const queueStuck = defineAlert(
  {
    name: 'ClaudeMemQueueStuck',
    failure: 'worker',
    severity: 'warning',
    summary: "The worker's queue does not drain.",
  },
  { for: [duration, HOUR] },
  (limit) => {
    // Prompts are stored without passing through the queue.
    const lastStored = select(store.metrics.lastStored, { kind: ['observation', 'summary'] });
    const storedWithin = (window: number) => age(lastStored).below(seconds(window));
    return {
      firesWhen: `the queue was never empty and nothing was stored for ${exactDuration(limit.for)}`,
      when: queue.above(0).unless(storedWithin(limit.for)),
      lasting: {
        duration: limit.for,
        holds: queue.above(0),
        progress: (step) =>
          lowest(queue, step)
            .is(0)
            .or(up.is(0))
            .or(storedWithin(2 * step)),
        remaining: lastStored.maxBy().times(-1),
        ifUnproven: 'unknown',
      },
      applies: whileUp,
      undecided: { where: ready.is(1).unless(queue), because: 'the worker did not report its queue' },
      describe: ({ figure }) =>
        `${figure('queued', number(queue))} messages are queued, and nothing is being stored.`,
      fix: () =>
        `Check the observer's login with \`claude\` and \`/login\`. Failing that, run ${RESTART}, which drops the queued messages. ${UNLESS_COOLDOWN}`,
    };
  },
);

const processLeak = defineAlert(
  {
    name: 'ClaudeMemProcessLeak',
    failure: 'worker',
    severity: 'warning',
    summary: 'claude-mem is leaking processes or memory.',
  },
  {
    chroma_processes: [count, 6],
    times_allowed_observers: [count, 2],
    worker_memory: [size, 1.5e9],
    chroma_memory: [size, 4e9],
    for: [duration, 15 * MINUTE],
  },
  (limit) => {
    const { count: running, memory, allowedObservers } = processes.metrics;
    return {
      firesWhen:
        `for ${exactDuration(limit.for)}, there are over ${limit.chroma_processes} Chroma processes or over ${limit.times_allowed_observers} times the allowed observers, ` +
        `or the worker uses over ${size.format(limit.worker_memory)} or Chroma over ${size.format(limit.chroma_memory)}`,
      when: select(running, { role: 'chroma' })
        .above(limit.chroma_processes)
        .or(
          select(running, { role: 'observer' }).above(
            select(allowedObservers).times(limit.times_allowed_observers),
          ),
        )
        .or(select(memory, { role: 'worker' }).above(limit.worker_memory))
        .or(select(memory, { role: 'chroma' }).above(limit.chroma_memory)),
      lasting: { duration: limit.for, ifUnproven: 'failing' },
      describe: ({ figure, label }) =>
        `The ${label('role')} processes number ${figure('processes', number(select(running)))} and use ${figure('memory', bytes(select(memory)))}.`,
      fix: ({ data }) =>
        `Run \`npx claude-mem stop\`, which drops its queue. List what is left with \`ps -Aww -o pid,args | grep '[c]hroma-mcp'\`, and end by pid those that name ${data}/chroma. Then run ${UPGRADE}.`,
    };
  },
);

export const workerAlerts = [
  workerUnreachable,
  workerNotReady,
  workerRestarting,
  workerStoreMismatch,
  queueStuck,
  processLeak,
];
