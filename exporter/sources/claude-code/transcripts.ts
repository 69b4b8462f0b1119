import fs from 'node:fs';
import { basename, join, sep } from 'node:path';
import { forEachYielding } from '../../base/async.js';
import { attempt } from '../../base/errors.js';
import { NEVER, untilChanged } from '../cache.js';
import { Skipper, fileInputs, listFolder, statFile } from '../host/files.js';
import type { Scan } from '../scan.js';
import type { Locations } from '../locations.js';
import { type Head, isTranscript, readTranscriptHead } from './transcript-head.js';

export interface Transcript extends Head {
  id: string;
  path: string;
}

interface Known {
  transcript?: Transcript;
  /** Set while the file has no prompt yet: it is read again once its size differs. */
  size?: number;
  isUnreadable?: boolean;
  /** Set while the file is too old to read. A clock that is put back can change that. */
  writtenAt?: number;
}

const OBSERVER_CWD = 'observer-sessions';
const TRANSCRIPTS_TO_TRY = 5;

const foldersIn = untilChanged(fileInputs, (projects: string) =>
  listFolder(projects)
    .filter((entry) => (entry.isDirectory() || entry.isSymbolicLink()) && entry.name !== 'lost+found')
    .map(({ name }) => `${projects}${sep}${name}`),
);
const allFolders = (claudeDir: string) => foldersIn(join(claudeDir, 'projects'));

export const projectFolders = (claudeDir: string): string[] =>
  allFolders(claudeDir).filter((folder) => !folder.endsWith(OBSERVER_CWD));

/** `fix` deletes in these, so a project of the user's whose name only ends alike is told apart. */
export function observerFolders({ claudeDir, dataDir }: Locations): string[] {
  const endings = [join(dataDir, OBSERVER_CWD), join(sep, '.claude-mem', OBSERVER_CWD)];
  const names = endings.map((ending) => ending.slice(1).replace(/[^a-zA-Z0-9]/g, '-'));
  return allFolders(claudeDir).filter((folder) => {
    if (!names.some((name) => folder.endsWith(name)) || fs.lstatSync(folder).isSymbolicLink()) return false;
    const cwd = cwdOf(folder);
    return cwd === undefined || endings.some((ending) => cwd.endsWith(ending));
  });
}

const transcriptsIn = untilChanged(fileInputs, (folder: string) =>
  listFolder(folder)
    .filter((entry) => (entry.isFile() || entry.isSymbolicLink()) && isTranscript(entry.name))
    .map(({ name }) => `${folder}${sep}${name}`),
);

/** A folder's own name is a lossy form of the project's path, so its transcripts are asked. */
export function cwdOf(folder: string): string | undefined {
  for (const path of transcriptsIn(folder).slice(0, TRANSCRIPTS_TO_TRY)) {
    const cwd = attempt(readTranscriptHead, path)?.head?.cwd;
    if (cwd) return cwd;
  }
  return undefined;
}

const idOf = (path: string) => basename(path, '.jsonl');
const byId = untilChanged(NEVER, (paths: string[]) => new Map(paths.map((path) => [idOf(path), path])));

function examine(path: string, known: Known | undefined, since: number): Known {
  if (known && known.size === undefined && (known.writtenAt ?? -Infinity) < since) return known;
  const stats = statFile(path);
  if (!stats) return {};
  // A session in a file this old began before `since`, even if it is resumed later.
  if (stats.mtimeMs < since) return { writtenAt: stats.mtimeMs };
  if (stats.size === known?.size) return known;
  const { head, isUnreadable } = readTranscriptHead(path);
  return head ? { transcript: { ...head, id: idOf(path), path } } : { size: stats.size, isUnreadable };
}

type Cache = { known: Map<string, Known>; heads: Map<string, Head | undefined> };
const cacheOf = untilChanged<Cache>(NEVER, () => ({ known: new Map(), heads: new Map() }));

export async function listTranscripts(scan: Scan, since: number) {
  const cache = cacheOf(scan);
  const folders = projectFolders(scan.locations.claudeDir);
  const skipper = new Skipper();
  const paths = folders.flatMap((folder) => skipper.read(() => transcriptsIn(folder)) ?? []);
  const present = new Map<string, Known>();
  // By id, since a link can show one folder twice.
  const transcripts = new Map<string, Transcript>();
  await forEachYielding(paths, (path) => {
    const known = skipper.read(() => examine(path, cache.known.get(path), since));
    if (known) present.set(path, known);
    if (known?.isUnreadable) skipper.skipped++;
    if (known?.transcript && known.transcript.startedAt >= since)
      transcripts.set(known.transcript.id, known.transcript);
  });
  if (present.size === 0) skipper.throwIfAny();
  cache.known = present;
  return {
    transcripts: [...transcripts.values()],
    unreadable: skipper.skipped,
    filesVisited: paths.length + folders.length,
  };
}

/**
 * For each of these sessions that has a transcript: its head, where that can be read.
 * Undefined where Claude Code keeps no transcripts that can be seen.
 */
export async function findHeads(scan: Scan, ids: string[]) {
  const cache = cacheOf(scan);
  const found = new Map(ids.filter((id) => cache.heads.get(id)).map((id) => [id, cache.heads.get(id)]));
  const wanted = new Set(ids.filter((id) => !found.has(id)));
  if (wanted.size === 0) return (cache.heads = found);
  const folders = attempt(projectFolders, scan.locations.claudeDir) ?? [];
  const listings = folders.map((folder) => byId(attempt(transcriptsIn, folder) ?? []));
  await forEachYielding(wanted, (id) => {
    const path = listings.find((listing) => listing.has(id))?.get(id);
    if (path) found.set(id, cache.known.get(path)?.transcript ?? attempt(readTranscriptHead, path)?.head);
  });
  cache.heads = found;
  return listings.some(({ size }) => size > 0) ? found : undefined;
}
