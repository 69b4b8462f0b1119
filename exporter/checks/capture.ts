import { counted } from '../base/text.js';
import { DAY, HOUR, SECOND, exactDuration, roughDuration } from '../base/time.js';
import { count, duration } from '../base/values.js';
import { capture } from '../collectors/capture.js';
import { fulltext } from '../collectors/fulltext.js';
import { hooks } from '../collectors/hooks.js';
import { observer } from '../collectors/observer.js';
import { quota } from '../collectors/quota.js';
import { routing } from '../collectors/routing.js';
import { store } from '../collectors/store.js';
import { worker } from '../collectors/worker.js';
import { seconds, select } from '../metrics/expression.js';
import { type AlertName, type Failure, type RepairChoice, defineAlert } from './alert.js';
import { number, small, time } from './figures.js';
import { restoreHookInput } from './repairs/hooks.js';
import {
  dropCooldown,
  findSummaryFault,
  logIn,
  pointAtClaude,
  renewKey,
  startNewSession,
  waitForQuota,
} from './repairs/observer.js';
import { rebuildKeywordIndex } from './repairs/store.js';
import { captureElsewhere } from './settings.js';

const { metrics } = capture;
const prompts = select(metrics.prompts);
const unansweredPrompts = select(metrics.unansweredPrompts);
const lastObserved = select(metrics.lastObserved);
const waitEnd = select(quota.metrics.waitEnd);
const whileObserving = { where: prompts, otherwise: 'the observer is turned off' };
const whileSummarising = { where: unansweredPrompts, otherwise: 'observations or summaries are turned off' };

/** What stops the observer, whichever way that shows. */
export const OBSERVER_CAUSES: AlertName[] = [
  'ClaudeMemClaudeNotFound',
  'ClaudeMemQuotaCooldown',
  'ClaudeMemCooldownStale',
  'ClaudeMemSettingsIgnored',
];

export const OBSERVER_REPAIRS: RepairChoice[] = [
  { repair: renewKey, where: select(routing.metrics.info, { provider: { not: 'claude' } }) },
  { repair: waitForQuota, where: waitEnd.above(0) },
  { repair: logIn },
];

const captureStalled = defineAlert(
  {
    name: 'ClaudeMemCaptureStalled',
    severity: 'critical',
    summary: 'Prompts keep arriving, and nothing is remembered.',
    causedBy: OBSERVER_CAUSES,
  },
  {
    prompts: [count, 10],
    sessions: [count, 3],
    prompts_without_observation: [count, 50],
    for: [duration, HOUR],
  },
  (limit) => {
    // A conversation without tools gives no observation, but it is still summarised.
    const enough = unansweredPrompts.atLeast(limit.prompts);
    const unanswered = enough
      .and(select(metrics.unansweredSessions).atLeast(limit.sessions))
      .or(enough.unless(select(store.metrics.lastStored, { kind: ['observation', 'summary'] })));
    const unobserved = prompts.atLeast(limit.prompts_without_observation);
    return {
      firesWhen:
        `for ${exactDuration(limit.for)}, ${limit.prompts} or more prompts in ${limit.sessions} or more sessions, or in any on a new install, have had neither observation nor summary; ` +
        `or ${limit.prompts_without_observation} have had no observation`,
      when: unobserved.or(unanswered),
      lasted: {
        seconds: select(metrics.oldestPrompt)
          .age()
          .and(unobserved)
          .or(select(metrics.oldestUnanswered).age()),
        atLeast: limit.for,
      },
      chosen: captureElsewhere,
      applies: whileObserving,
      since: lastObserved.or(select(metrics.oldestPrompt)),
      describe: ({ figure }) =>
        `${figure('prompts', number(prompts))} prompts have come with no observation.`,
      detail: ({ figure, value }) =>
        `Sessions: ${figure('sessions', small(select(metrics.sessions)))}.${value(lastObserved) ? '' : ' This machine has never stored one.'}`,
      repairs: OBSERVER_REPAIRS,
    };
  },
);

const claudeNotFound = defineAlert(
  {
    name: 'ClaudeMemClaudeNotFound',
    severity: 'critical',
    summary: 'The worker cannot find the claude program.',
  },
  {},
  () => ({
    firesWhen:
      'the worker reports that it cannot run `claude`, its provider is Claude, and prompts go without an observation',
    when: prompts
      .above(0)
      .and(select(worker.metrics.degraded, { dependency: 'claude_cli' }).is(1))
      .unless(select(routing.metrics.info, { provider: { not: 'claude' } })),
    applies: whileObserving,
    since: lastObserved.or(select(metrics.oldestPrompt)),
    describe: () =>
      'The worker cannot find `claude`, on its PATH or at CLAUDE_CODE_PATH, so nothing is observed.',
    repairs: [{ repair: pointAtClaude }],
  }),
);

const quotaCooldown = defineAlert(
  { name: 'ClaudeMemQuotaCooldown', severity: 'warning', summary: 'The observer waits for quota.' },
  {},
  () => ({
    firesWhen: "the provider's quota is spent, and the observer has paused",
    when: waitEnd.age().below(0),
    applies: { where: waitEnd, otherwise: 'this release records no cooldown' },
    describe: ({ figure }) =>
      `The quota is spent, and the observer is in a cooldown until ${figure('until', time(waitEnd))}.`,
    repairs: [{ repair: waitForQuota }],
  }),
);

const cooldownStale = defineAlert(
  {
    name: 'ClaudeMemCooldownStale',
    severity: 'critical',
    summary: 'A quota cooldown has outlived its window.',
  },
  {},
  () => {
    const staleSince = select(quota.metrics.staleSince);
    return {
      firesWhen: 'the worker renews a cooldown for a quota window that has already reset',
      when: staleSince.above(0),
      applies: { where: staleSince, otherwise: 'this release records no cooldown' },
      since: staleSince,
      describe: () => 'The quota is back, and the worker still renews its cooldown.',
      repairs: [{ repair: dropCooldown }],
    };
  },
);

