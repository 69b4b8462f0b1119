// The copies of the database in the data dir: claude-mem's, those of `fix`, and the user's.
import { join } from 'node:path';
import { optional } from '../../base/async.js';
import { listFolder, statFile } from '../host/files.js';
import { type Connection, numberFrom, readDatabase } from '../host/sqlite.js';
import type { Locations } from '../locations.js';
import type { Scan } from '../scan.js';
import { KINDS, TABLES } from './kinds.js';
import { readStore } from './store-and-index.js';

/** Exactly the names that claude-mem gives. People name their own copies much alike. */
export const MIGRATION_COPY =
  /^(claude-mem\.db\.bak-cwd-remap-\d{13}|backups\/claude-mem-pre-12\.4\.3-\d{4}-[\dT-]{18}Z\.db(-wal|-shm)?)$/;
/** The time, and the release that was installed. */
export const OWN_BACKUP = /^claude-mem-\d{4}-[\dT-]{18}Z-[\w.+-]+\.db$/;
const ANY_COPY = /^(claude-mem\.db\.bak|backups\/(?!exporter\/replaced-).*\.db).*(?<!-wal|-shm|-journal)$/;

export const backupFolder = ({ dataDir }: Locations): string => join(dataDir, 'backups', 'exporter');

/** The newest first. */
export function listCopies({ dataDir }: Locations) {
  const namesIn = (folder: string) => listFolder(join(dataDir, folder)).map(({ name }) => folder + name);
  return ['', 'backups/', 'backups/auto/', 'backups/exporter/']
    .flatMap(namesIn)
    .filter((name) => ANY_COPY.test(name))
    .map((name) => ({
      path: join(dataDir, name),
      madeAt: statFile(join(dataDir, name))?.mtimeMs ?? 0,
      isUsers: !MIGRATION_COPY.test(name) && name.split('/').length < 3,
    }))
    .sort((a, b) => b.madeAt - a.madeAt);
}

const acrossTables = (connection: Connection, figure: string, where = '') =>
  KINDS.map((kind) => numberFrom(connection, `SELECT ${figure} FROM ${TABLES[kind]} ${where}`));

/** Not by an index, which can be whole where its table is not. */
export const countRows = (connection: Connection): number =>
  acrossTables(connection, 'count(*)', 'NOT INDEXED').reduce((a, b) => a + b);

const newestIn = (connection: Connection) => Math.max(...acrossTables(connection, 'max(created_at_epoch)'));

/** Whether the database has under half of a copy's rows of some kind. A file that is no database holds none. */
export async function holdsMoreThan(copy: string, database: string): Promise<boolean> {
  const read = (connection: Connection) => [newestIn(connection), ...acrossTables(connection, 'count(*)')];
  const [newestAt = 0, ...copied] = (await optional(() => readDatabase(copy, read)))?.value ?? [];
  const { value: left } = await readDatabase(database, (connection) =>
    acrossTables(connection, 'count(*)', `WHERE created_at_epoch <= ${newestAt}`),
  );
  return copied.some((rows, place) => rows > 2 * (left[place] ?? 0));
}

/** The newest copy that can be read, and holds rows that the database lacks. */
export async function chooseCopy(scan: Scan) {
  const tables = (await optional(readStore, scan))?.tables;
  const times =
    tables && Object.values(tables).flatMap(({ rows }) => [...rows.createdAt.subarray(0, rows.length)]);
  for (const { path, madeAt } of listCopies(scan.locations)) {
    const read = (connection: Connection) => ({
      rows: countRows(connection),
      newestAt: newestIn(connection),
    });
    const { rows = 0, newestAt = 0 } = (await optional(() => readDatabase(path, read)))?.value ?? {};
    const older = times?.filter((time) => time <= newestAt).length ?? 0;
    // The database's rows that are newer than all of the copy's. Undefined where it cannot be read.
    const newerRows = times && times.length - older;
    if (rows > older) return { path, madeAt, rows, newerRows };
  }
  return undefined;
}
