import { rowsLost } from '../../../exporter/checks/store/ClaudeMemRowsLost.js';
import { testAlert } from '../harness.js';

const [PROMPTS, SUMMARIES] = ['lost_rows{kind="prompt"}', 'lost_rows{kind="summary"}'];

export default testAlert(rowsLost, {
  fault: { [PROMPTS]: 2, [SUMMARIES]: 1 },
  says: '3 rows that were stored are gone',
  ok: { 'none is lost': { [PROMPTS]: 0, [SUMMARIES]: 0 } },
});
