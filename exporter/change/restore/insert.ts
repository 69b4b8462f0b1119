// Adds memories to the database. It changes no row that is there, but to link a session that has no link yet.
import { NEVER, untilChanged } from '../../sources/cache.js';
import { MEMORY_TABLES, type MemoryKind } from '../../sources/claude-mem/kinds.js';
import type { Batch, Memory } from '../../sources/claude-mem/memories/memory.js';
import { lackingIn, listIn, textIn } from '../../sources/claude-mem/memories/memory.js';
import { withoutDuplicates } from '../../sources/claude-mem/memories/removed.js';
import type { Row } from '../../sources/host/salvage.js';
import type { Connection } from '../../sources/host/sqlite.js';
import { columnsOf, highestIdGiven, numberFrom, tablesOf } from '../../sources/host/sqlite.js';
import { insertRows } from '../database.js';

export interface InsertOptions {
  /** Whether nothing outside the database knows the memory's old id as another row's. */
  mayKeepId: (kind: MemoryKind, memory: Memory) => boolean;
  usesSync: boolean;
  now: number;
}

const iso = (time: unknown) => new Date(Number(time)).toJSON() || '';

/** So that a column's default applies where the source has no value. */
function withoutNulls(row: Row): Row {
  const given: Row = {};
  for (const name in row) if (row[name] !== null) given[name] = row[name];
  return given;
}

/** No new row can then take an id that a lost row had. Gives the highest id given before. */
export function raiseSequence(store: Connection, table: string, id: number): number {
  const given = highestIdGiven(store, table);
  if (id <= given || !tablesOf(store).has(table)) return given;
  store.prepare('DELETE FROM sqlite_sequence WHERE name = ?').run(table);
  store.prepare('INSERT INTO sqlite_sequence (name, seq) VALUES (?, ?)').run(table, BigInt(id));
  return given;
}

const sessionName = ({ session }: Memory) =>
  JSON.stringify([session.content_session_id, session.memory_session_id, session.platform_source]);

function sessionLinker(store: Connection, kind: MemoryKind): (memory: Memory) => Row {
  const hasHosts = columnsOf(store, 'sdk_sessions').has('platform_source');
  const sql = `SELECT id AS session_db_id, content_session_id, memory_session_id FROM sdk_sessions
    WHERE memory_session_id = @link
      OR content_session_id = @content ${hasHosts ? 'AND (@platform IS NULL OR platform_source = @platform)' : ''}
    ORDER BY memory_session_id = @link DESC`;
  const find = store.prepare<Row, Row>(sql);
  return ({ session, at }) => {
    const { content_session_id: content, memory_session_id: link = null } = session;
    const key = { content, link, platform: session.platform_source ?? 'claude' };
    const start = { project: '', started_at_epoch: at, started_at: iso(session.started_at_epoch ?? at) };
    if (!find.get(key))
      insertRows(store, 'sdk_sessions', [
        { ...start, ...withoutNulls(session), id: null, status: 'completed' },
      ]);
    // Older releases allow a session's id only once, whatever its host.
    const found = find.get(key) ?? find.get({ ...key, platform: null });
    if (!found) throw new Error('A session could not be added to the database.');
    if (found.memory_session_id || kind === 'prompt' || kind === 'toolCall') return found;
    const linked = { ...found, memory_session_id: link ?? `restored-${textIn(content)}` };
    const update = 'UPDATE sdk_sessions SET memory_session_id = @memory_session_id WHERE id = @session_db_id';
    store.prepare(update).run(linked);
    return linked;
  };
}

/** The hub knows a row by its device and id. Under another id, or from another source, it would go up as a new one. */
function mustHoldBack(row: Row, keepsId: boolean, usesSync: boolean): boolean {
  const isAsItWas = keepsId && !row.restore_is_foreign && row.restore_is_held_back === 0;
  if (isAsItWas || row.origin_device_id) return false;
  return usesSync || Boolean(row.synced_at) || row.restore_is_held_back === 1;
}

function valuesOf({ row, at }: Memory, links: Row, id: number): Row {
  const values: Row = Object.assign(withoutNulls(row), links, { id, project: row.restore_project });
  values.type ??= 'discovery';
  values.created_at ??= iso(at);
  if ('prompt_text' in row) values.prompt_number ??= 0;
  return values;
}

/** Call within a transaction. Gives the rows that it added. */
export function insertBatch(store: Connection, batch: Batch, options: InsertOptions): Row[] {
  const { kind } = batch;
  const table = MEMORY_TABLES[kind];
  const link = sessionLinker(store, kind);
  const linksOf = untilChanged(NEVER, (_session: string, memory: Memory) => link(memory));
  const isTaken = store.prepare(`SELECT 1 FROM ${table} WHERE id = ?`);
  const observationAt = store.prepare('SELECT min(id) FROM observations WHERE created_at_epoch = ?').pluck();
  let lastId = Math.max(highestIdGiven(store, table), numberFrom(store, `SELECT max(id) FROM ${table}`));

  const rows = new Map<number, Row>();
  // The worker may have stored some of them since they were gathered.
  for (const memory of withoutDuplicates(store, kind, lackingIn(store, batch))) {
    const isFree = memory.id <= lastId && !rows.has(memory.id) && !isTaken.get(memory.id);
    const keepsId = isFree && options.mayKeepId(kind, memory);
    const id = keepsId ? memory.id : ++lastId;
    const row = valuesOf(memory, linksOf(sessionName(memory), memory), id);
    row.isHeldBack = kind !== 'toolCall' && mustHoldBack(row, keepsId, options.usesSync);
    if (row.isHeldBack) row.synced_at ??= options.now;
    if (kind === 'toolCall') row.observation_id = observationAt.get(row.restore_observed_at ?? null);
    rows.set(id, row);
  }
  insertRows(store, table, [...rows.values()]);

  const added = [...rows.values()].filter((row) => {
    if (isTaken.get(row.id)) return true;
    // The row that has its hash has another text.
    insertRows(store, table, [{ ...row, content_hash: null }]);
    return isTaken.get(row.id);
  });
  // A new hub is sent every row anew, but for these.
  const exclusions = added.flatMap(({ id, isHeldBack, sync_rev: through_rev = '1' }) =>
    isHeldBack ? { kind, origin_local_id: String(id), through_rev } : [],
  );
  insertRows(store, 'sync_launch_exclusions', exclusions);
  if (kind === 'observation' && tablesOf(store).has('observation_files'))
    insertRows(store, 'observation_files', added.flatMap(filesOf));
  return added;
}

const filesOf = ({ id, files_read, files_modified }: Row) =>
  [files_read, files_modified].flatMap(listIn).map((path) => ({ path, observation_id: id }));
