import { syncStuck } from '../../../exporter/checks/store/ClaudeMemSyncStuck.js';
import { DAY, NOW, testAlert } from '../harness.js';

const STORED = 'last_stored_timestamp_seconds{kind="prompt"}';

export default testAlert(syncStuck, {
  fault: {
    sync_outbox_rows: 20,
    sync_outbox_oldest_timestamp_seconds: NOW - 3 * DAY,
    [STORED]: NOW - 2 * DAY,
    'last_stored_timestamp_seconds{kind="summary"}': NOW - 4 * DAY,
  },
  says: '20 changes wait',
  since: NOW - 3 * DAY,
  ok: { 'a change fewer': { sync_outbox_rows: 19 }, 'the machine was off': { [STORED]: NOW - 2 * DAY - 1 } },
  not_applicable: { 'no cloud sync': { sync_outbox_rows: undefined } },
});
