import { sessionStartSlow } from '../../../exporter/checks/recall/ClaudeMemSessionStartSlow.js';
import { testAlert } from '../harness.js';

const NOTED = 'contexts_7d{outcome="delivered"}';

export default testAlert(sessionStartSlow, {
  fault: { context_hook_fastest_seconds: 5, context_hook_seconds: 21, [NOTED]: 5 },
  says: 'Each of the last 5 sessions waited 5 seconds or more',
  ok: {
    'one quicker start': { context_hook_fastest_seconds: 4.9 },
    'one slow session': { context_hook_fastest_seconds: undefined, [NOTED]: 1 },
  },
  unseen: { 'no note on the hook': { context_hook_fastest_seconds: undefined, [NOTED]: 0 } },
});
