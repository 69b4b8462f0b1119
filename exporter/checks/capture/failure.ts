import { counted } from '../../base/text.js';
import { SECOND, roughDuration } from '../../base/time.js';
import { STALL_CAUSES } from '../../collectors/diagnosis.js';
import type { AlertName, Condition, Failure, RepairChoice } from '../alert.js';
import * as observer from '../repairs/observer.js';
import { upgrade } from '../repairs/worker.js';
import {
  absent,
  capture,
  captureElsewhere,
  degraded,
  diagnosed,
  hooks,
  quota,
  registry,
  settings,
  store,
} from '../series.js';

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

const isBehind = registry.releasesBehind.above(0);

export const OBSERVER_REPAIRS: RepairChoice[] = [
  { repair: observer.renewKey, where: diagnosed('refused_key') },
  { repair: observer.raiseLimit, where: diagnosed('spend_limit') },
  { repair: observer.replaceModel, where: diagnosed('retired_model') },
  { repair: observer.openKeychain, where: diagnosed('closed_keychain') },
  { repair: upgrade, where: diagnosed('failing_write').and(isBehind) },
  { repair: observer.findWriteFault, where: diagnosed('failing_write').unless(isBehind) },
  { repair: observer.installCodex, where: degraded('codex_cli') },
  {
    repair: observer.waitForQuota,
    where: quota.waitEnd
      .above(0)
      .or(quota.isSpent.is(1))
      .unless(diagnosed(...STALL_CAUSES).maxBy()),
  },
  { repair: observer.findStallCause },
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
