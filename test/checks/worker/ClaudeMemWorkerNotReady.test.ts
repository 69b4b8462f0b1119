import { workerNotReady } from '../../../exporter/checks/worker/ClaudeMemWorkerNotReady.js';
import { MINUTE, NOW, testAlert } from '../harness.js';

export default testAlert(workerNotReady, {
  fault: { worker_ready: 0, worker_up: 1, worker_polled: 1, worker_start_time_seconds: NOW - 10 * MINUTE },
  says: 'has not initialised',
  since: NOW - 10 * MINUTE,
  ok: { 'it is ready': { worker_ready: 1 } },
  too_early: { 'not for long': { worker_start_time_seconds: NOW - 10 * MINUTE + 1 } },
  not_applicable: {
    'it is stopped': { worker_up: 0 },
    'it is not asked': { worker_polled: 0, worker_ready: undefined },
  },
});
