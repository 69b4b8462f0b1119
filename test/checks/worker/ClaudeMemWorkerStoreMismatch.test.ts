import { workerStoreMismatch } from '../../../exporter/checks/worker/ClaudeMemWorkerStoreMismatch.js';
import { testAlert } from '../harness.js';

export default testAlert(workerStoreMismatch, {
  fault: { worker_store_mismatch: 1, worker_up: 1, worker_polled: 1, worker_ready: 1 },
  says: 'serves another data dir',
  ok: {
    'the same data dir': { worker_store_mismatch: 0 },
    'it is still starting': { worker_store_mismatch: undefined, worker_ready: 0 },
  },
  unknown: { 'it does not say': { worker_store_mismatch: undefined } },
  not_applicable: {
    'it is stopped': { worker_store_mismatch: undefined, worker_up: 0, worker_ready: undefined },
  },
});
