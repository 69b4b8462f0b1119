import { HOUR, hasElapsed } from '../../../base/time.js';
import { KINDS, type Kind, perKind } from '../kinds.js';
import {
  type Connection,
  databaseVersion,
  highestIdGiven,
  keepsChanging,
  numberFrom,
  pageBytes,
  readDatabase,
  textFrom,
} from '../../host/sqlite.js';
import { type TableLayout, readLayout } from './layout.js';
import { type Columns, Rows } from './rows.js';

/** Only a full pass sees an edit in place. */
export const FULL_PASS_INTERVAL = 2 * HOUR;
const ROWS_PER_READ = 5000;
const MOST_PASSES = 5;

export interface Store {
  tables: Record<Kind, { rows: Rows; hasSearch: boolean }>;
  usedBytes: number;
  freeBytes: number;
}

export const NO_STORE: Store = {
  tables: perKind(() => ({ rows: new Rows(), hasSearch: false })),
  usedBytes: 0,
  freeBytes: 0,
};

class TableMirror {
  rows = new Rows();
  layout: TableLayout | undefined;
  /** Search entries whose row is gone. While it holds still, no entry was added or lost behind our back. */
  searchSurplus: number | undefined;
}

function readTotals(connection: Connection, { table, searchTable }: TableLayout) {
  return {
    rows: numberFrom(connection, `SELECT count(*) FROM ${table}`),
    searchEntries: searchTable ? numberFrom(connection, `SELECT count(*) FROM ${searchTable}`) : 0,
  };
}

/** Reads the next rows. The read that reaches the end of all three tables also counts them. */
function readStep(connection: Connection, path: string, mirrors: Record<Kind, TableMirror>, limit: number) {
  const layouts = readLayout(connection, path);
  const added = perKind(() => 0);
  let room = limit;
  const steps = perKind((kind) => {
    const layout = layouts[kind];
    const { lastId = -Infinity } = mirrors[kind].rows;
    // The query casts every value, so the shape of its JSON is known.
    const columns = JSON.parse(textFrom(connection, layout.select, lastId, room + 1)) as Columns;
    const overlaps = columns.ids[0] === lastId;
    added[kind] = columns.ids.length - Number(overlaps);
    room = Math.max(0, room - added[kind]);
    return {
      layout,
      columns,
      /** The row that the mirror ends with is gone, and so is any sign that it was ever there. */
      isRolledBack: !overlaps && lastId > 0 && highestIdGiven(connection, layout.table) < lastId,
    };
  });
  const isLast = room > 0;
  const tables = perKind((kind) => {
    const step = steps[kind];
    const totals = isLast || !mirrors[kind].layout ? readTotals(connection, step.layout) : undefined;
    // In the same read as the count, so that deletes that never stop cannot outrun it.
    const hasShrunk = isLast && (totals?.rows ?? 0) < mirrors[kind].rows.length + added[kind];
    const allIds = `SELECT json_group_array(CAST(id AS INTEGER)) FROM ${step.layout.table}`;
    return { ...step, totals, ids: hasShrunk ? textFrom(connection, allIds) : undefined };
  });
  return { steps: tables, pages: isLast ? pageBytes(connection) : undefined };
}

type TableRead = ReturnType<typeof readStep>['steps'][Kind];

/** False where the mirror no longer matches its table: it was restored or migrated. */
async function apply(
  mirror: TableMirror,
  { layout, columns, isRolledBack, totals, ids }: TableRead,
  isLast: boolean,
): Promise<boolean> {
  if (isRolledBack || (mirror.rows.length > 0 && mirror.layout?.select !== layout.select)) return false;
  mirror.layout = layout;
  mirror.rows.reserve(totals?.rows ?? 0);
  if (!mirror.rows.extend(columns)) return false;
  if (!isLast || !totals) return true;
  if (ids !== undefined) mirror.rows = await mirror.rows.keep(JSON.parse(ids) as number[]);
  const surplus = totals.searchEntries - mirror.rows.searchable;
  mirror.searchSurplus ??= surplus;
  return totals.rows === mirror.rows.length && surplus === mirror.searchSurplus;
}

/** Keeps a copy of the store's ids, projects and times, and brings it up to date by reading only new rows. */
export class StoreMirror {
  #mirrors = perKind(() => new TableMirror());
  #restart = '';
  #current: { store: Store; version: string } | undefined;
  #fullPass: { at: number; identity: string; version: string } | undefined;

  constructor(private readonly reading: { ignoresLog?: boolean } = {}) {}

  /** A full pass is made early where `restart` differs from the last call's. */
  async sync(path: string, now: number, restart = ''): Promise<Store> {
    const version = databaseVersion(path);
    const pass = this.#fullPass;
    const isDue = restart !== this.#restart || hasElapsed(pass?.at ?? now, now, FULL_PASS_INTERVAL);
    if (pass && pass.version !== version && isDue) this.#forget();
    this.#restart = restart;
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
      const { value, version, identity } = await readDatabase(
        path,
        (connection, share) => readStep(connection, path, mirrors, Math.ceil(ROWS_PER_READ * share)),
        this.reading,
      );
      this.#fullPass ??= { at: now, identity, version };
      if (this.#fullPass.identity !== identity) this.#forget();
      else
        for (const kind of KINDS)
          if (!(await apply(mirrors[kind], value.steps[kind], value.pages !== undefined)))
            mirrors[kind] = new TableMirror();
      if (KINDS.some((kind) => !this.#mirrors[kind].layout)) {
        passes++;
      } else if (value.pages) {
        const tables = perKind((kind) => ({
          rows: mirrors[kind].rows,
          hasSearch: value.steps[kind].layout.searchTable !== undefined,
        }));
        return { store: { tables, ...value.pages }, version };
      }
    }
    throw keepsChanging(path);
  }
}
