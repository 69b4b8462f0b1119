// Why the observer has stopped: the causes behind a stall in capture.
import { HOUR, exactDuration } from '../base/time.js';
import { count, duration } from '../base/values.js';
import { capture } from '../collectors/capture.js';
import { observer } from '../collectors/observer.js';
import { quota } from '../collectors/quota.js';
import { settings } from '../collectors/settings.js';
import { worker } from '../collectors/worker.js';
import { seconds, select } from '../metrics/expression.js';
import { type AlertName, type RepairChoice, defineAlert } from './alert.js';
import { number, time } from './figures.js';
import {
  dropCooldown,
  installCodex,
  logIn,
  pointAtClaude,
  renewKey,
  waitForQuota,
} from './repairs/observer.js';

const { metrics } = capture;
export const prompts = select(metrics.prompts);
export const lastObserved = select(metrics.lastObserved);
const waitEnd = select(quota.metrics.waitEnd);
const otherProvider = select(settings.metrics.provider, { provider: { not: 'claude' } });
export const whileObserving = { where: prompts, otherwise: 'the observer is turned off' };

/** What stops the observer, whichever way that shows. */
export const OBSERVER_CAUSES: AlertName[] = [
  'ClaudeMemClaudeNotFound',
  'ClaudeMemQuotaCooldown',
  'ClaudeMemCooldownStale',
  'ClaudeMemSettingsIgnored',
];

const lacksCodex = select(worker.metrics.degraded, { dependency: 'codex_cli' }).is(1);

export const OBSERVER_REPAIRS: RepairChoice[] = [
  { repair: renewKey, where: otherProvider.unless(lacksCodex) },
  { repair: installCodex, where: lacksCodex },
  {
    repair: waitForQuota,
    where: waitEnd.above(0).or(select(quota.metrics.isSpent).is(1).unless(otherProvider)),
  },
  { repair: logIn },
];

export const claudeNotFound = defineAlert(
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
      .unless(otherProvider),
    applies: whileObserving,
    since: lastObserved.or(select(metrics.oldestPrompt)),
    describe: () =>
      'The worker cannot find `claude`, on its PATH or at CLAUDE_CODE_PATH, so nothing is observed.',
    repairs: [{ repair: pointAtClaude }],
  }),
);

export const quotaCooldown = defineAlert(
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

export const cooldownStale = defineAlert(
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

export const observerFailing = defineAlert(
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
