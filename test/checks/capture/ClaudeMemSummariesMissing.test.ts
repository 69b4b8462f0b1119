import { summariesMissing } from '../../../exporter/checks/capture/ClaudeMemSummariesMissing.js';
import { HOUR, NOW, testAlert } from '../harness.js';

const FIRST = 'first_unsummarised_observation_timestamp_seconds';

export default testAlert(summariesMissing, {
  fault: {
    unsummarised_observations: 20,
    unsummarised_sessions: 3,
    unsummarised_prompts: 19,
    [FIRST]: NOW - HOUR,
    unanswered_prompts: 0,
  },
  says: '20 observations have come with no summary. Sessions: 3',
  since: NOW - HOUR,
  failing: { 'one long session': { unsummarised_sessions: 1, unsummarised_prompts: 20 } },
  ok: {
    'an observation fewer': { unsummarised_observations: 19 },
    'a session fewer': { unsummarised_sessions: 2 },
  },
  too_early: { 'not for long': { [FIRST]: NOW - HOUR + 1 } },
  not_applicable: {
    'summaries are off': { unsummarised_observations: undefined, unanswered_prompts: undefined },
  },
});
