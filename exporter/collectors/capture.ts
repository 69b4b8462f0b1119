import { gauge, toSeconds } from '../metrics/metric.js';
import type { Collector } from './collector.js';

const metrics = {
  prompts: gauge(
    'prompts_since_last_observation',
    "This device's prompts since its last observation; all of them where there is none.",
  ),
  sessions: gauge('sessions_since_last_observation', 'The sessions that those prompts belong to.'),
  oldestPrompt: gauge(
    'first_prompt_since_last_observation_timestamp_seconds',
    'When the first of those prompts came.',
  ),
  unansweredPrompts: gauge(
    'unanswered_prompts',
    "This device's prompts since it last stored an observation or a summary.",
  ),
  unansweredSessions: gauge('unanswered_sessions', 'The sessions that those prompts belong to.'),
  oldestUnanswered: gauge(
    'first_unanswered_prompt_timestamp_seconds',
    'When the first of those prompts came.',
  ),
  observerFailures: gauge(
    'observer_consecutive_failures',
    'Observer calls that failed in a row. It can stay high after recovery.',
  ),
  observerFailed: gauge('observer_last_failure_timestamp_seconds', 'When an observer call last failed.'),
  observerSucceeded: gauge(
    'observer_last_success_timestamp_seconds',
    'When an observer call last succeeded.',
  ),
  hookFailures: gauge(
    'hook_consecutive_failures',
    'Hooks in a row that could not reach the worker. It can stay high after recovery.',
  ),
  hookFailed: gauge('hook_last_failure_timestamp_seconds', 'When a hook last failed to reach the worker.'),
  cooldownEnd: gauge(
    'quota_cooldown_end_timestamp_seconds',
    "When the observer's pause for quota ends; 0 where none is recorded.",
  ),
};

export const capture: Collector<typeof metrics> = {
  name: 'capture',
  reads: "the prompts since the last observation, and claude-mem's health files",
  metrics,
  async collect(facts, reading) {
    if (facts.settings().isServerRuntime) return;
    const { sinceObservation, sinceObservationOrSummary } = await facts.store();
    reading.set(metrics.prompts, sinceObservation.prompts);
    reading.set(metrics.sessions, sinceObservation.sessions);
    reading.set(metrics.oldestPrompt, toSeconds(sinceObservation.oldestAt));
    reading.set(metrics.unansweredPrompts, sinceObservationOrSummary.prompts);
    reading.set(metrics.unansweredSessions, sinceObservationOrSummary.sessions);
    reading.set(metrics.oldestUnanswered, toSeconds(sinceObservationOrSummary.oldestAt));

    const { observer, hooks, cooldownEndsAt } = facts.healthFiles();
    reading.set(metrics.observerFailures, observer?.consecutiveFailures);
    reading.set(metrics.observerFailed, toSeconds(observer?.lastErrorAt));
    reading.set(metrics.observerSucceeded, toSeconds(observer?.lastSuccessAt));
    reading.set(metrics.hookFailures, hooks?.consecutiveFailures);
    reading.set(metrics.hookFailed, toSeconds(hooks?.lastFailureAt));
    reading.set(metrics.cooldownEnd, toSeconds(cooldownEndsAt));
  },
};
