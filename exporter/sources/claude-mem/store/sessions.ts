import { inPages } from '../../host/salvage.js';
import { type Connection, columnsOf, numberFrom, query } from '../../host/sqlite.js';

const FIRST_START = 'SELECT min(started_at_epoch) FROM sdk_sessions';

async function inBatches<Row>(path: string, ids: unknown[], sqlFor: (store: Connection) => string) {
  const found: Row[] = [];
  for (const page of inPages(ids)) {
    const batch = JSON.stringify(page);
    found.push(...(await query(path, (store) => store.prepare<[string], Row>(sqlFor(store)).all(batch))));
  }
  return found;
}

export async function findSessions(path: string, ids: string[]) {
  const found = await inBatches<{ id: string; project: string }>(path, ids, (connection) => {
    const deleted = columnsOf(connection, 'deleted_content_sessions').has('content_session_id')
      ? "SELECT content_session_id, '' AS project FROM deleted_content_sessions UNION ALL"
      : '';
    return `SELECT CAST(content_session_id AS TEXT) AS id, CAST(coalesce(project, '') AS TEXT) AS project
        FROM (${deleted} SELECT content_session_id, project FROM sdk_sessions)
        WHERE content_session_id IN (SELECT value FROM json_each(?))`;
  });
  const first = await query(path, (store) => numberFrom(store, FIRST_START));
  return {
    /** By Claude Code's session id, for those of the given ids that claude-mem has seen. Empty for one since deleted. */
    projects: new Map(found.map(({ id, project }) => [id, project])),
    firstStartedAt: first || undefined,
  };
}

export interface SessionDetails {
  number: number;
  transcriptId: string;
  isClaudeCode: 0 | 1;
  /** When it last used a tool: 0 where it has not, null where the release does not record that. */
  lastToolAt: number | null;
  /** When its last observation or summary was created: 0 where it has none, null where the layout cannot tell. */
  answeredAt: number | null;
}

function detailsQuery(connection: Connection): string {
  const has = (table: string, column: string) => columnsOf(connection, table).has(column);
  const lastIn = (table: string, key = 'memory_session_id') =>
    has(table, key)
      ? `coalesce((SELECT CAST(created_at_epoch AS INTEGER) FROM ${table} t
          WHERE t.${key} = s.${key} ORDER BY t.rowid DESC LIMIT 1), 0)`
      : 'NULL';
  return `SELECT id AS number, CAST(content_session_id AS TEXT) AS transcriptId,
      ${has('sdk_sessions', 'platform_source') ? "coalesce(platform_source LIKE 'claude%', 1)" : '1'} AS isClaudeCode,
      ${lastIn('tool_uses', 'content_session_id')} AS lastToolAt,
      max(${lastIn('observations')}, ${lastIn('session_summaries')}) AS answeredAt
    FROM sdk_sessions s WHERE id IN (SELECT value FROM json_each(?))`;
}

export const describeSessions = (path: string, numbers: number[]): Promise<SessionDetails[]> =>
  inBatches(path, numbers, detailsQuery);
