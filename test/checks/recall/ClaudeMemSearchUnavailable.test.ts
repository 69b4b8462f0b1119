import { searchUnavailable } from '../../../exporter/checks/recall/ClaudeMemSearchUnavailable.js';
import { DAY, HOUR, NOW, testAlert } from '../harness.js';

const without = (connection, calls) => ({
  'sessions_without_search{reason="no_connection"}': connection,
  'sessions_without_search{reason="calls_fail"}': calls,
});

export default testAlert(searchUnavailable, {
  fault: {
    ...without(3, 1),
    'first_session_without_search_timestamp_seconds{reason="no_connection"}': NOW - HOUR,
    'first_session_without_search_timestamp_seconds{reason="calls_fail"}': NOW - DAY,
  },
  says: '3 sessions in a row could not search their memory (no_connection). Claude Code cannot connect',
  since: NOW - HOUR,
  failing: { 'calls that fail': without(0, 3) },
  ok: { 'a session fewer of each': without(2, 2) },
  unseen: { 'no note on the server': without() },
});
