import { groupBy } from '../../base/lists.js';
import { openDatabase } from '../../base/sqlite-driver.js';
import { listCopies } from '../../sources/claude-mem/copies.js';
import { MEMORY_KINDS, MEMORY_TABLES, batchSize } from '../../sources/claude-mem/kinds.js';
import { memoriesInCopy, toMemory } from '../../sources/claude-mem/memories/in-copy.js';
import { memoriesInIndex } from '../../sources/claude-mem/memories/in-index.js';
import { type Batch, holds, lackingIn, projectOf } from '../../sources/claude-mem/memories/memory.js';
import type { RemovalOf } from '../../sources/claude-mem/memories/removed.js';
import { readRemovals, withoutDuplicates } from '../../sources/claude-mem/memories/removed.js';
import { type Row, Salvage, readingsOf } from '../../sources/host/salvage.js';
import { closeDatabases, columnsOf, numberFrom, quoted, textFrom } from '../../sources/host/sqlite.js';
import type { Install } from '../../sources/install.js';
import { type Reader, insertRows } from '../database.js';

export interface Source {
  path: string;
  isIndex?: boolean;
  /** The user brought it, so it may be another machine's. */
  isUsers?: boolean;
}

const SESSION_KEY = "id || ' ' || started_at_epoch";
const COLUMNS = 'created_at_epoch, restore_source, restore_project, restore_removal';

/** The rows lie in a temporary database that SQLite deletes by itself, in claude-mem's own tables and columns. */
export class MissingRows {
  readonly store = openDatabase('').exec(
    'PRAGMA journal_mode = OFF; PRAGMA page_size = 32768; PRAGMA cache_size = 256',
  );
  readonly faults = new Map<string, string>();
  readonly highestIds = { observation: 0, summary: 0, prompt: 0, toolCall: 0 };

  static async against({ locations, settings, clock }: Install, read: Reader): Promise<MissingRows> {
    const files = [locations.database, ...listCopies(locations).map(({ path }) => path)];
    return new MissingRows(read, await readRemovals(files, settings, clock()));
  }

  private constructor(
    private readonly read: Reader,
    private readonly removalOf: RemovalOf,
  ) {
    for (const table of Object.values(MEMORY_TABLES))
      this.store.exec(`CREATE TABLE ${table} (${COLUMNS});
        CREATE INDEX ${table}_time ON ${table} (created_at_epoch, restore_source, restore_project, restore_removal)`);
    const kinds = MEMORY_KINDS.map((kind) => `SELECT '${kind}', ${COLUMNS} FROM ${MEMORY_TABLES[kind]}`);
    this.store.exec(`CREATE TEMP VIEW missing (kind, at, source, project, removal)
      AS ${kinds.join(' UNION ALL ')}`);
  }

  count(where = 'removal IS NULL'): number {
    return numberFrom(this.store, `SELECT count(*) FROM missing WHERE ${where}`);
  }

  /** A source that is added earlier wins. `onBatch` sees every memory, held or not. */
  async add({ path, isIndex, isUsers }: Source, onBatch?: (batch: Batch) => void): Promise<void> {
    const isForeign = isUsers === true && !(await this.#sharesSession(path));
    for (const file of readingsOf(path)) {
      for await (const batch of (isIndex ? memoriesInIndex : memoriesInCopy)(file)) {
        onBatch?.(batch);
        await this.#addBatch(batch, path, isForeign);
      }
      closeDatabases();
      if (file.faults.size === 0) return;
      this.faults.set(path, [...file.faults].join('; '));
    }
  }

  /** A session with the same id and start shows that a file's ids are this database's. */
  async #sharesSession(path: string): Promise<boolean> {
    const list = `SELECT json_group_array(${SESSION_KEY}) FROM sdk_sessions`;
    const keys = await new Salvage(path).read((copy) => textFrom(copy, list));
    const shared = `SELECT 1 FROM sdk_sessions WHERE ${SESSION_KEY} IN (SELECT value FROM json_each(?))`;
    return this.read((live) => numberFrom(live, shared, keys ?? '[]') === 1);
  }

  async #addBatch(batch: Batch, path: string, isForeign: boolean): Promise<void> {
    const { kind } = batch;
    const table = MEMORY_TABLES[kind];
    this.highestIds[kind] = Math.max(this.highestIds[kind], ...batch.memories.map(({ id }) => id || 0));
    const { memories, distinct } = await this.read((live) => {
      const lacking = lackingIn(live, batch);
      return { memories: lacking, distinct: new Set(withoutDuplicates(live, kind, lacking)) };
    });
    // Removed rows are gathered too, so that the same row in a later source is known for one.
    const rows = lackingIn(this.store, { kind, memories }).map((memory): Row =>
      Object.assign({}, memory.row, {
        restore_source: path,
        restore_project: projectOf(memory),
        restore_session: JSON.stringify(memory.session),
        restore_removal: this.removalOf(kind, memory, isForeign) ?? (distinct.has(memory) ? null : 'likely'),
        restore_is_foreign: Number(isForeign),
      }),
    );
    // Each release has other columns, so a table gains those that it lacks.
    const known = columnsOf(this.store, table);
    for (const name in Object.assign({}, ...rows))
      if (!known.has(name)) this.store.exec(`ALTER TABLE ${table} ADD ${quoted(name)}`);
    const earlier = this.store.prepare<[string, string], Row>(`SELECT rowid AS position, * FROM ${table}
      WHERE created_at_epoch IN (SELECT value FROM json_each(?)) AND restore_source != ?`);
    const byTime = groupBy(rows, (row) => row.created_at_epoch);
    const fragments = earlier
      .all(JSON.stringify([...byTime.keys()]), path)
      .filter((part) => byTime.get(part.created_at_epoch)?.some((row) => holds(kind, row, part)));
    this.store.exec(
      `DELETE FROM ${table} WHERE rowid IN (${fragments.map(({ position }) => position).join()})`,
    );
    insertRows(this.store, table, rows);
  }

  *batches(): Generator<Batch> {
    for (const kind of MEMORY_KINDS) {
      const sql = `SELECT rowid AS position, * FROM ${MEMORY_TABLES[kind]}
        WHERE rowid > ? AND restore_removal IS NULL ORDER BY rowid LIMIT ${batchSize(kind)}`;
      const query = this.store.prepare<[unknown], Row>(sql);
      for (let page = query.all(0); page.length > 0; page = query.all(page.at(-1)?.position))
        yield { kind, memories: page.map((row) => toMemory(row)) };
    }
  }
}
