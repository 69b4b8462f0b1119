// Verified copies of the database, and putting one in its place.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import prettyBytes from 'pretty-bytes';
import { openDatabase } from '../base/sqlite-driver.js';
import { OWN_BACKUP, backupFolder, countRows } from '../sources/claude-mem/copies.js';
import { readFilesystem } from '../sources/host/disk-usage.js';
import { listFolder, readHead, realPath, statFile } from '../sources/host/files.js';
import { type Connection, closeDatabases, pageBytes, readDatabase } from '../sources/host/sqlite.js';
import type { Locations } from '../sources/locations.js';
import { Refusal } from './refusal.js';

export const BACKUPS_KEPT = 3;
/** What the worker must still be able to write. */
const SPARE_BYTES = 50e6;
const DRAFT = 'draft.tmp';

export const stamp = (): string => new Date().toISOString().replace(/[:.]/g, '-');

function ownFolder(locations: Locations): string {
  const folder = backupFolder(locations);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

export function requireSpace(place: string, bytes: number, purpose: string): void {
  const available = readFilesystem(place)?.available ?? 0;
  if (available >= bytes + SPARE_BYTES) return;
  throw new Refusal(
    `${purpose} needs ${prettyBytes(bytes + SPARE_BYTES)} at ${place}, where ${prettyBytes(available)} is free. Free some space.`,
  );
}

/** Table by table, which leaves out whether a keyword index agrees with its rows: that is no damage. */
function isWhole(connection: Connection): boolean {
  const tables = connection.prepare<[], string>(
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0",
  );
  const check = connection.prepare<[string], string>('SELECT * FROM pragma_integrity_check(?)').pluck();
  return tables
    .pluck()
    .all()
    .every((table) => check.get(table) === 'ok');
}

export async function requireWhole(path: string): Promise<void> {
  if (!(await readDatabase(path, isWhole)).value)
    throw new Refusal(`${path} fails SQLite's integrity check. See ClaudeMemStoreDamaged.`);
}

/** VACUUM INTO always gives a file with a rollback journal. */
function keepJournalMode(source: string, copy: string): void {
  closeDatabases();
  const usesLog = readHead(source, 20)?.bytes[18] === 2;
  if (usesLog) openDatabase(copy).exec('PRAGMA journal_mode = WAL').close();
}

/** It reads as the exporter always does, so the worker goes on writing. Gives the copy, which the caller renames. */
async function draftCopy(source: string, draft: string, ignoresLog = false): Promise<string> {
  const read = async <T>(query: (connection: Connection) => T) =>
    (await readDatabase(source, query, { ignoresLog })).value;
  fs.rmSync(draft, { force: true });
  requireSpace(dirname(draft), (await read(pageBytes)).usedBytes, 'A copy of the database');
  try {
    const rows = await read((connection) => {
      const before = countRows(connection);
      fs.writeFileSync(draft, '', { mode: 0o600 });
      // VACUUM is one read of its own, and cannot run inside another.
      connection.exec('COMMIT').prepare('VACUUM INTO ?').run(draft);
      connection.exec('BEGIN');
      return before;
    });
    keepJournalMode(source, draft);
    await requireWhole(draft);
    if ((await readDatabase(draft, countRows)).value < rows)
      throw new Refusal('The copy holds fewer rows than the database did. Try again.');
    // VACUUM INTO does not wait for the disk.
    fs.appendFileSync(draft, '', { flush: true });
    return draft;
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}

export async function backUp(locations: Locations): Promise<string> {
  const folder = ownFolder(locations);
  const path = join(folder, `claude-mem-${stamp()}.db`);
  fs.renameSync(await draftCopy(locations.database, join(folder, DRAFT)), path);
  return path;
}

/** The backups that the newest few make needless. */
export function surplusBackups(locations: Locations, newest: string): string[] {
  const folder = backupFolder(locations);
  return listFolder(folder)
    .flatMap(({ name }) => (OWN_BACKUP.test(name) ? join(folder, name) : []))
    .filter((path) => path !== newest)
    .sort()
    .slice(0, 1 - BACKUPS_KEPT);
}

/** Made while the worker still runs: one that stops writes its log into the database, damaged or not. */
export const draftReplacement = ({ database }: Locations, copy: string | undefined): Promise<string> =>
  draftCopy(copy ?? database, `${realPath(database)}.${DRAFT}`, copy === undefined);

/** Gives the place where the database that was there is kept. Nothing ever deletes that. */
export function replaceDatabase(locations: Locations, draft: string): string {
  const file = realPath(locations.database);
  const kept = join(ownFolder(locations), `replaced-${stamp()}.db`);
  const parts = ['', '-wal', '-journal'].filter((suffix) => statFile(file + suffix));
  const bytes = parts.reduce((sum, suffix) => sum + fs.statSync(file + suffix).size, 0);
  requireSpace(dirname(kept), bytes, 'Keeping the present database');
  closeDatabases();
  for (const suffix of parts) {
    fs.copyFileSync(file + suffix, kept + suffix);
    fs.chmodSync(kept + suffix, 0o600);
    fs.appendFileSync(kept + suffix, '', { flush: true });
  }
  for (const suffix of ['-wal', '-shm', '-journal']) fs.rmSync(file + suffix, { force: true });
  fs.renameSync(draft, file);
  return kept;
}
