import { workerHung } from '../../../exporter/checks/worker/ClaudeMemWorkerHung.js';
import { MINUTE, testAlert } from '../harness.js';

export default testAlert(workerHung, {
  fault: { worker_hung_seconds: 2 * MINUTE },
  says: 'The worker hangs',
  ok: { 'it answers': { worker_hung_seconds: undefined } },
  too_early: { 'not for long': { worker_hung_seconds: 2 * MINUTE - 1 } },
});
