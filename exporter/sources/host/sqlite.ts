// The only module that opens claude-mem's databases. An ordinary read-only connection takes a lock that
// makes a rollback-journal writer fail, so such files are read without one and the read is checked afterwards.
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type Database from 'better-sqlite3';
import { yieldToEventLoop } from '../../base/async.js';
import { SourceError, errorCode } from '../../base/errors.js';
import { openDatabase, sqliteDriver } from '../../base/sqlite-driver.js';
import { SECOND } from '../../base/time.js';
import { readHead, signature, statFile } from './files.js';

export type Connection = Database.Database;

const HEADER_BYTES = 100;
const WAL_INDEX_HEADER_BYTES = 48;
const TIMEOUT_MS = 2 * SECOND;
const ABANDONED_JOURNAL_AGE = 30 * SECOND;
const SMALLEST_SHARE = 1 / 16;

interface FileState {
  /** Differs after any commit, and for any other file. */
  version: string;
  /** Differs when another file has taken this path. */
  identity: string;
  hasLog: boolean;
  journalWrittenAt: number | undefined;
}

/** A journal's first byte is set just before the database is touched, and cleared when it is whole again. */
function liveJournalTime(path: string): number | undefined {
  const journal = statFile(`${path}-journal`) && readHead(`${path}-journal`, 1);
  return journal?.bytes[0] ? journal.stats.mtimeMs : undefined;
}

/** Closing a descriptor drops the process's locks on its file, so this never runs beside an open connection. */
function inspect(path: string): FileState {
  const file = readHead(path, HEADER_BYTES);
  if (!file) {
    throw new SourceError(`${path} does not exist`, 'Install claude-mem and use it once, or set --data-dir.');
  }
  const log = statFile(`${path}-wal`);
  const hasLog = (log?.size ?? 0) > 0;
  // A commit becomes visible when the WAL index says so, which is after the log's last write.
  const logIndex = hasLog ? readHead(`${path}-shm`, WAL_INDEX_HEADER_BYTES)?.bytes.toString('hex') : '';
  const logVersion = hasLog ? `${log?.size}:${log?.mtimeMs}:${logIndex}` : '';
  const identity = `${path}:${file.stats.ino}`;
  return {
    version: [identity, signature(file.stats), file.bytes.toString('hex', 24, 28), logVersion].join('|'),
    identity,
    hasLog,
    // After the header: a commit that ends between the two looks has then left the header we noted.
    journalWrittenAt: liveJournalTime(path),
  };
}

export const databaseVersion = (path: string): string => inspect(path).version;

function explain(path: string, error: unknown): unknown {
  if (!(error instanceof sqliteDriver().SqliteError)) return error;
  const { code } = error;
  if (/CANTOPEN|READONLY/.test(code)) {
    return new SourceError(
      `cannot open ${path} with its write-ahead log (${code})`,
      'Start the claude-mem worker, and let the exporter read the -wal and -shm files.',
    );
  }
  if (code === 'SQLITE_ERROR') return unknownLayout(path);
  if (/CORRUPT|NOTADB/.test(code)) {
    return new SourceError(
      `${path} is damaged or is not a database (${code})`,
      'Stop claude-mem and restore the file from a backup.',
    );
  }
  return new SourceError(
    `cannot read ${path} (${code})`,
    'Check the disk, its free space and the free memory.',
  );
}

export const unknownLayout = (path: string, detail = 'its tables differ'): SourceError =>
  new SourceError(
    `${path} has a layout that is not understood: ${detail}`,
    'Upgrade claude-mem-exporter, or start the worker if the file is new.',
  );

function query<T>(path: string, { hasLog }: FileState, read: (connection: Connection) => T): T {
  // `immutable` takes no lock and makes no file, but ignores the log. WAL readers block nobody.
  const uri = `${pathToFileURL(path).href}?${hasLog ? 'mode=ro' : 'immutable=1'}`;
  const connection = openDatabase(uri, { readonly: true, fileMustExist: true, timeout: 0 });
  try {
    // Pages are read once, so a small cache that is reused beats a large one that is allocated.
    connection.exec('PRAGMA cache_size = 64; BEGIN');
    return read(connection);
  } finally {
    connection.close();
  }
}

const isIntact = (path: string, before: FileState): boolean =>
  before.hasLog || (liveJournalTime(path) === undefined && inspect(path).version === before.version);

const journalError = (path: string): SourceError =>
  new SourceError(
    `${path} has an unfinished journal, from a crash or a very long write`,
    'Restart the worker with `npx claude-mem restart`; it rolls the journal back. Do not delete the journal.',
  );

export interface Read<T> extends Pick<FileState, 'version' | 'identity'> {
  value: T;
}

/**
 * Runs `read` on one consistent state of the file. It may run more than once and see torn data, so it must
 * only return what it found. It should take a few milliseconds; `share` shrinks when a writer keeps interrupting.
 */
export async function readDatabase<T>(
  path: string,
  read: (connection: Connection, share: number) => T,
): Promise<Read<T>> {
  await yieldToEventLoop();
  const giveUpAt = performance.now() + TIMEOUT_MS;
  for (let share = 1; ;) {
    const state = inspect(path);
    if (state.journalWrittenAt === undefined) {
      try {
        const value = query(path, state, (connection) => read(connection, share));
        if (isIntact(path, state)) return { value, version: state.version, identity: state.identity };
      } catch (error) {
        const isPassing = /BUSY|LOCKED|PROTOCOL|RECOVERY/.test(errorCode(error));
        if (!isPassing && isIntact(path, state)) throw explain(path, error);
      }
      share = Math.max(SMALLEST_SHARE, share / 2);
    } else if (Date.now() - state.journalWrittenAt > ABANDONED_JOURNAL_AGE) {
      throw journalError(path);
    }
    if (performance.now() > giveUpAt) {
      if (state.journalWrittenAt !== undefined) throw journalError(path);
      throw new SourceError(`${path} is written too often to be read`, 'None: it is read again next time.');
    }
    await sleep(1);
  }
}

/** Empty where there is no such table. */
export function columnsOf(connection: Connection, table: string): Set<string> {
  return new Set(
    connection.prepare<[string], string>('SELECT name FROM pragma_table_info(?)').pluck().all(table),
  );
}

export function numberFrom(connection: Connection, sql: string, ...values: unknown[]): number {
  return Number(
    connection
      .prepare(sql)
      .pluck()
      .get(...values) ?? 0,
  );
}

export function freeBytes(connection: Connection): number {
  return numberFrom(connection, 'PRAGMA freelist_count') * numberFrom(connection, 'PRAGMA page_size');
}
