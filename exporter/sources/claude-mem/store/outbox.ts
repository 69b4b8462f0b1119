import { numberFrom, readDatabase, tablesOf } from '../../host/sqlite.js';

const OUTBOXES = ['sync_content_outbox', 'sync_outbox'];

export interface Outbox {
  rows: number;
  oldestAt: number | undefined;
}

/** What cloud sync has yet to send. A row is deleted once the hub has it. */
export async function readOutbox(path: string): Promise<Outbox> {
  const { value } = await readDatabase(path, (connection) => {
    const tables = tablesOf(connection);
    return OUTBOXES.filter((table) => tables.has(table)).map((table) => ({
      rows: numberFrom(connection, `SELECT count(*) FROM ${table}`),
      firstAt: numberFrom(connection, `SELECT created_at_epoch FROM ${table} ORDER BY rowid LIMIT 1`),
    }));
  });
  const waiting = value.filter(({ rows }) => rows > 0);
  return {
    rows: waiting.reduce((sum, { rows }) => sum + rows, 0),
    oldestAt: waiting.length > 0 ? Math.min(...waiting.map(({ firstAt }) => firstAt)) : undefined,
  };
}
