import { HOUR, MINUTE, SECOND, exactDuration, roughDuration } from '../base/time.js';
import { count, duration, size } from '../base/values.js';
import { capture } from '../collectors/capture.js';
import { hooks } from '../collectors/hooks.js';
import { processes } from '../collectors/process.js';
import { scope } from '../collectors/scope.js';
import { TELLING_RUN, sessions } from '../collectors/sessions.js';
import { store } from '../collectors/store.js';
import { version } from '../collectors/version.js';
import { worker } from '../collectors/worker.js';
import { seconds, select } from '../metrics/expression.js';
import { windowFor } from '../metrics/windows.js';
import { type Failure, defineAlert } from './alert.js';
import { bytes, labelOf, number, small } from './figures.js';
import { OBSERVER_CAUSES, OBSERVER_REPAIRS } from './observer.js';
import { endLeaks, matchDataDir, reinstall, restart, upgrade } from './repairs/worker.js';
import { captureElsewhere } from './settings.js';
import { versionFrom } from './version.js';

/** The observer's first answer after a break comes within this. */
const FIRST_ANSWER = 15 * MINUTE;

const { metrics } = worker;
const up = select(metrics.up);
const ready = select(metrics.ready);
const queue = select(metrics.queueDepth);
const mismatch = select(metrics.storeMismatch);
const hung = select(metrics.hung);
const startTime = select(metrics.startTime);
const whileAnswering = {
  where: up.is(1).and(select(metrics.polled).is(1)),
  otherwise: 'the worker is stopped, does not answer, or exits when idle and so is not asked',
};

const workerUnreachable = defineAlert(
  {
    name: 'ClaudeMemWorkerUnreachable',
    severity: 'critical',
    summary: 'Hooks cannot reach the worker, so nothing is recorded.',
    causedBy: ['ClaudeMemWorkerNotStarting', 'ClaudeMemWorkerHung', 'ClaudeMemSettingsIgnored'],
  },
  { failures: [count, 3], within: [duration, HOUR] },
  (limit) => {
    const failures = select(hooks.metrics.failures);
    return {
      firesWhen: `${limit.failures} or more hooks in a row failed to reach the worker, the last within ${exactDuration(limit.within)} awake, and it is still down`,
      when: failures
        .atLeast(limit.failures)
        .and(select(hooks.metrics.failureAge).below(seconds(limit.within)))
        .and(up.is(0)),
      chosen: captureElsewhere,
      describe: ({ figure }) =>
        `The last ${figure('failures', number(failures))} hooks could not reach the worker, and it is still down.`,
      repairs: [{ repair: reinstall }],
    };
  },
);

const workerNotStarting = defineAlert(
  {
    name: 'ClaudeMemWorkerNotStarting',
    severity: 'critical',
    summary: 'The plugin is on, and its worker does not start.',
  },
  { sessions: [count, TELLING_RUN] },
  (limit) => {
    const unrecorded = select(sessions.metrics.unrecorded);
    return {
      firesWhen: `the plugin is on for every project, the last ${limit.sessions} or more sessions of all left no trace, and the worker is down`,
      when: unrecorded
        .atLeast(limit.sessions)
        .and(up.is(0))
        .and(select(scope.metrics.enabledGlobally).is(1))
        .unless(hung),
      applies: { where: unrecorded, otherwise: "Claude Code's sessions are not captured on this machine" },
      since: select(sessions.metrics.firstUnrecorded),
      describe: ({ figure }) =>
        `The last ${figure('sessions', small(unrecorded))} sessions did not start the worker, and left no trace.`,
      repairs: [{ repair: reinstall }],
    };
  },
);

const workerHung = defineAlert(
  {
    name: 'ClaudeMemWorkerHung',
    severity: 'critical',
    summary: 'The worker accepts connections and does not answer.',
  },
  { for: [duration, 2 * MINUTE] },
  (limit) => ({
    firesWhen: `the worker has accepted connections and not answered, or run without its heartbeat, for ${exactDuration(limit.for)} awake`,
    when: hung,
    lasted: { seconds: hung, atLeast: limit.for, isRecorded: hung },
    describe: () => 'The worker hangs: it runs, and gives no sign of life.',
    repairs: [{ repair: restart }],
  }),
);

const workerNotReady = defineAlert(
  {
    name: 'ClaudeMemWorkerNotReady',
    severity: 'warning',
    summary: 'The worker answers, but never finished starting.',
    causedBy: ['ClaudeMemWorkerRestarting', 'ClaudeMemStoreDamaged'],
  },
  { for: [duration, 10 * MINUTE] },
  (limit) => ({
    firesWhen: `the worker has been up but not initialised for ${exactDuration(limit.for)}`,
    when: ready.is(0).and(up.is(1)),
    lasted: { seconds: startTime.age(), atLeast: limit.for },
    applies: whileAnswering,
    since: startTime,
    describe: () => 'The worker says "ok", but it has not initialised and stores nothing.',
    repairs: [{ repair: reinstall }],
  }),
);

