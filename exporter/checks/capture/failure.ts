import { counted } from '../../base/text.js';
import { SECOND, roughDuration } from '../../base/time.js';
import { STALL_CAUSES } from '../../collectors/diagnosis.js';
import { type AlertName, type Condition, type Failure, type RepairChoice, guess } from '../alert.js';
import type { Notes } from '../figures.js';
import * as series from '../series.js';

const { capture, hooks, observer, quota, registry, settings, store, worker } = series;
const { absent, captureElsewhere, degraded, diagnosed, triedForStall } = series;

export const lastPrompt = store.lastStored.where({ kind: 'prompt' }).maxBy();
export const inputStaysLost = hooks.inputLost.unless(lastPrompt.above(hooks.inputLost));
export const otherProvider = settings.provider.where({ provider: { not: 'claude' } });
export const observerIsOff: Condition = [absent(capture.prompts), 'the observer is turned off'];
export const summariesAreOff: Condition = [
  absent(capture.unansweredPrompts),
  'observations or summaries are turned off',
];

export const OBSERVER_CAUSES: AlertName[] = [
  'ClaudeMemClaudeNotFound',
  'ClaudeMemQuotaCooldown',
  'ClaudeMemCooldownStale',
  'ClaudeMemSettingsIgnored',
];

const isBehind = registry.releasesBehind.above(0);
export const hasNamedCause = diagnosed(...STALL_CAUSES).maxBy();
const waitsForQuota = quota.waitEnd.above(0).or(quota.isSpent.is(1));
/** This is how a logged-out `claude` looks from outside. */
const waitsWithoutError = worker.queueDepth
  .above(0)
  .unless(observer.failures.above(0))
  .unless(hasNamedCause.or(waitsForQuota).or(degraded('codex_cli').maxBy()));

const evidence = hasNamedCause
  .or(waitsForQuota.or(quota.staleSince.above(0)).or(settings.parsable.is(0)))
  .or(degraded('claude_cli', 'codex_cli').maxBy());
export const ifCauseUnknown = ({ value }: Notes) =>
  value(evidence) === undefined ? 'The cause is not known.' : '';

const isOutSinceUpgrade = registry.behindSince.above(triedForStall('upgrade'));
export const OBSERVER_REPAIRS: RepairChoice[] = [
  { step: 'renew-key', where: diagnosed('refused_key') },
  { step: 'raise-limit', where: diagnosed('spend_limit') },
  { step: 'replace-model', where: diagnosed('retired_model') },
  { step: 'change-model', where: diagnosed('discarded_answers') },
  { step: 'open-keychain', where: diagnosed('closed_keychain') },
  { step: 'upgrade', where: diagnosed('failing_write').and(isBehind) },
  { step: 'find-write-fault', where: diagnosed('failing_write').unless(isBehind) },
  { step: 'install-codex', where: degraded('codex_cli') },
  { step: 'wait-for-quota', where: waitsForQuota.unless(hasNamedCause) },
  { step: 'check-login', where: waitsWithoutError },
  { step: 'find-stall-cause', where: waitsWithoutError },
  guess('upgrade', isBehind.unless(triedForStall('upgrade').unless(isOutSinceUpgrade))),
  guess('restart-worker', absent(triedForStall('restart'))),
  'find-stall-cause',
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
