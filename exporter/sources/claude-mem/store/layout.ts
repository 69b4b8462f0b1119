// Builds the store's queries from the columns that are there, never from a version number.
// Text is only tested inside SQLite: none of it reaches the exporter.
import { type Kind, perKind } from '../kinds.js';
import { type Connection, columnsOf, unknownLayout } from '../../host/sqlite.js';
import { type Columns, HAS_CONTENT, IS_LOCAL, IS_SEARCHABLE } from './rows.js';

export interface TableLayout {
  table: string;
  /** Gives `Columns` as JSON, from a first id up to a number of rows. JSON crosses into Node faster than rows do. */
  select: string;
  /** Holds one entry per row that keyword search can find. Optional in claude-mem. */
  searchTable: string | undefined;
}

const TABLES = { observation: 'observations', summary: 'session_summaries', prompt: 'user_prompts' };
const SUMMARY_FIELDS = ['request', 'investigated', 'learned', 'completed', 'next_steps', 'notes'];

const WHITESPACE = 'char(9, 10, 11, 12, 13, 32, 160)';
// claude-mem drops blank facts, and takes whatever is not a JSON list or string for one fact.
const HAS_FACTS = `CASE WHEN json_valid(t.facts) AND json_type(t.facts) IN ('array', 'text')
  THEN EXISTS (SELECT 1 FROM json_each(t.facts) WHERE type = 'text' AND trim(value, ${WHITESPACE}) <> '')
  ELSE trim(t.facts, ${WHITESPACE}) <> '' END`;

const anyFilled = (columns: string[]) => columns.map((name) => `octet_length(t.${name}) > 0`).join(' OR ');

interface KindSql {
  required: string[];
  project: string;
  origin: string;
  hasContent: string;
}

function kindSql(kind: Kind, columns: Set<string>): KindSql {
  if (kind === 'observation') {
    const texts = columns.has('text') ? ['narrative', 'text'] : ['narrative'];
    return {
      required: ['project', 'narrative', 'facts'],
      project: 't.project',
      origin: columns.has('generated_by_model') ? 't.generated_by_model' : 'NULL',
      hasContent: `CASE WHEN ${anyFilled(texts)} THEN 1 ELSE ${HAS_FACTS} END`,
    };
  }
  if (kind === 'summary') {
    const hasContent = anyFilled(SUMMARY_FIELDS);
    return { required: ['project', ...SUMMARY_FIELDS], project: 't.project', origin: 'NULL', hasContent };
  }
  const [own, sessions] = columns.has('session_db_id')
    ? ['session_db_id', 'id']
    : ['content_session_id', 'content_session_id'];
  return {
    required: [own],
    project: `(SELECT project FROM sdk_sessions s WHERE s.${sessions} = t.${own})`,
    origin: `coalesce((SELECT id FROM sdk_sessions s WHERE s.${sessions} = t.${own}), 0)`,
    hasContent: '1',
  };
}

export function readLayout(connection: Connection, path: string): Record<Kind, TableLayout> {
  const tables = new Set(
    connection.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").pluck().all(),
  );
  return perKind((kind) => {
    const table = TABLES[kind];
    if (!tables.has(table)) throw unknownLayout(path, `it has no table ${table}`);
    const columns = columnsOf(connection, table);
    const { required, project, origin, hasContent } = kindSql(kind, columns);
    const missing = ['id', 'created_at_epoch', ...required].find((name) => !columns.has(name));
    if (missing) throw unknownLayout(path, `${table} has no column ${missing}`);

    const searchTable = tables.has(`${table}_fts_docsize`) ? `${table}_fts_docsize` : undefined;
    const flags = [
      [HAS_CONTENT, hasContent],
      [IS_LOCAL, columns.has('origin_device_id') ? 't.origin_device_id IS NULL' : '1'],
      [IS_SEARCHABLE, searchTable ? 'd.id IS NOT NULL' : '0'],
    ].map(([flag, test]) => `(CASE WHEN ${test} THEN ${flag} ELSE 0 END)`);
    const values = Object.entries({
      ids: 'CAST(t.id AS INTEGER)',
      createdAt: 'CAST(coalesce(t.created_at_epoch, 0) AS INTEGER)',
      projects: `CAST(coalesce(${project}, '') AS TEXT)`,
      origins: kind === 'prompt' ? origin : `CAST(coalesce(${origin}, '') AS TEXT)`,
      flags: flags.join(' | '),
    } satisfies Record<keyof Columns, string>);
    const rows = `SELECT ${values.map(([name, value]) => `${value} AS ${name}`).join(', ')}
      FROM ${table} t ${searchTable ? `LEFT JOIN ${searchTable} d ON d.id = t.id` : ''}
      WHERE t.id >= ? ORDER BY t.id LIMIT ?`;
    const lists = values.map(([name]) => `'${name}', json_group_array(${name})`);
    return { table, searchTable, select: `SELECT json_object(${lists.join(', ')}) FROM (${rows})` };
  });
}
