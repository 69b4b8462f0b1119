import { databaseBloated } from '../../../exporter/checks/disk/ClaudeMemDatabaseBloated.js';
import { testAlert } from '../harness.js';

export default testAlert(databaseBloated, {
  fault: { 'database_excess_bytes{part="queue"}': 200e6, 'database_excess_bytes{part="sync_outbox"}': 50e6 },
  says: 'It is dead queue rows 200 MB and an unused outbox 50 MB',
  ok: { 'a byte fewer': { 'database_excess_bytes{part="queue"}': 200e6 - 1 } },
});