const observerFailing = defineAlert(
  {
    name: 'ClaudeMemObserverFailing',
    severity: 'warning',
    summary: "The observer's calls to its model fail.",
    causedBy: ['ClaudeMemCaptureStalled', ...OBSERVER_CAUSES],
  },
  { failures: [count, 3], within: [duration, 2 * HOUR] },
  (limit) => {
    const { failures, failed, failureAge, failingSince, succeeded } = observer.metrics;
    return {
      firesWhen: `${limit.failures} or more observer calls failed in a row, the last within ${exactDuration(limit.within)} awake and after the last success`,
      when: select(failures)
        .atLeast(limit.failures)
        .and(select(failureAge).below(seconds(limit.within)))
        .unless(select(succeeded).atLeast(select(failed))),
      applies: {
        where: select(failures),
        otherwise: 'the observer is off, or there is no record of its health',
      },
      since: select(failingSince),
      describe: ({ figure }) =>
        `The observer's last ${figure('failures', number(select(failures)))} calls failed.`,
      repairs: OBSERVER_REPAIRS,
    };
  },
);

const hooksLoseInput = defineAlert(
  {
    name: 'ClaudeMemHooksLoseInput',
    severity: 'warning',
    summary: "claude-mem's hooks get no input from Claude Code.",
  },
  { within: [duration, DAY] },
  (limit) => {
    const lostAt = select(hooks.metrics.inputLost);
    return {
      firesWhen: `a hook got no input within ${exactDuration(limit.within)} awake, and no prompt has been stored since`,
      when: select(hooks.metrics.inputLossAge)
        .below(seconds(limit.within))
        .unless(select(store.metrics.lastStored, { kind: 'prompt' }).above(lostAt)),
      chosen: captureElsewhere,
      describe: ({ figure }) =>
        `A hook got no input at ${figure('at', time(lostAt))}, and no prompt has been stored since.`,
      repairs: [{ repair: restoreHookInput }],
    };
  },
);

const sessionsStalled = defineAlert(
  {
    name: 'ClaudeMemSessionStalled',
    severity: 'warning',
    summary: 'One session stores only its prompts, while others work.',
    causedBy: ['ClaudeMemCaptureStalled', ...OBSERVER_CAUSES],
  },
  { prompts: [count, 20] },
  (limit) => {
    const stalled = select(metrics.stalledPrompts);
    return {
      firesWhen: `a session of the last day has stored ${limit.prompts} or more prompts in a row with no observation or summary, while other sessions got theirs`,
      when: stalled.atLeast(limit.prompts),
      applies: whileSummarising,
      since: select(metrics.stalledSince),
      describe: ({ figure }) =>
        `One session has stored ${figure('prompts', number(stalled))} prompts and nothing else, while other sessions work.`,
      repairs: [{ repair: startNewSession }],
    };
  },
);

const summariesMissing = defineAlert(
  {
    name: 'ClaudeMemSummariesMissing',
    severity: 'warning',
    summary: 'Observations are stored, and summaries are not.',
    causedBy: ['ClaudeMemCaptureStalled', ...OBSERVER_CAUSES],
  },
  { sessions: [count, 3], observations: [count, 20], for: [duration, HOUR] },
  (limit) => {
    const [sessions, oldest] = [select(metrics.unsummarisedSessions), select(metrics.oldestUnsummarised)];
    return {
      firesWhen: `for ${exactDuration(limit.for)}, ${limit.sessions} or more sessions and ${limit.observations} or more observations have come with no summary`,
      when: sessions
        .atLeast(limit.sessions)
        .and(select(metrics.unsummarisedObservations).atLeast(limit.observations)),
      lasted: { seconds: oldest.age(), atLeast: limit.for },
      applies: whileSummarising,
      since: oldest,
      describe: ({ figure }) =>
        `${figure('sessions', number(sessions))} sessions have come with observations and no summary.`,
      repairs: [{ repair: findSummaryFault }],
    };
  },
);

const fullTextGap = defineAlert(
  { name: 'ClaudeMemFullTextGap', severity: 'warning', summary: 'Keyword search misses some rows.' },
  { rows: [count, 5] },
  (limit) => {
    const unsearchable = select(fulltext.metrics.missingRows);
    return {
      firesWhen: `${limit.rows} or more rows are missing from keyword search`,
      when: unsearchable.above(0).and(unsearchable.sumBy().atLeast(limit.rows)),
      applies: { where: unsearchable, otherwise: 'the database has no keyword index' },
      describe: ({ figure, label }) =>
        `Keyword search cannot find ${figure('missing', number(unsearchable))} ${label('kind')} rows.`,
      repairs: [{ repair: rebuildKeywordIndex, where: unsearchable }],
    };
  },
);

export const captureFailure: Failure = {
  name: 'capture',
  figures({ value }) {
    const [waiting, age] = [value(prompts), value(lastObserved.age())];
    if (waiting === undefined)
      return value(captureElsewhere.where) === 0
        ? captureElsewhere.because
        : 'observations are not watched or turned off';
    const last =
      age === undefined
        ? 'no observation yet'
        : `last observation ${roughDuration(Math.max(0, age) * SECOND)} ago`;
    return `${last}, ${counted(waiting, 'prompt')} since`;
  },
  alerts: [
    captureStalled,
    claudeNotFound,
    quotaCooldown,
    cooldownStale,
    observerFailing,
    hooksLoseInput,
    sessionsStalled,
    summariesMissing,
    fullTextGap,
  ],
};
