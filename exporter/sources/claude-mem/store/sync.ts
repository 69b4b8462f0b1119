import { sumOf } from '../../../base/lists.js';
import { MINUTE, WEEK } from '../../../base/time.js';
import { inBackground } from '../../cache.js';
import { type Connection, columnsOf, numberFrom, query, tablesOf } from '../../host/sqlite.js';
import { KINDS, TABLES } from '../kinds.js';

const OUTBOXES = ['sync_content_outbox', 'sync_outbox'];

/** A row of an outbox is deleted once the hub has it. */
const outboxesIn = (connection: Connection) =>
  OUTBOXES.filter((table) => tablesOf(connection).has(table)).map((table) => ({
    rows: numberFrom(connection, `SELECT count(*) FROM ${table}`),
    firstAt: numberFrom(connection, `SELECT created_at_epoch FROM ${table} ORDER BY rowid LIMIT 1`),
  }));

/** Only the newest rows are asked, since the mark stands behind each row's text. */
const NEWEST = 5000;

function marksIn(connection: Connection, table: string, since: number) {
  const columns = columnsOf(connection, table);
  if (!columns.has('synced_at')) return [];
  const own = `FROM ${table} WHERE id > (SELECT max(id) FROM ${table}) - ${NEWEST}
    ${columns.has('origin_device_id') ? 'AND origin_device_id IS NULL' : ''}`;
  const sentAt = numberFrom(connection, `SELECT max(created_at_epoch) ${own} AND synced_at > 0`);
  const unsent = `${own} AND synced_at IS NULL AND created_at_epoch > ${sentAt}`;
  const refused = `${own} AND synced_at = -1 AND created_at_epoch > ${since}`;
  return {
    sentAt,
    rows: sentAt && numberFrom(connection, `SELECT count(*) ${unsent}`),
    firstAt: numberFrom(connection, `SELECT min(created_at_epoch) ${unsent}`),
    refused: numberFrom(connection, `SELECT count(*) ${refused}`),
  };
}

/** The outboxes, and for each table: the time of the last row that was sent, and the rows after it. */
export const readSyncMarks = inBackground(
  {
    name: "the rows' sync marks",
    every: () => 15 * MINUTE,
    wait: ({ budget }, last) => (last ? 0 : budget.total),
  },
  ({ locations, now }) =>
    query(locations.database, (connection) => {
      const tables = KINDS.flatMap((kind) => marksIn(connection, TABLES[kind], now - WEEK));
      const letters = `SELECT count(*) FROM sync_dead_letter WHERE created_at_epoch > ${now - WEEK}`;
      const hasLetters = columnsOf(connection, 'sync_dead_letter').has('created_at_epoch');
      const marked = sumOf(tables, ({ refused }) => refused);
      const refused = Math.max(marked, hasLetters ? numberFrom(connection, letters) : 0);
      return { tables, outboxes: outboxesIn(connection), refused };
    }),
);
