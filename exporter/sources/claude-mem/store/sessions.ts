import { databaseVersion, numberFrom, readDatabase } from '../../host/sqlite.js';

const IDS_PER_READ = 1000;
const FIND_SESSIONS = `SELECT CAST(content_session_id AS TEXT), CAST(coalesce(project, '') AS TEXT)
  FROM sdk_sessions WHERE content_session_id IN (SELECT value FROM json_each(?))`;

export interface KnownSessions {
  /** By session id, for those of the given ids that claude-mem has seen. */
  projects: Map<string, string>;
  firstStartedAt: number | undefined;
}

async function findSessions(path: string, ids: string[]): Promise<KnownSessions> {
  const projects = new Map<string, string>();
  let firstStartedAt: number | undefined;
  for (let start = 0; start === 0 || start < ids.length; start += IDS_PER_READ) {
    const batch = JSON.stringify(ids.slice(start, start + IDS_PER_READ));
    const { value } = await readDatabase(path, (connection) => ({
      found: connection.prepare<[string], [string, string]>(FIND_SESSIONS).raw().all(batch),
      first: numberFrom(connection, 'SELECT min(started_at_epoch) FROM sdk_sessions'),
    }));
    for (const [id, project] of value.found) projects.set(id, project);
    firstStartedAt = value.first || undefined;
  }
  return { projects, firstStartedAt };
}

export function createSessionLookup(): (path: string, ids: string[]) => Promise<KnownSessions> {
  let last: { question: string; answer: KnownSessions } | undefined;
  return async (path, ids) => {
    const question = `${databaseVersion(path)}|${ids.join()}`;
    if (last?.question !== question) last = { question, answer: await findSessions(path, ids) };
    return last.answer;
  };
}
