import { tokenBudgetExceeded } from '../../../exporter/checks/routing/ClaudeMemTokenBudgetExceeded.js';
import { testAlert } from '../harness.js';

export default testAlert(tokenBudgetExceeded, {
  fault: { 'observer_tokens_7d{model="opus"}': 100e6, 'observer_tokens_7d{model="haiku"}': 1 },
  says: 'at least 100,000,001 tokens in 7 days (a lower bound)',
  ok: { 'a token fewer': { 'observer_tokens_7d{model="haiku"}': 0 } },
});
