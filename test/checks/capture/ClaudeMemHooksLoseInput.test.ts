import { hooksLoseInput } from '../../../exporter/checks/capture/ClaudeMemHooksLoseInput.js';
import { DAY, NOW, testAlert } from '../harness.js';

const PROMPT = 'last_stored_timestamp_seconds{kind="prompt"}';

export default testAlert(hooksLoseInput, {
  fault: {
    hook_input_loss_age_seconds: DAY - 1,
    hook_input_lost_timestamp_seconds: NOW - DAY,
    [PROMPT]: NOW - DAY,
    'last_stored_timestamp_seconds{kind="summary"}': NOW,
  },
  says: 'A hook got no input at',
  failing: { 'no prompt was ever stored': { [PROMPT]: undefined } },
  ok: { 'too long ago': { hook_input_loss_age_seconds: DAY }, 'a later prompt': { [PROMPT]: NOW - DAY + 1 } },
  not_applicable: { 'capture goes elsewhere': { capture_local: 0 } },
});
