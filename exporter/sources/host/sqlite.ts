// The only module that opens claude-mem's databases. An ordinary read-only connection takes a lock that
// makes a rollback-journal writer fail, so such files are read without one and the read is checked afterwards.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type Database from 'better-sqlite3';
import { yieldToEventLoop } from '../../base/async.js';
import { DamagedError, SourceError, attempt, errorCode } from '../../base/errors.js';
import { withPath } from '../../base/private-text.js';
import { openDatabase, sqliteDriver } from '../../base/sqlite-driver.js';
import { SECOND } from '../../base/time.js';
import { readHead, realPath, signature, statFile } from './files.js';

export type Connection = Database.Database;

export const NOT_INSTALLED = 'Install claude-mem and use it once, or set --data-dir.';
const HEADER_BYTES = 100;
const WAL_INDEX_HEADER_BYTES = 48;
const TIMEOUT_MS = 2 * SECOND;
const ABANDONED_JOURNAL_AGE = 30 * SECOND;
const SMALLEST_SHARE = 1 / 16;
const KEEP_OPEN_MS = 250;

type FileState = ReturnType<typeof inspectFile>;

/** A journal's first byte is set just before the database is touched, and cleared when it is whole again. */
function liveJournalTime(path: string): number | undefined {
  const journal = statFile(`${path}-journal`) && readHead(`${path}-journal`, 1);
  return journal?.bytes[0] ? journal.stats.mtimeMs : undefined;
}

/**
 * Connections to databases with a log, kept from one step of a read to the next: where no worker has the log open,
 * each new connection reads all of it. Between steps they hold no transaction, so checkpoints go on.
 */
const kept = new Map<
  string,
  { connection: Connection; state: FileState; files: string; timer: NodeJS.Timeout }
>();

/** Without the log's change time: under root, SQLite sets the owner of each log that it opens. */
function filesOf(file: string): string {
  const log = statFile(`${file}-wal`);
  return [signature(statFile(file)), log?.ino, log?.size, log?.mtimeMs].join();
}

let writer: Connection | undefined;

/** A connection of `fix` is closed before any read, which would drop its locks. */
export function untilNextRead(open: () => Connection): Connection {
  closeDatabases();
  return (writer = open());
}

function close(file: string): void {
  writer?.close();
  clearTimeout(kept.get(file)?.timer);
  kept.get(file)?.connection.close();
  kept.delete(file);
}

export function closeDatabases(): void {
  writer?.close();
  for (const file of kept.keys()) close(file);
}

function inspect(path: string): FileState {
  const file = realPath(path);
  const open = kept.get(file);
  if (open && open.files === filesOf(file)) return open.state;
  // Closing any descriptor drops the process's locks on its file, so no header is read beside an open connection.
  close(file);
  return inspectFile(path, file);
}

/** `file` has its links resolved: SQLite keeps its log and journal beside the target. */
function inspectFile(path: string, file: string) {
  const head = statFile(path) && readHead(path, HEADER_BYTES);
  if (!head) throw new SourceError(withPath`${path} does not exist`, NOT_INSTALLED);
  const log = statFile(`${file}-wal`);
  const hasLog = (log?.size ?? 0) > 0;
  // A commit becomes visible when the WAL index says so, which is after the log's last write.
  const logIndex = hasLog ? readHead(`${file}-shm`, WAL_INDEX_HEADER_BYTES)?.bytes.toString('hex') : '';
  const logVersion = hasLog ? `${log?.size}:${log?.mtimeMs}:${logIndex ?? ''}` : '';
  const identity = `${file}:${head.stats.ino}`;
  return {
    file,
    /** Differs after any commit, and for any other file. */
    version: [identity, signature(head.stats), head.bytes.toString('hex', 24, 28), logVersion].join('|'),
    identity,
    isEmpty: head.stats.size === 0,
    hasLog,
    // After the header: a commit that ends between the two reads has then left the header we noted.
    journalWrittenAt: liveJournalTime(file),
  };
}

export const databaseVersion = (path: string): string => inspect(path).version;

export const hasLog = (path: string): boolean => inspect(path).hasLog;

