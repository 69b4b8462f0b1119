// What was removed on purpose: by the user, where claude-mem or its sync notes that, or by one of its migrations.
import { hash } from 'node:crypto';
import { Salvage } from '../../host/salvage.js';
import { type Connection, columnsOf, listsFrom, numberFrom } from '../../host/sqlite.js';
import type { MemoryKind } from '../kinds.js';
import type { Settings } from '../settings.js';
import { type Memory, projectOf, textIn } from './memory.js';

/** A migration purged the sessions in which the observer had observed itself. */
const PURGED_PROJECT = 'observer-sessions';

/** Each gives what was deleted, and when. */
const NOTES = [
  'SELECT memory_session_id, 9e999 FROM deleted_memory_sessions',
  "SELECT platform_source || ' ' || content_session_id, deleted_at_epoch_ms FROM deleted_content_sessions",
  "SELECT kind || ' ' || origin_local_id || ' ' || origin_device_id, updated_at_epoch FROM sync_entity_heads WHERE deleted",
  "SELECT kind || ' ' || origin_local_id || ' ', created_at_epoch FROM sync_content_outbox WHERE deleted",
];

/** A note by id is only `likely`: a database that was made anew gives the same ids again. */
export type RemovalOf = (
  kind: MemoryKind,
  memory: Memory,
  isForeign?: boolean,
) => 'certain' | 'likely' | undefined;

/** `paths` are the database and its copies, whose notes outlive a database that was lost. */
export async function readRemovals(paths: string[], settings: Settings, now: number): Promise<RemovalOf> {
  const removedAt = new Map<string, number>();
  for (const file of paths.map((path) => new Salvage(path)))
    for (const query of NOTES) {
      const notes = await file.read((store) => listsFrom<[string, number | null]>(store, query));
      for (const [key, at] of notes ?? [])
        removedAt.set(key, Math.max(at ?? Infinity, removedAt.get(key) ?? 0));
    }
  const isNoted = (key: string, time: unknown) => Number(time) <= (removedAt.get(key) ?? -Infinity);

  return (kind, memory, isForeign) => {
    const { id, at, row, session } = memory;
    const sessionKey = `${textIn(session.platform_source ?? 'claude')} ${textIn(session.content_session_id)}`;
    const isCertain =
      projectOf(memory) === PURGED_PROJECT ||
      isNoted(textIn(session.memory_session_id), at) ||
      isNoted(sessionKey, session.started_at_epoch) ||
      (kind === 'toolCall' && now - at > settings.toolCallLifetime);
    if (isCertain) return 'certain';
    // Another machine's ids are not the ones that this machine's notes mean.
    const ownNames = isForeign ? [] : [`${id} `, `${id} ${settings.deviceId}`];
    const names = row.origin_device_id ? [[row.origin_local_id, row.origin_device_id].join(' ')] : ownNames;
    return names.some((name) => isNoted(`${kind} ${name}`, at)) ? 'likely' : undefined;
  };
}

const HASHED = `SELECT 1 FROM observations
  WHERE memory_session_id IN (SELECT value FROM json_each(?)) AND +content_hash > ''`;

/** Less the observations that repeat one of their session, which claude-mem drops, and a migration of its purged. */
export function withoutDuplicates(connection: Connection, kind: MemoryKind, memories: Memory[]): Memory[] {
  if (kind !== 'observation' || !columnsOf(connection, 'observations').has('content_hash')) return memories;
  // Only a row with a hash is ever repeated, and the index keeps none.
  const sessions = JSON.stringify(memories.map(({ row }) => row.memory_session_id));
  if (!memories.some(({ row }) => row.content_hash) && !numberFrom(connection, HASHED, sessions))
    return memories;
  const twin = connection.prepare(`SELECT 1 FROM observations
    WHERE memory_session_id = ? AND title IS ? AND narrative IS ? AND content_hash = ?`);
  const earlier = new Set<string>();
  return memories.filter(({ row }) => {
    const hashed = [row.memory_session_id, row.title, row.narrative].map((value) => value ?? null);
    const own = hash('sha256', hashed.map(textIn).join('\0')).slice(0, 16);
    const hashes = [...new Set([own, textIn(row.content_hash) || own])];
    if (hashes.some((one) => earlier.has(own + one) || twin.get(hashed, one))) return false;
    earlier.add(own + textIn(row.content_hash));
    return true;
  });
}
