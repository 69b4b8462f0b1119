// Which files `fix` may delete. The sizes in disk.ts go by the same rules.
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { DAY } from '../../base/time.js';
import { readPlugin } from '../claude-code/plugin.js';
import { observerFolders } from '../claude-code/transcripts.js';
import { entriesUnder } from '../host/disk-usage.js';
import { listFolder, signature } from '../host/files.js';
import { LEFT_AFTER, uvLeftovers } from '../host/uv.js';
import type { Scan } from '../scan.js';
import { MIGRATION_COPY } from './copies.js';
import { isVersion } from './releases.js';
import { LOG_LIFETIME, readSettings } from './settings.js';
import { runningVersion } from './worker.js';

const COPY_LIFETIME = 14 * DAY;
const OWN_LOG = /^(claude-mem|worker)-[\d-]+\.log$/;

/** `name` is below the data dir. Age goes by the last write: a log is named for the day its worker started. */
export function isDeadInDataDir(name: string, stats: fs.Stats, logLifetime: number, now: number): boolean {
  const age = stats.isFile() ? now - stats.mtimeMs : 0;
  return /^logs\/[^/]*\.log$/.test(name)
    ? age > logLifetime
    : age > COPY_LIFETIME && MIGRATION_COPY.test(name);
}

export const isTranscriptOlder = (lifetime: number, name: string, stats: fs.Stats, now: number): boolean =>
  name.endsWith('.jsonl') && stats.isFile() && now - stats.mtimeMs > lifetime;

export async function readPluginCopies(scan: Scan) {
  const version = await runningVersion(scan);
  return readPlugin(scan).cached.map(({ path, ...copy }) => ({
    path,
    isInUse: copy.isInUse || copy.version === version || !isVersion(copy.version),
  }));
}

const signatureOf = (path: string) => signature(fs.lstatSync(path, { throwIfNoEntry: false }));
const measured = (path: string) => ({ path, signature: signatureOf(path) });
type MeasuredFile = ReturnType<typeof measured>;

export const isAsMeasured = (file: MeasuredFile): boolean => file.signature === signatureOf(file.path);

const pathsIn = (folder: string, isWanted: (entry: fs.Dirent) => boolean) =>
  listFolder(folder).flatMap((entry) => (isWanted(entry) ? join(folder, entry.name) : []));

function deadIn(scan: Scan, ...folders: string[]): MeasuredFile[] {
  const { logLifetime } = readSettings(scan);
  return folders.flatMap((below) => {
    const folder = join(scan.locations.dataDir, below);
    const isDead = ({ name }: fs.Dirent) =>
      isDeadInDataDir(below + name, fs.lstatSync(join(folder, name)), logLifetime, scan.now);
    return pathsIn(folder, isDead).map(measured);
  });
}

const transcripts = (lifetime: number) => (scan: Scan) =>
  observerFolders(scan.locations).flatMap((folder) =>
    [...entriesUnder(folder)]
      .filter(({ name, stats }) => isTranscriptOlder(lifetime, name, stats, scan.now))
      .map(({ name }) => measured(join(folder, name))),
  );

export const FILE_SETS = {
  oldLogs: (scan) => deadIn(scan, 'logs/').filter(({ path }) => OWN_LOG.test(basename(path))),
  migrationCopies: (scan) => deadIn(scan, '', 'backups/').filter(({ path }) => !/-(wal|shm)$/.test(path)),
  unusedPlugins: async (scan) =>
    (await readPluginCopies(scan)).flatMap(({ path, isInUse }) => (isInUse ? [] : measured(path))),
  oldObserverTranscripts: transcripts(LOG_LIFETIME),
  observerTranscripts: transcripts(-Infinity),
  uvLeftovers: ({ host, now }) =>
    uvLeftovers(host, now)
      .filter((path) => [...entriesUnder(path)].every(({ stats }) => now - stats.mtimeMs > LEFT_AFTER))
      .map(measured),
} satisfies Record<string, (scan: Scan) => MeasuredFile[] | Promise<MeasuredFile[]>>;

export type FileSet = keyof typeof FILE_SETS;
