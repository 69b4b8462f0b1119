// The memories in a local Chroma. Each document holds one text of a row, with the row's other fields beside it.
import { type Row, type Salvage, inPages, isCorruption } from '../../host/salvage.js';
import { type Connection, textFrom } from '../../host/sqlite.js';
import { COLLECTION, FIND_SEGMENT } from '../chroma/documents.js';
import { KINDS, type Kind, SUMMARY_FIELDS, batchSize, perKind } from '../kinds.js';
import { type Batch, type Memory, type Selection, UNTITLED, sessionOf, textIn } from './memory.js';

const PREFIXES = { observation: 'obs', summary: 'summary', prompt: 'prompt' };
const DOCUMENT_NAME = new RegExp(
  `^(?:obs_(\\d+)_(?:narrative|text|title|fact_\\d+)|summary_(\\d+)_(?:${SUMMARY_FIELDS.join('|')})|prompt_(\\d+))$`,
);
const NAMES_A_PAGE = 5000;
const FIELDS = `'project', 'merged_into_project', 'memory_session_id', 'platform_source', 'prompt_number', 'type'`;
const TEXT_FIELDS = `'title', 'subtitle', 'concepts', 'files_read', 'files_modified'`;

const valueOf = (key: string, column: string) =>
  `(SELECT ${column} FROM embedding_metadata WHERE id = e.id AND key = '${key}')`;

type Document = [rowid: number, name: string, at: number | null, text: string | null];

function toMemory(kind: Kind, id: number, at: number, fields: Row, documents: Document[]): Memory {
  const row: Row = Object.assign(fields, { id, created_at_epoch: at });
  const facts: string[] = [];
  for (const [, name, , text] of documents) {
    const field = name.slice(`${PREFIXES[kind]}_${id}_`.length) || 'prompt_text';
    if (field.startsWith('fact_')) facts[Number(field.slice('fact_'.length))] = text ?? '';
    else if (field !== 'title') row[field] = text;
  }
  if (kind === 'observation') {
    row.facts = JSON.stringify(facts.filter(Boolean));
    if (row.title === UNTITLED) row.title = null;
    for (const list of ['concepts', 'files_read', 'files_modified'])
      row[list] = JSON.stringify(textIn(row[list]).split(',').filter(Boolean));
  }
  return { id, at, row, session: sessionOf(row) };
}

function readMemories(connection: Connection, segment: string, kind: Kind, ids: number[], withText: boolean) {
  const documentsOf = connection.prepare<string[], Document>(`SELECT id, embedding_id,
      ${valueOf('created_at_epoch', 'coalesce(int_value, float_value)')},
      ${withText ? valueOf('chroma:document', 'string_value') : "''"}
    FROM embeddings e WHERE segment_id = ? AND embedding_id BETWEEN ? AND ?`);
  const fields = `SELECT json_group_object(key, coalesce(CAST(string_value AS TEXT), int_value + 0))
    FROM embedding_metadata WHERE id = ? AND +key IN (${FIELDS}${withText ? `, ${TEXT_FIELDS}` : ''})`;
  const fieldsOf = connection.prepare<[number], string>(fields).pluck();
  const found = { memories: [] as Memory[], isIncomplete: false };
  for (const id of ids) {
    const name = `${PREFIXES[kind]}_${id}`;
    try {
      const documents = documentsOf
        .raw()
        .all(segment, ...(kind === 'prompt' ? [name, name] : [`${name}_`, `${name}_~`]));
      const sound = documents.filter(([, , at, text]) => at !== null && text !== null);
      found.isIncomplete ||= documents.length === 0 || sound.length < documents.length;
      // A row that took a lost row's id has replaced only some of its documents. Their times tell them apart.
      for (const [at, rowid] of new Map(sound.map(([first, , time]) => [Number(time), first]))) {
        const own = sound.filter((document) => document[2] === at);
        found.memories.push(toMemory(kind, id, at, JSON.parse(fieldsOf.get(rowid) ?? '{}') as Row, own));
      }
    } catch (error) {
      if (!isCorruption(error)) throw error;
      found.isIncomplete = true;
    }
  }
  return found;
}

async function idsIn(file: Salvage, segment: string): Promise<Record<Kind, Set<number>>> {
  const ids = perKind(() => new Set<number>());
  for await (const documents of file.pagesOf('embeddings', 'segment_id, embedding_id', NAMES_A_PAGE)) {
    for (const { segment_id: own, embedding_id: name } of documents) {
      const match = own === segment ? DOCUMENT_NAME.exec(textIn(name)) : null;
      if (!match) file.faults.add("some of its documents are not known as claude-mem's");
      KINDS.forEach((kind, index) => match?.[index + 1] && ids[kind].add(Number(match[index + 1])));
    }
  }
  return ids;
}

export async function* memoriesInIndex(file: Salvage, only?: Selection): AsyncGenerator<Batch> {
  const segment = await file.read((connection) => textFrom(connection, FIND_SEGMENT, COLLECTION));
  if (segment === undefined) return;
  const all = only ? undefined : await idsIn(file, segment);
  for (const kind of KINDS.filter((one) => !only || one === only.kind)) {
    const ids = only?.ids ?? [...(all?.[kind] ?? [])].sort((a, b) => a - b);
    for (const page of inPages(ids, batchSize(kind))) {
      const found = await file.read((index) =>
        readMemories(index, segment, kind, page, only?.withText ?? true),
      );
      if (found?.isIncomplete) file.faults.add('some of its documents are damaged, or have no time or text');
      if (found) yield { kind, memories: found.memories };
    }
  }
}
