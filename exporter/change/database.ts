import { openDatabase } from '../base/sqlite-driver.js';
import type { Row } from '../sources/host/salvage.js';
import {
  type Connection,
  closeDatabases,
  columnsOf,
  listsFrom,
  query,
  quoted,
} from '../sources/host/sqlite.js';

export type Reader = <T>(read: (connection: Connection) => T) => Promise<T>;

export const readerOf = (path: string) => query.bind(undefined, path) as Reader;

/** No connection outlasts the call: closing any other descriptor of the file would drop this one's locks. */
export function editDatabase<T>(path: string, edit: (store: Connection) => T): T {
  closeDatabases();
  const store = openDatabase(path, { fileMustExist: true });
  try {
    // No delete may spread to another table.
    return edit(store.exec('PRAGMA foreign_keys = OFF'));
  } finally {
    store.close();
  }
}

/** The driver binds every number as a float. */
const exact = (value: unknown) => (Number.isSafeInteger(value) ? BigInt(value as number) : value);

export function inserter(store: Connection, table: string): (row: Row) => number | undefined {
  const columns = [...columnsOf(store, table)];
  const statements = new Map<string, ReturnType<Connection['prepare']>>();
  return (row) => {
    const names = columns.filter((name) => row[name] !== undefined);
    if (names.length === 0) return undefined;
    const key = names.join();
    const statement =
      statements.get(key) ??
      store.prepare(
        `INSERT OR IGNORE INTO ${quoted(table)} (${names.map(quoted).join()}) VALUES (${names.map(() => '?').join()})`,
      );
    statements.set(key, statement);
    const { changes, lastInsertRowid } = statement.run(names.map((name) => exact(row[name])));
    return changes > 0 ? Number(lastInsertRowid) : undefined;
  };
}

/** In one statement, since the keyword index writes a segment for each. A null gets the column's default. Gives the new ids. */
export function insertAll(store: Connection, table: string, rows: Row[]): Set<unknown> {
  if (rows.length === 0) return new Set();
  const columns = listsFrom<[string, string | null]>(
    store,
    'SELECT name, dflt_value FROM pragma_table_info(?)',
    table,
  ).filter(([name]) => rows.some((row) => (row[name] ?? null) !== null));
  const sql = `INSERT OR IGNORE INTO ${quoted(table)} (${columns.map(([name]) => quoted(name)).join()})
    SELECT ${columns.map(([, usual], index) => `coalesce(column${index + 1}, ${usual})`).join()}
    FROM (VALUES ${Array(rows.length)
      .fill(`(${columns.map(() => '?').join()})`)
      .join()}) RETURNING id`;
  return new Set(
    store
      .prepare(sql)
      .pluck()
      .all(...rows.map((row) => columns.map(([name]) => exact(row[name])))),
  );
}
