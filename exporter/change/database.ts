import { openDatabase } from '../base/sqlite-driver.js';
import { NEVER, untilChanged } from '../sources/cache.js';
import { type Row, inPages } from '../sources/host/salvage.js';
import { type Connection, listsFrom, query, quoted, untilNextRead } from '../sources/host/sqlite.js';

export type Reader = <T>(read: (connection: Connection) => T) => Promise<T>;

export const readerOf = (path: string) => query.bind(undefined, path) as Reader;

/** With no foreign keys, so that no delete spreads to another table. The step's end closes it at the latest. */
export const openToEdit = (path: string): Connection =>
  untilNextRead(() => openDatabase(path, { fileMustExist: true })).exec('PRAGMA foreign_keys = OFF');

const COLUMNS = 'SELECT name, dflt_value FROM pragma_table_info(?)';
/** SQLite's limit for one statement. */
const MOST_VALUES = 32_766;

/** The driver binds every number as a float. */
const exact = (value: unknown) => (Number.isSafeInteger(value) ? BigInt(value as number) : value);

/** The last for each table is used again: a page's statement holds megabytes until it is collected. */
const statementsOf = untilChanged(NEVER, (store: Connection) =>
  untilChanged(
    (_table, sql) => [sql],
    (_table: string, sql: string) => store.prepare(sql),
  ),
);

/** Many rows to a statement, since a keyword index writes a segment for each. A row that breaks a constraint is left out. */
export function insertRows(store: Connection, table: string, rows: Row[]): void {
  const valueOf = untilChanged(NEVER, (usual: string) => store.prepare(`SELECT ${usual}`).pluck().get());
  const columns = listsFrom<[string, string | null]>(store, COLUMNS, table).filter(([name]) =>
    rows.some((row) => row[name] !== undefined),
  );
  if (columns.length === 0) return;
  for (const page of inPages(rows, Math.floor(MOST_VALUES / columns.length))) {
    const places = Array(page.length).fill(`(${columns.map(() => '?').join()})`);
    const values = page.map((row) =>
      columns.map(([name, usual]) => exact(row[name] === undefined ? usual && valueOf(usual) : row[name])),
    );
    const names = columns.map(([name]) => quoted(name)).join();
    const sql = `INSERT OR IGNORE INTO ${quoted(table)} (${names}) VALUES ${places.join()}`;
    statementsOf(store)(table, sql).run(...values);
  }
}
