import { counted } from '../../base/text.js';
import { SECOND, roughDuration } from '../../base/time.js';
import type { AlertName, Failure, RepairChoice } from '../alert.js';
import type { Condition } from '../outcomes.js';
import { installCodex, logIn, renewKey, waitForQuota } from '../repairs/observer.js';
import { absent, capture, captureElsewhere, degraded, hooks, quota, settings, store } from '../series.js';

export const lastPrompt = store.lastStored.where({ kind: 'prompt' }).maxBy();
export const inputStaysLost = hooks.inputLost.unless(lastPrompt.above(hooks.inputLost));
export const otherProvider = settings.provider.where({ provider: { not: 'claude' } });
export const observerIsOff: Condition = [absent(capture.prompts), 'the observer is turned off'];
export const summariesAreOff: Condition = [
  absent(capture.unansweredPrompts),
  'observations or summaries are turned off',
];

/** What stops the observer, whichever way that shows. */
export const OBSERVER_CAUSES: AlertName[] = [
  'ClaudeMemClaudeNotFound',
  'ClaudeMemQuotaCooldown',
  'ClaudeMemCooldownStale',
  'ClaudeMemSettingsIgnored',
];

export const OBSERVER_REPAIRS: RepairChoice[] = [
  { repair: renewKey, where: otherProvider.unless(degraded('codex_cli')) },
  { repair: installCodex, where: degraded('codex_cli') },
  { repair: waitForQuota, where: quota.waitEnd.above(0).or(quota.isSpent.is(1).unless(otherProvider)) },
  { repair: logIn },
];

export const captureFailure: Failure = {
  name: 'capture',
  figures({ value }) {
    const [waiting, age] = [value(capture.prompts), value(capture.lastObserved.age())];
    const [elsewhere, words] = captureElsewhere;
    if (waiting === undefined)
      return [value(elsewhere) === 0 ? words : 'observations are not watched or turned off'];
    return [
      age === undefined
        ? 'no observation yet'
        : `last observation ${roughDuration(Math.max(0, age) * SECOND)} ago`,
      `${counted(waiting, 'prompt')} since`,
    ];
  },
};
