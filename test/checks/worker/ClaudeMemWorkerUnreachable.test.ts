import { workerUnreachable } from '../../../exporter/checks/worker/ClaudeMemWorkerUnreachable.js';
import { HOUR, testAlert } from '../harness.js';

export default testAlert(workerUnreachable, {
  fault: { hook_consecutive_failures: 3, hook_failure_age_seconds: HOUR - 1, worker_up: 0 },
  says: 'last 3 hooks could not reach',
  ok: {
    'a failure fewer': { hook_consecutive_failures: 2 },
    'too long ago': { hook_failure_age_seconds: HOUR },
    'the worker is back': { worker_up: 1 },
  },
  not_applicable: { 'capture goes elsewhere': { capture_local: 0 } },
});