export const hasSideFiles = (path: string): boolean =>
  ['-wal', '-journal'].some((ending) => statFile(realPath(path) + ending)?.size);

function explain(path: string, error: unknown): unknown {
  if (!(error instanceof sqliteDriver().SqliteError)) return error;
  const { code } = error;
  if (/CANTOPEN|READONLY/.test(code)) {
    return new SourceError(
      withPath`cannot open ${path} with its write-ahead log (${code})`,
      'Start the claude-mem worker, and let the exporter read the -wal and -shm files.',
    );
  }
  if (code === 'SQLITE_ERROR') return unknownLayout(path);
  if (/CORRUPT|NOTADB/.test(code)) return new DamagedError(path, code);
  return new SourceError(
    withPath`cannot read ${path} (${code})`,
    'Check the disk, its free space and the free memory.',
  );
}

export const keepsChanging = (path: string): SourceError =>
  new SourceError(withPath`${path} is written too often to be read`, 'None: it is read again next time.');

export const unknownLayout = (path: string, detail = 'its tables differ'): SourceError =>
  new SourceError(
    withPath`${path} has a layout that is not understood: ${detail}`,
    'Upgrade claude-mem-exporter, or start the worker if the file is new.',
  );

/** SQLite takes no host in a URI, so a Windows share goes into the path. */
export const databaseUri = ({ host, pathname }: Pick<URL, 'host' | 'pathname'>): string =>
  `file://${host ? `//${host}` : ''}${pathname}`;

function connect(file: string, parameters: string): Connection {
  const uri = `${databaseUri(pathToFileURL(file))}?${parameters}`;
  return openDatabase(uri, { readonly: true, fileMustExist: true, timeout: 0 });
}

function inTransaction<T>(connection: Connection, read: (connection: Connection) => T): T {
  connection.exec('BEGIN');
  const value = read(connection);
  connection.exec('ROLLBACK');
  return value;
}

/** `immutable` takes no lock and makes no file, but ignores the log. */
function queryFile<T>({ file }: FileState, read: (connection: Connection) => T): T {
  const connection = connect(file, 'immutable=1');
  try {
    return inTransaction(connection, read);
  } finally {
    connection.close();
  }
}

/** A copied log has no index beside it, and SQLite will not read it without one, even an empty one. */
function provideLogIndex(file: string): void {
  const owner = statFile(file);
  if (!owner || statFile(`${file}-shm`)) return;
  // The worker must be able to write it, so only the owner or root may make it.
  if (![undefined, 0, owner.uid].includes(process.getuid?.())) return;
  attempt(() => {
    fs.writeFileSync(`${file}-shm`, '', { flag: 'wx', mode: owner.mode });
    fs.chownSync(`${file}-shm`, owner.uid, owner.gid);
  });
}

/**
 * Readers of a log block nobody, but for the first after a crash: it rebuilds the log's index under a lock that
 * refuses a starting worker. With `readonly_shm` it builds a private one instead, and maps no file that could shrink.
 */
function queryWithLog<T>(state: FileState, read: (connection: Connection) => T): T {
  const { file } = state;
  let open = kept.get(file);
  if (!open) {
    provideLogIndex(file);
    const files = filesOf(file);
    const connection = connect(file, 'mode=ro&readonly_shm=1');
    open = { connection, state, files, timer: setTimeout(close, KEEP_OPEN_MS, file).unref() };
    kept.set(file, open);
  }
  try {
    return inTransaction(open.connection, read);
  } catch (error) {
    close(file);
    throw error;
  } finally {
    kept.get(file)?.timer.refresh();
  }
}

const isUnchanged = (path: string, before: FileState): boolean =>
  liveJournalTime(before.file) === before.journalWrittenAt && inspect(path).version === before.version;

/** A writer was killed, and the file is in no state to be read until SQLite has undone its last write. */
export function hasAbandonedJournal(path: string): boolean {
  return Date.now() - (liveJournalTime(realPath(path)) ?? Infinity) > ABANDONED_JOURNAL_AGE;
}

