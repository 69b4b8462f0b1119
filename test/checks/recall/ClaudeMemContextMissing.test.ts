import { contextMissing } from '../../../exporter/checks/recall/ClaudeMemContextMissing.js';
import { HOUR, NOW, testAlert, unreadable } from '../harness.js';

const missed = (reason, count) => ({ [`contexts_missed_in_a_row{reason="${reason}"}`]: count });
const IGNORED = { 'first_missed_context_timestamp_seconds{project="(other)"}': NOW };
const NOTED = 'contexts_7d{outcome="failed"}';

export default testAlert(contextMissing, {
  fault: {
    ...missed('failed', 3),
    ...missed('cut', 0),
    [NOTED]: 1,
    'contexts_7d{outcome="unknown"}': 9,
    'first_missed_context_timestamp_seconds{project="shop"}': NOW - HOUR,
  },
  says: "The last 3 sessions began without their memory (failed). claude-mem's start hook ended in an error, or timed out. The latest was in shop",
  since: NOW - HOUR,
  failing: {
    'in an ignored project': IGNORED,
    'another reason': { ...missed('failed', 0), ...missed('cut', 3) },
  },
  ok: {
    'previews in an ignored project': { ...IGNORED, ...missed('failed', 0), ...missed('cut', 3) },
    'empty contexts in an ignored project': { ...IGNORED, ...missed('failed', 0), ...missed('empty', 3) },
    'a session fewer': missed('failed', 2),
  },
  unseen: { 'no note on the hook': { ...missed('failed', 0), [NOTED]: 0 } },
  unknown: { 'unreadable transcripts': { ...missed('failed'), ...unreadable('context') } },
});
