import { openDatabase } from '../base/sqlite-driver.js';
import { type Row, inPages } from '../sources/host/salvage.js';
import { type Connection, closeDatabases, listsFrom, query, quoted } from '../sources/host/sqlite.js';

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

const COLUMNS = 'SELECT name, dflt_value FROM pragma_table_info(?)';

/** The driver binds every number as a float. */
const exact = (value: unknown) => (Number.isSafeInteger(value) ? BigInt(value as number) : value);

/** Many rows to a statement, since a keyword index writes a segment for each. A row that breaks a constraint is left out. */
export function insertRows(store: Connection, table: string, rows: Row[]): void {
  for (const page of inPages(rows)) {
    const columns = listsFrom<[string, string | null]>(store, COLUMNS, table)
      .filter(([name]) => page.some((row) => row[name] !== undefined))
      .map(([name, usual]) => ({ name, usual: usual && store.prepare(`SELECT ${usual}`).pluck().get() }));
    if (columns.length === 0) return;
    const places = Array(page.length).fill(`(${columns.map(() => '?').join()})`);
    const values = page.map((row) =>
      columns.map(({ name, usual }) => exact(row[name] === undefined ? usual : row[name])),
    );
    const names = columns.map(({ name }) => quoted(name)).join();
    store.prepare(`INSERT OR IGNORE INTO ${quoted(table)} (${names}) VALUES ${places.join()}`).run(...values);
  }
}
