import { counted } from '../base/text.js';
import { DAY, HOUR, SECOND, exactDuration, roughDuration } from '../base/time.js';
import { count, duration } from '../base/values.js';
import { capture } from '../collectors/capture.js';
import { fulltext } from '../collectors/fulltext.js';
import { hooks } from '../collectors/hooks.js';
import { store } from '../collectors/store.js';
import { seconds, select } from '../metrics/expression.js';
import { type Failure, defineAlert } from './alert.js';
import { number, small, time } from './figures.js';
import {
  OBSERVER_CAUSES,
  OBSERVER_REPAIRS,
  claudeNotFound,
  cooldownStale,
  lastObserved,
  observerFailing,
  prompts,
  quotaCooldown,
  whileObserving,
} from './observer.js';
import { restoreHookInput } from './repairs/hooks.js';
import { findObservationFault, findSummaryFault, startNewSession } from './repairs/observer.js';
import { rebuildKeywordIndex } from './repairs/store.js';
import { captureElsewhere } from './settings.js';

const { metrics } = capture;
const unansweredPrompts = select(metrics.unansweredPrompts);
const lastPrompt = select(store.metrics.lastStored, { kind: 'prompt' }).maxBy();
const inputLostAt = select(hooks.metrics.inputLost);
export const inputStaysLost = inputLostAt.unless(lastPrompt.above(inputLostAt));
const whileSummarising = { where: unansweredPrompts, otherwise: 'observations or summaries are turned off' };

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
    prompts_over_a_day: [count, 20],
    prompts_without_observation: [count, 50],
    for: [duration, HOUR],
  },
  (limit) => {
    // A conversation without tools gives no observation, but it is still summarised.
    const enough = unansweredPrompts.atLeast(limit.prompts);
    const unanswered = enough
      .and(select(metrics.unansweredSessions).atLeast(limit.sessions))
      .or(enough.unless(select(store.metrics.lastStored, { kind: ['observation', 'summary'] })))
      .or(
        unansweredPrompts
          .atLeast(limit.prompts_over_a_day)
          .and(lastPrompt.minus(select(metrics.oldestUnanswered)).atLeast(seconds(DAY))),
      );
    const unobserved = prompts.atLeast(limit.prompts_without_observation);
    return {
      firesWhen:
        `for ${exactDuration(limit.for)}, ${limit.prompts} or more prompts in ${limit.sessions} or more sessions, or in any on a new install, or ${limit.prompts_over_a_day} over a day or more, have had neither observation nor summary; ` +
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
      repairs: [
        ...OBSERVER_REPAIRS,
        // Summaries show that the model answers.
        { repair: findObservationFault, where: unansweredPrompts.below(limit.prompts) },
        { repair: restoreHookInput, where: inputLostAt.above(lastObserved), isIndependent: true },
      ],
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
  (limit) => ({
    firesWhen: `a hook got no input within ${exactDuration(limit.within)} awake, and no prompt has been stored since`,
    when: select(hooks.metrics.inputLossAge).below(seconds(limit.within)).and(inputStaysLost),
    chosen: captureElsewhere,
    describe: ({ figure }) =>
      `A hook got no input at ${figure('at', time(inputLostAt))}, and no prompt has been stored since.`,
    repairs: [{ repair: restoreHookInput }],
  }),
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
  { sessions: [count, 3], prompts: [count, 20], observations: [count, 20], for: [duration, HOUR] },
  (limit) => {
    const [sessions, oldest] = [select(metrics.unsummarisedSessions), select(metrics.oldestUnsummarised)];
    return {
      firesWhen: `for ${exactDuration(limit.for)}, ${limit.observations} or more observations, and ${limit.sessions} sessions or ${limit.prompts} prompts, have come with no summary`,
      when: sessions
        .atLeast(limit.sessions)
        .or(select(metrics.unsummarisedPrompts).atLeast(limit.prompts))
        .and(select(metrics.unsummarisedObservations).atLeast(limit.observations)),
      lasted: { seconds: oldest.age(), atLeast: limit.for },
      applies: whileSummarising,
      since: oldest,
      describe: ({ figure }) =>
        `${figure('observations', number(select(metrics.unsummarisedObservations)))} observations have come with no summary.`,
      detail: ({ figure }) => `Sessions: ${figure('sessions', small(sessions))}.`,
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
