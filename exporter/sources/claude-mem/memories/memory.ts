// A memory is known by its kind, its time and its text. Migrations change its id, its project and its session.
import { NEVER, untilChanged } from '../../cache.js';
import { parseJson } from '../../host/files.js';
import type { Row } from '../../host/salvage.js';
import { type Connection, columnsOf } from '../../host/sqlite.js';
import { MEMORY_TABLES, type MemoryKind, SUMMARY_FIELDS } from '../kinds.js';

export interface Memory {
  id: number;
  at: number;
  /** In the columns of its table, and of `sdk_sessions`. */
  row: Row;
  session: Row;
}

export interface Batch {
  kind: MemoryKind;
  memories: Memory[];
}

export interface Selection {
  kind: MemoryKind;
  ids: number[];
  withText: boolean;
}

export const textIn = (value: unknown): string =>
  typeof value === 'string' || Buffer.isBuffer(value) ? value.toString() : '';

/** claude-mem takes whatever is not a JSON list or string for one item. */
export function listIn(value: unknown): string[] {
  const parsed = parseJson(textIn(value));
  const items: unknown[] = Array.isArray(parsed) ? parsed : [typeof parsed === 'string' ? parsed : value];
  return items.map(textIn).filter((item) => item.trim());
}

/** For a row whose source does not hold its session. */
export const sessionOf = (row: Row): Row => ({
  content_session_id: row.content_session_id ?? row.memory_session_id ?? `restored-${textIn(row.project)}`,
  memory_session_id: row.memory_session_id,
  platform_source: row.platform_source ?? 'claude',
  project: row.project ?? '',
  started_at_epoch: row.created_at_epoch,
});

export const projectOf = ({ row, session }: Memory): string => textIn(row.project ?? session.project);

// Not the subtitle: a document that was overwritten can keep another row's.
const TEXT_FIELDS: Record<MemoryKind, string[]> = {
  observation: ['title', 'narrative', 'text', 'facts'],
  summary: SUMMARY_FIELDS,
  prompt: ['prompt_text'],
  toolCall: ['tool_use_id'],
};

/** The index gives this title to a row that has none. */
export const UNTITLED = 'Untitled';

const textsOf = untilChanged(NEVER, (row: Row, kind: MemoryKind): string[] =>
  TEXT_FIELDS[kind]
    .flatMap((field) => (field === 'facts' ? listIn(row[field]) : textIn(row[field])))
    .map((text) => text.trim())
    .filter((text) => text && text !== UNTITLED),
);

export const holds = (kind: MemoryKind, whole: Row, part: Row): boolean =>
  textsOf(part, kind).every((text) => textsOf(whole, kind).includes(text));

/** Those whose every text no row of the same time holds. So a fragment of a row that is held is not among them. */
export function lackingIn(connection: Connection, { kind, memories }: Batch): Memory[] {
  const columns = columnsOf(connection, MEMORY_TABLES[kind]);
  const held = new Map<unknown, Row[]>(memories.map(({ at }) => [at, []]));
  if (columns.size > 0) {
    const fields = ['created_at_epoch', ...TEXT_FIELDS[kind].filter((name) => columns.has(name))];
    const query = `SELECT ${fields.join()} FROM ${MEMORY_TABLES[kind]}
      WHERE created_at_epoch IN (SELECT value FROM json_each(?))`;
    for (const row of connection.prepare<[string], Row>(query).all(JSON.stringify([...held.keys()])))
      held.get(row.created_at_epoch)?.push(row);
  }
  return memories.filter(({ at, row }) => {
    const others = held.get(at) ?? [];
    const isHeld = others.some((other) => holds(kind, other, row));
    if (!isHeld) others.push(row);
    return !isHeld;
  });
}