const journalError = (path: string): SourceError =>
  new SourceError(
    withPath`${path} has an unfinished journal, from a crash or a very long write`,
    'Do not delete the journal. SQLite rolls it back when claude-mem next opens the file.',
  );

/**
 * Runs `read` on one consistent state of the file. It may run more than once and see torn data, so it must
 * only return what it found. It should take a few milliseconds; `share` shrinks when a writer keeps interrupting.
 * `ignoresLog` reads the file without its log or journal. `isLenient` reads on where the schema is damaged.
 */
export async function readDatabase<T>(
  path: string,
  read: (connection: Connection, share: number) => T,
  { ignoresLog = false, isLenient = false } = {},
): Promise<{ value: T; version: string; identity: string }> {
  function run(connection: Connection, share: number): T {
    if (isLenient) connection.unsafeMode().exec('PRAGMA writable_schema = ON');
    // Pages are read once, so a small cache that is reused beats a large one that is allocated.
    connection.exec('PRAGMA cache_size = 64');
    return read(connection, share);
  }
  await yieldToEventLoop();
  const giveUpAt = performance.now() + TIMEOUT_MS;
  for (let share = 1; ;) {
    const state = inspect(path);
    if (state.journalWrittenAt === undefined || ignoresLog) {
      // SQLite would take it for a new database, and discard the log beside it.
      if (state.isEmpty) throw new DamagedError(path, '0 bytes');
      const readsLog = state.hasLog && !ignoresLog;
      try {
        const value = (readsLog ? queryWithLog : queryFile)(state, (connection) => run(connection, share));
        if (readsLog || isUnchanged(path, state))
          return { value, version: state.version, identity: state.identity };
      } catch (error) {
        // A log can vanish or be replaced between the check and the read, as when a worker stops.
        const isPassing = /BUSY|LOCKED|PROTOCOL|RECOVERY|CANTINIT/.test(errorCode(error));
        const isDamagedLog = readsLog && /CORRUPT/.test(errorCode(error)) && share === SMALLEST_SHARE;
        if (isDamagedLog || (!isPassing && isUnchanged(path, state))) throw explain(path, error);
      }
      share = Math.max(SMALLEST_SHARE, share / 2);
    } else if (hasAbandonedJournal(path)) {
      throw journalError(path);
    }
    if (performance.now() > giveUpAt) {
      if (state.journalWrittenAt !== undefined) throw journalError(path);
      throw keepsChanging(path);
    }
    await sleep(1);
  }
}

export const query = async <T>(path: string, read: (connection: Connection) => T): Promise<T> =>
  (await readDatabase(path, read)).value;

export const listsFrom = <Row>(connection: Connection, sql: string, ...values: unknown[]): Row[] =>
  connection
    .prepare<unknown[], Row>(sql)
    .raw()
    .all(...values);

const column = <T>(connection: Connection, sql: string) => connection.prepare<unknown[], T>(sql).pluck();

export const tablesOf = (connection: Connection): Set<string> =>
  new Set(column<string>(connection, "SELECT name FROM sqlite_master WHERE type = 'table'").all());

/** Empty where there is no such table. */
export const columnsOf = (connection: Connection, table: string): Set<string> =>
  new Set(column<string>(connection, 'SELECT name FROM pragma_table_info(?)').all(table));

export const numberFrom = (connection: Connection, sql: string, ...values: unknown[]): number =>
  Number(column(connection, sql).get(...values) ?? 0);

export const textFrom = (connection: Connection, sql: string, ...values: unknown[]): string =>
  column<string | null>(connection, sql).get(...values) ?? '';

export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export const highestIdGiven = (connection: Connection, table: string): number =>
  numberFrom(connection, 'SELECT seq FROM sqlite_sequence WHERE name = ?', table);

export function pageBytes(connection: Connection): { usedBytes: number; freeBytes: number } {
  const bytesIn = (pages: string) =>
    numberFrom(connection, `PRAGMA ${pages}`) * numberFrom(connection, 'PRAGMA page_size');
  const freeBytes = bytesIn('freelist_count');
  return { usedBytes: bytesIn('page_count') - freeBytes, freeBytes };
}
