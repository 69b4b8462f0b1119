// Asks which observations claude-mem could give a Claude Code session. Types and concepts never leave SQLite.
import { untilChanged } from '../../cache.js';
import { statFile } from '../../host/files.js';
import { type Connection, columnsOf, listsFrom, numberFrom, query } from '../../host/sqlite.js';
import type { Scan } from '../../scan.js';
import { type Mode, readMode } from '../mode.js';
import { readStore } from '../store-and-index.js';
import type { StoreFacts } from './summary.js';

export const INJECTION_STATES = ['injectable', 'mode', 'concepts', 'filter'] as const;
export type InjectionState = (typeof INJECTION_STATES)[number];

/** A context is made of the newest rows, so older ones that do not fit are history. */
export const NEWEST_ROWS = 100;
const MOST_ROWS_SEARCHED = 2000;

/** A session is given only its own host's rows, and a manual save or an imported note, which no model wrote, is meant for search. */
function isForClaudeCode(connection: Connection): string {
  const host = columnsOf(connection, 'sdk_sessions').has('platform_source')
    ? '(SELECT platform_source FROM sdk_sessions s WHERE s.memory_session_id = o.memory_session_id)'
    : "'claude'";
  const isImported = columnsOf(connection, 'observations').has('generated_by_model')
    ? "coalesce(o.generated_by_model, '') = ''"
    : '0';
  return `${host} LIKE 'claude%' AND NOT (${isImported}) AND coalesce(o.memory_session_id, '') NOT LIKE 'manual-%'`;
}

function countNewest(connection: Connection, mode: Mode): Map<InjectionState, number> | undefined {
  const columns = columnsOf(connection, 'observations');
  if (!['type', 'concepts', 'memory_session_id'].every((name) => columns.has(name))) return undefined;
  const listOf = (name: keyof Mode) => `(SELECT value FROM json_each(@mode, '$.${name}'))`;
  const plain = mode.takesPlainConcept ? 'json_quote(CAST(concepts AS TEXT))' : 'NULL';
  const hasConcept = (name: keyof Mode) => `EXISTS (SELECT 1
    FROM json_each(iif(json_valid(concepts), concepts, ${plain})) WHERE value IN ${listOf(name)})`;
  const sql = `SELECT CASE
      WHEN type IN ${listOf('wantedTypes')} AND ${hasConcept('wantedConcepts')} THEN 'injectable'
      WHEN type NOT IN ${listOf('types')} THEN 'mode'
      WHEN NOT ${hasConcept('concepts')} THEN 'concepts'
      ELSE 'filter' END, count(*)
    FROM (SELECT coalesce(type, '') AS type, concepts FROM observations o
      WHERE id > (SELECT max(id) FROM observations) - ${MOST_ROWS_SEARCHED} AND ${isForClaudeCode(connection)}
      ORDER BY id DESC LIMIT ${NEWEST_ROWS})
    GROUP BY 1`;
  return new Map(listsFrom<[InjectionState, number]>(connection, sql, { mode: JSON.stringify(mode) }));
}

const countedNewest = untilChanged(
  (_scan, tables, mode) => [tables, JSON.stringify(mode)],
  ({ locations }: Scan, _tables: StoreFacts['tables'], mode: Mode) =>
    query(locations.database, (store) => countNewest(store, mode)),
);

/** The newest observations, by what keeps them out of a context. Undefined where that cannot be told. */
export async function readInjectable(scan: Scan) {
  const [{ tables }, mode] = [await readStore(scan), readMode(scan)];
  return mode && tables.observation.rows.length > 0 ? countedNewest(scan, tables, mode) : undefined;
}

/** When each of these projects got its first observation that a session could be given, or 0. */
export async function findFirstMemories(
  { locations }: Scan,
  projects: Set<string>,
): Promise<Map<string, number>> {
  if (projects.size === 0 || !statFile(locations.database)) return new Map();
  return query(locations.database, (connection) => {
    const sql = `SELECT created_at_epoch FROM observations o
      WHERE project = ? AND ${isForClaudeCode(connection)} ORDER BY id LIMIT 1`;
    return new Map([...projects].map((project) => [project, numberFrom(connection, sql, project)]));
  });
}
