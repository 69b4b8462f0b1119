import { fullTextGap } from '../../../exporter/checks/capture/ClaudeMemFullTextGap.js';
import { testAlert } from '../harness.js';

const missing = (prompts, summaries) => ({
  'fulltext_missing_rows{kind="prompt"}': prompts,
  'fulltext_missing_rows{kind="summary"}': summaries,
});

export default testAlert(fullTextGap, {
  fault: missing(5, 0),
  says: 'cannot find 5 prompt rows',
  failing: { 'over two kinds': missing(3, 2) },
  ok: { 'a row fewer': missing(2, 2) },
  not_applicable: { 'no keyword index': missing() },
});
