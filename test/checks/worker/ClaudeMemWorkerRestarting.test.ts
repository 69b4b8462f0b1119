import { workerRestarting } from '../../../exporter/checks/worker/ClaudeMemWorkerRestarting.js';
import { testAlert } from '../harness.js';

const starts = (all, lately) => ({
  'worker_starts{window="30m"}': all,
  'worker_starts{window="15m"}': lately,
});

export default testAlert(workerRestarting, {
  fault: { ...starts(6, 1), 'worker_starts{window="1d"}': 50, worker_up: 1 },
  says: 'started at least 6 times in 30 minutes',
  ok: { 'it has stayed up since': starts(6, 0) },
  not_applicable: { 'a start fewer': starts(5, 1) },
});