const workerRestarting = defineAlert(
  {
    name: 'ClaudeMemWorkerRestarting',
    severity: 'warning',
    summary: 'The worker is in a restart loop.',
    causedBy: ['ClaudeMemWorkerVersionMismatch'],
  },
  { starts: [count, 5], within: [duration, 30 * MINUTE] },
  (limit) => {
    const startsWithin = (asked: number) =>
      select(metrics.starts, { window: windowFor(asked).window }).maxBy();
    const [starts, goesOn] = [startsWithin(limit.within), startsWithin(limit.within / 2).above(0)];
    const within = exactDuration(windowFor(limit.within).size);
    return {
      firesWhen: `the worker started more than ${limit.starts} times in ${within} awake, and has not since stayed up for half that time`,
      when: starts.above(limit.starts).and(goesOn),
      applies: {
        where: up.unless(goesOn),
        otherwise: 'the worker has just started, and one start is not yet a loop',
      },
      describe: ({ figure }) =>
        `The worker started at least ${figure('starts', small(starts))} times in ${within}, and loses its queue each time.`,
      repairs: [{ repair: upgrade }],
    };
  },
);

const workerVersionMismatch = defineAlert(
  {
    name: 'ClaudeMemWorkerVersionMismatch',
    severity: 'warning',
    summary: 'The worker runs another release than the one installed.',
  },
  { prompts: [count, 10] },
  (limit) => {
    const prompts = select(version.metrics.mismatchPrompts);
    return {
      firesWhen: `the worker still runs another release ${limit.prompts} or more prompts after the installed one came`,
      when: prompts.atLeast(limit.prompts),
      applies: { where: prompts, otherwise: 'the running or the installed release is not known' },
      since: select(version.metrics.mismatchSince),
      describe: ({ figure }) =>
        `The worker has not taken the installed release in ${figure('prompts', number(prompts))} prompts.`,
      detail: ({ figure }) =>
        `It runs ${figure('running', labelOf(versionFrom('running'), 'version'))}, and ${figure('installed', labelOf(versionFrom('installed'), 'version'))} is installed.`,
      repairs: [{ repair: upgrade }],
    };
  },
);

const workerStoreMismatch = defineAlert(
  {
    name: 'ClaudeMemWorkerStoreMismatch',
    severity: 'warning',
    summary: 'The worker writes to another data dir than the one watched.',
  },
  {},
  () => ({
    firesWhen: 'the worker on our port serves another data dir',
    when: mismatch.is(1),
    applies: whileAnswering,
    unknown: {
      where: ready.is(1).unless(mismatch),
      because: 'the worker did not say which database it serves',
    },
    describe: () => 'The worker on this port serves another data dir, so new memories go elsewhere.',
    repairs: [{ repair: matchDataDir }],
  }),
);

const queueStuck = defineAlert(
  {
    name: 'ClaudeMemQueueStuck',
    severity: 'warning',
    summary: "The worker's queue does not drain.",
    causedBy: ['ClaudeMemCaptureStalled', ...OBSERVER_CAUSES],
  },
  { for: [duration, HOUR] },
  (limit) => {
    const stuck = select(metrics.queueStuck);
    const lastStored = select(store.metrics.lastStored, { kind: ['observation', 'summary'] });
    // After a break, the first tool call finds nothing stored for hours.
    const isBackAtWork = select(capture.metrics.oldestUnanswered)
      .age()
      .below(seconds(FIRST_ANSWER))
      .and(stuck.below(seconds(FIRST_ANSWER)));
    return {
      firesWhen: `the queue was never empty and nothing was stored for ${exactDuration(limit.for)} awake`,
      when: queue
        .above(0)
        .unless(lastStored.age().below(seconds(limit.for)))
        .unless(isBackAtWork),
      sharpenedBy: [capture],
      lasted: { seconds: stuck, atLeast: limit.for, isRecorded: stuck },
      applies: whileAnswering,
      unknown: { where: ready.is(1).unless(queue), because: 'the worker did not report its queue' },
      describe: ({ figure }) =>
        `Nothing is being stored, and the queue holds ${figure('queued', number(queue))}.`,
      repairs: OBSERVER_REPAIRS,
    };
  },
);

const processLeak = defineAlert(
  {
    name: 'ClaudeMemProcessLeak',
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
    const largeWorker = select(memory, { role: 'worker' }).above(limit.worker_memory);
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
        .or(largeWorker)
        .or(select(memory, { role: 'chroma' }).above(limit.chroma_memory)),
      pending: limit.for,
      describe: ({ figure, label }) =>
        `The ${label('role')} processes number ${figure('processes', number(select(running)))} and use ${figure('memory', bytes(select(memory)))}.`,
      repairs: [{ repair: endLeaks }],
    };
  },
);

export const workerFailure: Failure = {
  name: 'worker',
  figures({ value }) {
    if (value(up) !== 1) return 'stopped, which is normal on an idle machine';
    const age = value(startTime.age());
    if (age === undefined) return 'running';
    return `up for ${roughDuration(age * SECOND)}${value(queue) === undefined ? '' : `, ${value(queue) ?? 0} queued`}`;
  },
  alerts: [
    workerUnreachable,
    workerNotStarting,
    workerHung,
    workerNotReady,
    workerRestarting,
    workerVersionMismatch,
    workerStoreMismatch,
    queueStuck,
    processLeak,
  ],
};
