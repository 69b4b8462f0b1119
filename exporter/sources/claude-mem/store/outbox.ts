import { Memo } from '../../../base/async.js';
import { earliest, sumOf } from '../../../base/lists.js';
import { numberFrom, readDatabase, tablesOf } from '../../host/sqlite.js';
import { type Scan, kept } from '../../scan.js';
import { readStore } from '../store-and-index.js';

const OUTBOXES = ['sync_content_outbox', 'sync_outbox'];

async function measure(path: string) {
  const { value } = await readDatabase(path, (connection) => {
    const tables = tablesOf(connection);
    return OUTBOXES.filter((table) => tables.has(table)).map((table) => ({
      rows: numberFrom(connection, `SELECT count(*) FROM ${table}`),
      firstAt: numberFrom(connection, `SELECT created_at_epoch FROM ${table} ORDER BY rowid LIMIT 1`),
    }));
  });
  const waiting = value.filter(({ rows }) => rows > 0);
  return {
    rows: sumOf(waiting, ({ rows }) => rows),
    oldestAt: earliest(waiting.map(({ firstAt }) => firstAt)),
  };
}

const lastOutbox = kept(() => new Memo<Awaited<ReturnType<typeof measure>>>());

/** What cloud sync has yet to send. A row is deleted once the hub has it. */
export const readOutbox = async (scan: Scan) =>
  lastOutbox(scan).get([(await readStore(scan)).tables], scan.now, () => measure(scan.locations.database));
