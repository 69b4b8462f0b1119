// Rows that a copy or the index shows, and the database lacks. Text is read only to rule out duplicates.
import { CLOCK_SKEW } from '../../../base/time.js';
import { Salvage } from '../../host/salvage.js';
import { type Connection, listsFrom, query, textFrom } from '../../host/sqlite.js';
import type { Scan } from '../../scan.js';
import type { IndexedRows } from '../chroma/documents.js';
import { KINDS, type Kind, TABLES, perKind } from '../kinds.js';
import { memoriesInCopy } from '../memories/in-copy.js';
import { memoriesInIndex } from '../memories/in-index.js';
import { type Memory, lackingIn } from '../memories/memory.js';
import { readRemovals, withoutDuplicates } from '../memories/removed.js';
import { readSettings } from '../settings.js';
import type { Rows } from './rows.js';

export interface Table {
  rows: Rows;
  sequence: number;
}

/** Rows up to these times are no evidence: their loss was accepted, or a restore has passed them over. */
export interface Settlement {
  lossAcceptedAt: number;
  restoredAt: number;
}

export interface Evidence {
  file: Salvage;
  read: typeof memoriesInCopy;
  missing: Record<Kind, number[]>;
  /** Its ids are ones that the database has not given yet, or has given to other rows. */
  showsNewDatabase: boolean;
}

type Tables = Record<Kind, Table>;

export function indexEvidence(
  path: string,
  index: IndexedRows,
  tables: Tables,
  settled: Settlement,
): Evidence {
  const showsNewDatabase = KINDS.some(
    (kind) => index.ids[kind].filter((id) => id > tables[kind].sequence).length > 0,
  );
  const missing = perKind((kind) =>
    index.ids[kind].filter((id) => {
      const [indexedAt = 0, createdAt] = [index.ids[kind].indexedAt(id), tables[kind].rows.timeOf(id)];
      if (createdAt !== undefined) return showsNewDatabase && indexedAt < createdAt - CLOCK_SKEW;
      return showsNewDatabase || indexedAt > settled.lossAcceptedAt;
    }),
  );
  return { file: new Salvage(path), read: memoriesInIndex, missing, showsNewDatabase };
}

export async function copyEvidence(
  { path, isUsers }: { path: string; isUsers: boolean },
  tables: Tables,
  { lossAcceptedAt, restoredAt }: Settlement,
): Promise<Evidence> {
  const file = new Salvage(path);
  const missing = perKind((): number[] => []);
  let showsNewDatabase = false;
  for (const kind of KINDS) {
    const { rows, sequence } = tables[kind];
    const sql = `SELECT json_group_array(json_array(id, created_at_epoch)) FROM ${TABLES[kind]}`;
    const listed = await file.read((copy) => textFrom(copy, sql));
    let times: Set<number> | undefined;
    for (const [id, at] of JSON.parse(listed ?? '[]') as [number, number][]) {
      const createdAt = rows.timeOf(id);
      if (createdAt === at || at <= lossAcceptedAt) continue;
      if ((times ??= new Set(rows.createdAt.subarray(0, rows.length))).has(at)) continue;
      missing[kind].push(id);
      showsNewDatabase ||= !isUsers && (id > sequence || (createdAt !== undefined && at > restoredAt));
    }
  }
  return { file, read: memoriesInCopy, missing, showsNewDatabase };
}

function inLiveSessions(connection: Connection, memories: Memory[]): Memory[] {
  const sessions = listsFrom(connection, 'SELECT content_session_id, memory_session_id FROM sdk_sessions');
  const live = new Set(sessions.flat().filter(Boolean));
  return memories.filter(
    ({ session }) => live.has(session.content_session_id) || live.has(session.memory_session_id),
  );
}

/** How many of the missing rows nothing explains. `excusesSessions` takes a session that is gone whole for deleted. */
export async function countUnexplained(scan: Scan, evidence: Evidence, kind: Kind, excusesSessions: boolean) {
  const { database } = scan.locations;
  const { file, read, missing } = evidence;
  const removalOf = await readRemovals([database], readSettings(scan), scan.now);
  let suspects: Memory[] = [];
  for await (const { memories } of read(file, { kind, ids: missing[kind], withText: false }))
    suspects.push(...memories.filter((memory) => !removalOf(kind, memory)));
  if (excusesSessions) suspects = await query(database, (connection) => inLiveSessions(connection, suspects));

  const ids = [...new Set(suspects.map(({ id }) => id))];
  let count = 0;
  for await (const batch of read(file, { kind, ids, withText: true }))
    count += await query(database, (store) => withoutDuplicates(store, kind, lackingIn(store, batch)).length);
  return count;
}
