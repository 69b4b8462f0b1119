import { sessionStalled } from '../../../exporter/checks/capture/ClaudeMemSessionStalled.js';
import { testAlert } from '../harness.js';

export default testAlert(sessionStalled, {
  fault: { stalled_session_prompts: 20, unanswered_prompts: 0 },
  says: 'One session has stored 20 prompts',
  ok: { 'a prompt fewer': { stalled_session_prompts: 19 } },
  not_applicable: {
    'summaries are off': { stalled_session_prompts: undefined, unanswered_prompts: undefined },
  },
});
