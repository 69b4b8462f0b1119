// Verified copies of the database, and putting one in its place.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import prettyBytes from 'pretty-bytes';
import { DamagedError } from '../base/errors.js';
import { openDatabase } from '../base/sqlite-driver.js';
import { OWN_BACKUP, backupFolder, countRows } from '../sources/claude-mem/copies.js';
import { readFilesystem } from '../sources/host/disk-usage.js';
import { listFolder, readHead, realPath, statFile } from '../sources/host/files.js';
import { type Connection, closeDatabases, pageBytes, readDatabase } from '../sources/host/sqlite.js';
import type { Install } from '../sources/install.js';
import type { Locations } from '../sources/locations.js';
import { Refusal } from './refusal.js';

export const BACKUPS_KEPT = 3;
/** What the worker must still be able to write. */
const SPARE_BYTES = 50e6;
const DRAFT = 'draft.tmp';

const damaged = (path: string) =>
  new Refusal(
    `${path} fails SQLite's integrity check. If it is a copy, move it out of the data dir and try again. If not, sqlite3's REINDEX or .recover may mend it.`,
  );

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

/** `check` reads only some of a file's pages, so this can be the first to meet damage. */
async function read<T>(path: string, query: (connection: Connection) => T, ignoresLog = false): Promise<T> {
  try {
    return (await readDatabase(path, query, { ignoresLog })).value;
  } catch (error) {
    throw error instanceof DamagedError ? damaged(path) : error;
  }
}

export async function requireWhole(path: string, origin = path): Promise<void> {
  if (!(await read(path, isWhole))) throw damaged(origin);
}

/** VACUUM INTO always gives a file with a rollback journal. */
function keepJournalMode(source: string, copy: string): void {
  closeDatabases();
  const usesLog = readHead(source, 20)?.bytes[18] === 2;
  if (usesLog) openDatabase(copy).exec('PRAGMA journal_mode = WAL').close();
}

/** It reads as the exporter always does, so the worker goes on writing. Gives the copy, which the caller renames. */
async function draftCopy(source: string, draft: string, ignoresLog = false): Promise<string> {
  fs.rmSync(draft, { force: true });
  requireSpace(
    dirname(draft),
    (await read(source, pageBytes, ignoresLog)).usedBytes,
    'A copy of the database',
  );
  try {
    const rows = await read(
      source,
      (connection) => {
        const before = countRows(connection);
        fs.writeFileSync(draft, '', { mode: 0o600 });
        // VACUUM is one read of its own, and cannot run inside another.
        connection.exec('COMMIT').prepare('VACUUM INTO ?').run(draft);
        connection.exec('BEGIN');
        return before;
      },
      ignoresLog,
    );
    keepJournalMode(source, draft);
    await requireWhole(draft, source);
    if ((await read(draft, countRows)) < rows)
      throw new Refusal('The copy holds fewer rows than the database did. Try again.');
    // VACUUM INTO does not wait for the disk.
    fs.appendFileSync(draft, '', { flush: true });
    return draft;
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}

export async function backUp({ locations, release = 'unknown' }: Install): Promise<string> {
  const folder = ownFolder(locations);
  const path = join(folder, `claude-mem-${stamp()}-${release}.db`);
  fs.renameSync(await draftCopy(locations.database, join(folder, DRAFT)), path);
  return path;
}

/** All but the newest few, and the last from before an upgrade, which alone the older release can open. */
export function surplusBackups({ locations, release = 'unknown' }: Install, newest: string): string[] {
  const folder = backupFolder(locations);
  const older = listFolder(folder)
    .flatMap(({ name }) => (OWN_BACKUP.test(name) ? join(folder, name) : []))
    .filter((path) => path !== newest)
    .sort();
  const beforeUpgrade = older.findLast((path) => !path.endsWith(`Z-${release}.db`));
  return older.slice(0, 1 - BACKUPS_KEPT).filter((path) => path !== beforeUpgrade);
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
