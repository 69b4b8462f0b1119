import { quotaCooldown } from '../../../exporter/checks/capture/ClaudeMemQuotaCooldown.js';
import { DAY, NOW, testAlert } from '../harness.js';

const END = 'quota_wait_end_timestamp_seconds';

export default testAlert(quotaCooldown, {
  fault: { [END]: NOW + 30 * DAY },
  says: 'in a cooldown until',
  failing: { 'its last second': { [END]: NOW + 1 } },
  ok: { 'it has ended': { [END]: NOW }, 'there is none': { [END]: 0 } },
  not_applicable: { 'an old release': { [END]: undefined } },
});
