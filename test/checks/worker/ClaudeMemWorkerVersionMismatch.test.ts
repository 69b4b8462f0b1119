import { workerVersionMismatch } from '../../../exporter/checks/worker/ClaudeMemWorkerVersionMismatch.js';
import { testAlert } from '../harness.js';

export default testAlert(workerVersionMismatch, {
  fault: {
    version_mismatch_prompts: 10,
    'version_info{source="running",version="13.25.3"}': 1,
    'version_info{source="installed",version="13.25.4"}': 1,
  },
  says: 'It runs 13.25.3, and 13.25.4 is installed',
  ok: { 'a prompt fewer': { version_mismatch_prompts: 9 } },
  not_applicable: { 'a release is not known': { version_mismatch_prompts: undefined } },
});
