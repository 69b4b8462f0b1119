import { capture } from '../collectors/capture.js';
import { fulltext } from '../collectors/fulltext.js';
import { count, duration } from '../base/values.js';
import { HOUR, exactDuration } from '../base/time.js';
import { defineAlert } from './alert.js';
import { select } from '../metrics/expression.js';
import { number } from './figures.js';
import { age, seconds } from '../metrics/over-time.js';
import { BEFORE_STOPPING } from './repairs.js';

const { metrics } = capture;
const prompts = select(metrics.prompts);
const observerFailures = select(metrics.observerFailures);
const observerFailed = select(metrics.observerFailed);
const unsearchable = select(fulltext.metrics.missingRows);

const CHECK_LOGIN =
  "Most often the observer's login has expired: run `claude`, then `/login`, or renew the provider's key. " +
  'If the quota is spent, leave the worker running: it resumes after its cooldown.';

const captureStalled = defineAlert(
  {
    name: 'ClaudeMemCaptureStalled',
    failure: 'capture',
    severity: 'critical',
    summary: 'Prompts keep arriving, and nothing is remembered.',
  },
  {
    prompts: [count, 10],
    sessions: [count, 3],
    prompts_without_observation: [count, 50],
    for: [duration, HOUR],
  },
  (limit) => {
    // A conversation without tools gives no observation, but it is still summarised.
    const unanswered = select(metrics.unansweredPrompts)
      .atLeast(limit.prompts)
      .and(select(metrics.unansweredSessions).atLeast(limit.sessions));
    const unobserved = prompts.atLeast(limit.prompts_without_observation);
    const when = unobserved.or(unanswered);
    return {
      firesWhen:
        `for ${exactDuration(limit.for)}, ${limit.prompts} or more prompts in ${limit.sessions} or more sessions have had neither observation nor summary, ` +
        `or ${limit.prompts_without_observation} have had no observation`,
      when,
      lasting: {
        duration: limit.for,
        progress: () => prompts.unless(when),
        knownFor: age(select(metrics.oldestPrompt))
          .and(unobserved)
          .or(age(select(metrics.oldestUnanswered))),
        ifUnproven: 'unknown',
      },
      applies: { where: prompts, otherwise: 'capture goes to a claude-mem server' },
      describe: ({ figure }) =>
        `${figure('prompts', number(prompts))} prompts in ${figure('sessions', number(select(metrics.sessions)))} sessions have come since the last observation.`,
      fix: () => CHECK_LOGIN,
    };
  },
);

const observerFailing = defineAlert(
  {
    name: 'ClaudeMemObserverFailing',
    failure: 'capture',
    severity: 'warning',
    summary: "The observer's calls to its model fail.",
  },
  { failures: [count, 3], within: [duration, 2 * HOUR] },
  (limit) => ({
    firesWhen: `${limit.failures} or more observer calls failed in a row, the last within ${exactDuration(limit.within)} and after the last success`,
    when: observerFailures
      .atLeast(limit.failures)
      .and(age(observerFailed).below(seconds(limit.within)))
      .unless(select(metrics.observerSucceeded).atLeast(observerFailed)),
    applies: { where: observerFailures, otherwise: "there is no record of the observer's health" },
    describe: ({ figure }) =>
      `The observer's last ${figure('failures', number(observerFailures))} calls failed.`,
    fix: ({ data }) => `Read lastErrorMessage in ${data}/observer-health.json. ${CHECK_LOGIN}`,
  }),
);

const fullTextGap = defineAlert(
  {
    name: 'ClaudeMemFullTextGap',
    failure: 'capture',
    severity: 'warning',
    summary: 'Keyword search misses some rows.',
  },
  { rows: [count, 5] },
  (limit) => ({
    firesWhen: `${limit.rows} or more rows are missing from keyword search`,
    when: unsearchable.and(unsearchable.sumBy().atLeast(limit.rows)).above(0),
    applies: { where: unsearchable, otherwise: 'the database has no keyword index' },
    describe: ({ figure, label }) =>
      `Keyword search cannot find ${figure('missing', number(unsearchable))} ${label('kind')} rows.`,
    fix: ({ data }) =>
      `Rebuild the keyword index, which deletes no row: \`npx claude-mem stop; for t in observations session_summaries user_prompts; do ` +
      `sqlite3 ${data}/claude-mem.db "INSERT INTO \${t}_fts(\${t}_fts) VALUES('rebuild')"; done; npx claude-mem start\`. ${BEFORE_STOPPING}`,
  }),
);

export const captureAlerts = [captureStalled, observerFailing, fullTextGap];
