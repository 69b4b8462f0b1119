import { SourceError } from '../../../base/errors.js';
import { MINUTE, hasElapsed } from '../../../base/time.js';
import { KINDS, type Kind, perKind } from '../kinds.js';
import { type Connection, databaseVersion, freeBytes, numberFrom, readDatabase } from '../../host/sqlite.js';
import { type TableLayout, readLayout } from './layout.js';
import { type Columns, Rows } from './rows.js';

/** Only a full pass sees an edit in place. With a scrape every 2 minutes, this shows it within 10. */
export const FULL_PASS_INTERVAL = 8 * MINUTE;
const ROWS_PER_READ = 5000;
const MOST_PASSES = 5;

export interface Table {
  rows: Rows;
  hasSearch: boolean;
}

export interface Store {
  tables: Record<Kind, Table>;
  freeBytes: number;
}

interface Totals {
  rows: number;
  searchEntries: number;
}

class TableMirror {
  readonly rows = new Rows();
  layout: TableLayout | undefined;
  /** Search entries whose row is gone. While it holds still, no entry was added or lost behind our back. */
  searchSurplus: number | undefined;
}

interface Step {
  layout: TableLayout;
  columns: Columns;
  totals: Totals | undefined;
}

function readTotals(connection: Connection, { table, searchTable }: TableLayout): Totals {
  return {
    rows: numberFrom(connection, `SELECT count(*) FROM ${table}`),
    searchEntries: searchTable ? numberFrom(connection, `SELECT count(*) FROM ${searchTable}`) : 0,
  };
}

/** Reads the next rows. The read that reaches the end of all three tables also counts them. */
function readStep(connection: Connection, path: string, mirrors: Record<Kind, TableMirror>, limit: number) {
  const layouts = readLayout(connection, path);
  let room = limit;
  const steps = perKind((kind): Step => {
    const layout = layouts[kind];
    const { lastId } = mirrors[kind].rows;
    const overlap = lastId === undefined ? 0 : 1;
    const json = connection
      .prepare<[number, number], string>(layout.select)
      .pluck()
      .get(lastId ?? -Infinity, room + overlap);
    // The query casts every value, so the shape is known.
    const columns = JSON.parse(json ?? '') as Columns;
    room -= Math.max(0, columns.ids.length - overlap);
    return { layout, columns, totals: undefined };
  });
  const isLast = room > 0;
  for (const kind of KINDS) {
    if (isLast || !mirrors[kind].layout) steps[kind].totals = readTotals(connection, layouts[kind]);
  }
  return { steps, isLast, freeBytes: isLast ? freeBytes(connection) : 0 };
}

/** False where the mirror no longer matches its table: rows were deleted, or it was restored or migrated. */
function apply(mirror: TableMirror, { layout, columns, totals }: Step, isLast: boolean): boolean {
  if (mirror.rows.length > 0 && mirror.layout?.select !== layout.select) return false;
  mirror.layout = layout;
  mirror.rows.reserve(totals?.rows ?? 0);
  if (!mirror.rows.extend(columns)) return false;
  if (!isLast || !totals) return true;
  const surplus = totals.searchEntries - mirror.rows.searchable;
  mirror.searchSurplus ??= surplus;
  return totals.rows === mirror.rows.length && surplus === mirror.searchSurplus;
}

/** Keeps a copy of the store's ids, projects and times, and brings it up to date by reading only new rows. */
export class StoreMirror {
  #mirrors = perKind(() => new TableMirror());
  #current: { store: Store; version: string } | undefined;
  #fullPass: { at: number; identity: string; version: string } | undefined;

  async sync(path: string, now: number): Promise<Store> {
    const version = databaseVersion(path);
    const pass = this.#fullPass;
    if (pass && pass.version !== version && hasElapsed(pass.at, now, FULL_PASS_INTERVAL)) this.#forget();
    if (this.#current?.version !== version) {
      this.#current = undefined;
      this.#current = await this.#catchUp(path, now);
    }
    return this.#current.store;
  }

  #forget(): void {
    this.#mirrors = perKind(() => new TableMirror());
    this.#current = this.#fullPass = undefined;
  }

  async #catchUp(path: string, now: number): Promise<{ store: Store; version: string }> {
    for (let passes = 1; passes <= MOST_PASSES;) {
      const mirrors = this.#mirrors;
      const { value, version, identity } = await readDatabase(path, (connection, share) =>
        readStep(connection, path, mirrors, Math.ceil(ROWS_PER_READ * share)),
      );
      this.#fullPass ??= { at: now, identity, version };
      if (this.#fullPass.identity !== identity) {
        this.#forget();
        passes++;
        continue;
      }
      const stale = KINDS.filter((kind) => !apply(mirrors[kind], value.steps[kind], value.isLast));
      for (const kind of stale) mirrors[kind] = new TableMirror();
      if (stale.length > 0) {
        passes++;
      } else if (value.isLast) {
        const tables = perKind((kind) => ({
          rows: mirrors[kind].rows,
          hasSearch: value.steps[kind].layout.searchTable !== undefined,
        }));
        return { store: { tables, freeBytes: value.freeBytes }, version };
      }
    }
    throw new SourceError(
      `rows keep vanishing from ${path} while it is read`,
      'None: it is read again next time.',
    );
  }
}
