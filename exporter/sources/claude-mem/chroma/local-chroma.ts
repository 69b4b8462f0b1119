import { dirname } from 'node:path';
import { yieldToEventLoop } from '../../../base/async.js';
import { DAY, hasElapsed } from '../../../base/time.js';
import { statFile } from '../../host/files.js';
import {
  type Connection,
  columnsOf,
  databaseVersion,
  keepsChanging,
  listsFrom,
  numberFrom,
  readDatabase,
  unknownLayout,
} from '../../host/sqlite.js';
import { COLLECTION, FIND_SEGMENT, IndexedRows } from './documents.js';

const DOCUMENTS_PER_READ = 10_000;
/** Counting is the surest way to notice a deletion, but only a small index can be counted in one short read. */
const COUNTABLE_DOCUMENTS = 50_000;
const MOST_PASSES = 5;

interface Cursor {
  rowid: number;
  /** Rowids are reused after a delete, so the row's content is what shows that it is still the same. */
  anchor: string;
}

/** The index as it stood when a pass began. The pass reads up to there and no further. */
function readExtent(connection: Connection, segment: string) {
  const lastRowid = numberFrom(connection, 'SELECT max(id) FROM embeddings');
  const countsWrites = columnsOf(connection, 'max_seq_id').size > 0;
  return {
    lastRowid,
    /** Chroma's own count of every add, update and delete. */
    writes: countsWrites
      ? numberFrom(connection, 'SELECT CAST(seq_id AS INTEGER) FROM max_seq_id WHERE segment_id = ?', segment)
      : 0,
    documents:
      lastRowid <= COUNTABLE_DOCUMENTS
        ? numberFrom(connection, 'SELECT count(*) FROM embeddings WHERE segment_id = ?', segment)
        : undefined,
  };
}

type Extent = ReturnType<typeof readExtent>;

const ANCHOR = 'SELECT * FROM embeddings WHERE id <= ? ORDER BY id DESC LIMIT 1';
const anchorAt = (connection: Connection, segment: string, rowid: number): string =>
  JSON.stringify([segment, listsFrom(connection, ANCHOR, rowid)]);

/** Empty while the collection does not exist. */
function findSegment(connection: Connection, path: string): string {
  const segment = connection.prepare<[string], string | null>(FIND_SEGMENT).pluck().get(COLLECTION);
  if (segment === null) throw unknownLayout(path, 'the collection has no metadata segment');
  return segment ?? '';
}

function readStep(connection: Connection, path: string, limit: number, cursor?: Cursor, goal?: Extent) {
  const segment = findSegment(connection, path);
  if (cursor && cursor.anchor !== anchorAt(connection, segment, cursor.rowid)) return undefined;
  const extent = goal ?? readExtent(connection, segment);
  const after = cursor?.rowid ?? 0;
  const next = numberFrom(connection, 'SELECT min(id) FROM embeddings WHERE id > ?', after);
  const rowid = next > 0 ? Math.min(next + limit, extent.lastRowid) : extent.lastRowid;
  const time = columnsOf(connection, 'embeddings').has('created_at') ? 'created_at' : 'NULL';
  // The plus keeps SQLite on the rowid range instead of the segment's index.
  const sql = `SELECT count(*), coalesce(group_concat(embedding_id), ''), coalesce(group_concat(${time}, ''), '')
    FROM embeddings WHERE id > ? AND id <= ? AND +segment_id = ?`;
  const [found] = listsFrom<[number, string, string]>(connection, sql, after, rowid, segment);
  const [count, list, times] = found ?? [0, '', ''];
  return { extent, count, list, times, cursor: { rowid, anchor: anchorAt(connection, segment, rowid) } };
}

class Pass {
  readonly rows = new IndexedRows();
  version: string | undefined;
  firstVersion: string | undefined;
  #identity: string | undefined;
  #cursor: Cursor | undefined;
  #writes: number | undefined;

  constructor(readonly startedAt: number) {}

  /** Reads what was added. False where something else happened too, and the ids must be read afresh. */
  async advance(path: string): Promise<boolean> {
    const documentsBefore = this.rows.documents;
    let goal: { extent: Extent; version: string } | undefined;
    do {
      const { value, version, identity } = await readDatabase(path, (connection, share) =>
        readStep(connection, path, Math.ceil(DOCUMENTS_PER_READ * share), this.#cursor, goal?.extent),
      );
      if (!value || identity !== (this.#identity ??= identity)) return false;
      goal ??= { extent: value.extent, version };
      this.#cursor = value.cursor;
      await yieldToEventLoop();
      this.rows.addList(value.list, value.count, value.times);
    } while (this.#cursor.rowid < goal.extent.lastRowid);

    const { writes, documents } = goal.extent;
    const added = this.rows.documents - documentsBefore;
    // A first pass stands though documents went meanwhile: deletes that never stop would allow no other.
    const isFirst = this.#writes === undefined;
    const onlyGrew = added > 0 && writes - (this.#writes ?? 0) <= added;
    this.#writes = writes;
    this.version = goal.version;
    this.firstVersion ??= goal.version;
    return isFirst || (documents === undefined ? onlyGrew : documents === this.rows.documents);
  }
}

export class LocalChroma {
  readonly #nothing = new IndexedRows();
  #pass: Pass | undefined;

  async sync(path: string, now: number): Promise<IndexedRows> {
    let pass = this.#pass;
    // Kept only if this read succeeds: a pass that broke off can no longer account for Chroma's writes.
    this.#pass = undefined;
    if (!statFile(dirname(path)) || !statFile(path)) return this.#nothing;
    const version = databaseVersion(path);
    // Chroma counts its deletes, so only an edit by another program waits for this.
    if (pass && pass.firstVersion !== version && hasElapsed(pass.startedAt, now, DAY)) pass = undefined;
    for (let passes = 0; passes < MOST_PASSES; passes++, pass = undefined) {
      pass ??= new Pass(now);
      if (pass.version === version || (await pass.advance(path))) {
        this.#pass = pass;
        return pass.rows;
      }
    }
    throw keepsChanging(path);
  }
}
