import { uvLeftovers } from '../../../exporter/checks/disk/ClaudeMemUvLeftovers.js';
import { testAlert } from '../harness.js';

export default testAlert(uvLeftovers, {
  fault: { uv_leftover_folders: 25 },
  says: '25 leftover folders',
  ok: { 'a folder fewer': { uv_leftover_folders: 24 } },
  not_applicable: { 'in a container': { uv_leftover_folders: undefined } },
});
