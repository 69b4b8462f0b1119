// Reads every row of a table that can still be read, a page at a time, and goes on past damage.
import { SourceError, attempt, errorCode } from '../../base/errors.js';
import { type Connection, hasSideFiles, highestIdGiven, quoted, readDatabase, textFrom } from './sqlite.js';

export type Row = Record<string, unknown>;

const PAGE_ROWS = 500;
export const SIDE_FILES = ['-journal', '-wal', '-shm'];
/** Where nothing tells a damaged table's last id, this many more are tried. */
const BLIND_TRIES = 20_000;

export const isCorruption = (error: unknown): boolean => errorCode(error).startsWith('SQLITE_CORRUPT');

export function* inPages<T>(items: T[], size = PAGE_ROWS): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** A damaged log can hide rows that the file holds whole, so a file with a log can be read in two ways. */
export const readingsOf = (path: string): Salvage[] =>
  (hasSideFiles(path) ? [false, true] : [false]).map((ignoresLog) => new Salvage(path, ignoresLog));

export class Salvage {
  readonly faults = new Set<string>();

  constructor(
    readonly path: string,
    readonly ignoresLog = false,
  ) {}

  /** Undefined where the read fails, which is then among the faults. */
  async read<T>(query: (connection: Connection) => T): Promise<T | undefined> {
    try {
      return (await readDatabase(this.path, query, { ignoresLog: this.ignoresLog, isLenient: true })).value;
    } catch (error) {
      if (!(error instanceof SourceError)) throw error;
      this.faults.add(error.message.replace(this.path, 'it'));
      return undefined;
    }
  }

  async *pagesOf(table: string, columns = '*', size = PAGE_ROWS): AsyncGenerator<Row[]> {
    for (let from: number | undefined = -Infinity; from !== undefined;) {
      const start: number = from;
      const page = await this.read((file) => readPage(file, table, columns, start, size));
      if (page?.isDamaged) this.faults.add(`part of its table ${table} is damaged`);
      if (page?.rows.length) yield page.rows;
      from = page?.next;
    }
  }
}

function readPage(connection: Connection, table: string, columns: string, from: number, size: number) {
  if (/WITHOUT ROWID/i.test(textFrom(connection, 'SELECT sql FROM sqlite_schema WHERE name = ?', table)))
    return { rows: connection.prepare<[], Row>(`SELECT ${columns} FROM ${quoted(table)} t`).all() };
  const query = connection.prepare<[number], Row & { salvage_id?: number }>(
    `SELECT ${columns}, t.rowid AS salvage_id FROM ${quoted(table)} t WHERE t.rowid >= ? ORDER BY t.rowid LIMIT ${size}`,
  );
  const rows: Row[] = [];
  for (let next = from, lastId: number | undefined; ; next = Math.max(next, 0) + 1) {
    const isDamaged = lastId !== undefined;
    if (isDamaged && (rows.length > 0 || next > (lastId ?? 0)))
      return { rows, isDamaged, next: rows.length > 0 ? next : undefined };
    try {
      for (const row of query.iterate(next)) {
        next = Math.max(next, row.salvage_id ?? 0) + 1;
        delete row.salvage_id;
        rows.push(row);
      }
      return { rows, isDamaged, next: rows.length < size ? undefined : next };
    } catch (error) {
      // A search for the next id can pass by the damaged page.
      if (!isCorruption(error)) throw error;
      lastId ??= attempt(highestIdGiven, connection, table) || Math.max(next, 0) + BLIND_TRIES;
    }
  }
}
