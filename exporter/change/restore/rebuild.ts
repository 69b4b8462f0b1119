// Builds a new database from what can be read of a damaged one, and puts it in its place.
import fs from 'node:fs';
import { Refusal, attempt } from '../../base/errors.js';
import { openDatabase } from '../../base/sqlite-driver.js';
import { listCopies } from '../../sources/claude-mem/copies.js';
import { MEMORY_TABLES } from '../../sources/claude-mem/kinds.js';
import { isWhole } from '../../sources/host/check-pages.js';
import { realPath, statFile } from '../../sources/host/files.js';
import { SIDE_FILES, Salvage, readingsOf } from '../../sources/host/salvage.js';
import { type Connection, closeDatabases, hasAbandonedJournal, quoted } from '../../sources/host/sqlite.js';
import type { Install } from '../../sources/install.js';
import { keepJournalMode, stamp, writeCopy } from '../backups.js';
import { insertRows } from '../database.js';
import type { Run } from '../operations.js';
import { raiseSequence } from './insert.js';

type Schema = { type: string; name: string; sql: string }[];

/** A keyword index makes its own tables, and is filled anew. */
const SCHEMA = `SELECT type, name, sql FROM sqlite_schema t WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite_%'
  AND NOT EXISTS (SELECT 1 FROM sqlite_schema v WHERE v.sql LIKE 'CREATE VIRTUAL%' AND t.type = 'table'
    AND t.name IN (v.name || '_data', v.name || '_idx', v.name || '_docsize', v.name || '_config', v.name || '_content'))
  ORDER BY type != 'table', rowid`;
const KEYWORD_INDEX = /^CREATE VIRTUAL.*content\s*=/is;
/** A restore adds these by their text, so no copy fills them in. */
const MEMORIES = [...Object.values(MEMORY_TABLES), 'observation_files'];

/** Whether all of it could be read. */
async function copyTable(file: Salvage, store: Connection, table: string): Promise<boolean> {
  file.faults.clear();
  for await (const rows of file.pagesOf(table)) {
    // A damaged page can pass for one of this table, and then holds no row of it.
    const sound = rows.filter(
      (row) => !MEMORIES.includes(table) || typeof (row.created_at_epoch ?? 0) === 'number',
    );
    insertRows(store, table, sound);
  }
  return file.faults.size === 0;
}

/** `own` are the readings of the damaged file. Copies fill in the tables that are damaged in it. */
async function fill(store: Connection, schema: Schema, own: Salvage[], copies: Salvage[]): Promise<void> {
  for (const { type, name, sql } of schema) {
    if (type !== 'table' || KEYWORD_INDEX.test(sql)) continue;
    let isComplete = false;
    for (const file of own) isComplete = (await copyTable(file, store, name)) || isComplete;
    for (const file of MEMORIES.includes(name) ? [] : copies)
      isComplete ||= await copyTable(file, store, name);
  }
  // A row whose session is gone is left to the restore, which gives it one.
  for (const table of schema.map(({ name }) => name).filter((name) => MEMORIES.includes(name)))
    store.exec(
      `DELETE FROM ${table} WHERE rowid IN (SELECT rowid FROM pragma_foreign_key_check('${table}'))`,
    );
  for (const file of own)
    for await (const rows of file.pagesOf('sqlite_sequence'))
      for (const { name, seq } of rows) raiseSequence(store, String(name), Number(seq) || 0);
  for (const { type, name, sql } of schema) {
    if (KEYWORD_INDEX.test(sql))
      store.exec(`INSERT INTO ${quoted(name)} (${quoted(name)}) VALUES ('rebuild')`);
    if (type === 'trigger') store.exec(sql);
  }
}

/** A temporary database with every table, or undefined where SQLite can use the database as it is. */
export async function rebuildIfUnusable({ locations, release }: Install): Promise<Connection | undefined> {
  const { database } = locations;
  if (hasAbandonedJournal(database)) throw new Refusal('Take the step roll-back-journal first.');
  const own = statFile(database) ? readingsOf(database) : [];
  if (own.length > 0 && (await isWhole(database, 'integrity'))) return undefined;
  const files = [...own, ...listCopies(locations).map(({ path }) => new Salvage(path))];
  for (const [index, file] of files.entries()) {
    const schema = await file.read((connection) => connection.prepare(SCHEMA).all() as Schema);
    if (!schema?.some(({ name, sql }) => name === 'observations' && /AUTOINCREMENT/i.test(sql))) continue;
    const store = openDatabase('').exec('PRAGMA journal_mode = OFF; PRAGMA foreign_keys = OFF');
    if (!schema.every(({ type, sql }) => type === 'trigger' || attempt(() => store.exec(sql)))) continue;
    await fill(store, schema, own, files.slice(Math.max(index, own.length)));
    // A migration that is listed, and that this schema lacks, would never run.
    attempt(() => store.exec('DELETE FROM schema_versions'));
    await copyTable(file, store, 'schema_versions');
    return store;
  }
  throw new Refusal(
    `Neither the database nor a copy has tables that can be read. ${own.length > 0 ? `Rename ${database} to ${database}.damaged, run` : 'Run'} \`npx claude-mem@${release ?? 'latest'} start\`, which makes a new one, and take this step again before you send a prompt.`,
  );
}

/** Gives the place where the old file is kept. It keeps its inode, so what a worker still writes to it is there too. */
export async function replaceDatabase({ install, worker, tools }: Run, rebuilt: Connection) {
  const file = realPath(install.locations.database);
  const [tempFile, kept] = [`${file}.rebuilt-${stamp()}`, `${file}.replaced-${stamp()}`];
  // Before the stop, at which a worker writes its log into the file, damaged or not.
  writeCopy(rebuilt, tempFile);
  keepJournalMode(file, tempFile);
  await worker.stop().catch((error: unknown) => {
    // Nothing has touched the old file, so it still holds all that the new one does.
    if (!worker.wasStopped) fs.rmSync(tempFile);
    throw error;
  });
  closeDatabases();
  const isThere = statFile(file) !== undefined;
  if (isThere) fs.linkSync(file, kept);
  for (const ending of SIDE_FILES.filter((one) => statFile(file + one)))
    fs.renameSync(file + ending, kept + ending);
  fs.renameSync(tempFile, file);
  tools.say(`Rebuilt the database.${isThere ? ` The old file is kept as ${kept}` : ''}`);
  // A hook may have started a worker just before.
  await worker.stop();
  return isThere ? kept : undefined;
}
