import { claudeNotFound } from '../../../exporter/checks/capture/ClaudeMemClaudeNotFound.js';
import { HOUR, NOW, testAlert } from '../harness.js';

const degraded = (name) => `worker_dependency_degraded{dependency="${name}"}`;

export default testAlert(claudeNotFound, {
  fault: {
    prompts_since_last_observation: 1,
    [degraded('claude_cli')]: 1,
    'observer_provider_info{provider="claude"}': 1,
    first_prompt_since_last_observation_timestamp_seconds: NOW - HOUR,
  },
  says: 'cannot find `claude`',
  since: NOW - HOUR,
  ok: {
    'no prompt waits': { prompts_since_last_observation: 0 },
    'another program is missing': { [degraded('claude_cli')]: 0, [degraded('uvx')]: 1 },
    'another provider': {
      'observer_provider_info{provider="claude"}': undefined,
      'observer_provider_info{provider="gemini"}': 1,
    },
  },
  not_applicable: { 'the observer is off': { prompts_since_last_observation: undefined } },
});
