import { workerNotStarting } from '../../../exporter/checks/worker/ClaudeMemWorkerNotStarting.js';
import { testAlert } from '../harness.js';

export default testAlert(workerNotStarting, {
  fault: { unrecorded_sessions: 3, plugin_enabled_globally: 1, worker_up: 0 },
  says: 'last 3 sessions did not start the worker',
  ok: {
    'a session fewer': { unrecorded_sessions: 2 },
    'the plugin is off': { plugin_enabled_globally: 0 },
    'the worker is up': { worker_up: 1 },
    'the worker hangs': { worker_hung_seconds: 0 },
  },
  not_applicable: { 'no session is captured here': { unrecorded_sessions: undefined } },
});
