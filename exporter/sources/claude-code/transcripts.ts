import { basename, join, sep } from 'node:path';
import { forEachYielding } from '../../base/async.js';
import { attempt } from '../../base/errors.js';
import { Skipper, listFolder, statFile, whenChanged } from '../host/files.js';
import { type Head, isObserverFolder, isTranscript, readTranscriptHead } from './transcript-head.js';

export interface Transcript extends Head {
  id: string;
}

interface Known {
  transcript?: Transcript;
  /** Set while the file has no prompt yet: it is read again once its size differs. */
  size?: number;
  /** Set while the file is too old to read. A clock that is put back can change that. */
  writtenAt?: number;
}

export function projectFolders(claudeDir: string): string[] {
  const projects = join(claudeDir, 'projects');
  return listFolder(projects)
    .filter((entry) => entry.isDirectory() && entry.name !== 'lost+found' && !isObserverFolder(entry.name))
    .map(({ name }) => `${projects}${sep}${name}`);
}

export function transcriptsIn(folder: string): string[] {
  return listFolder(folder)
    .filter((entry) => entry.isFile() && isTranscript(entry.name))
    .map(({ name }) => `${folder}${sep}${name}`);
}

const idOf = (path: string) => basename(path, '.jsonl');

function examine(path: string, known: Known | undefined, since: number): Known {
  if (known && known.size === undefined && (known.writtenAt ?? -Infinity) < since) return known;
  const stats = statFile(path);
  if (!stats) return {};
  // A session in a file this old began before `since`, even if it is resumed later.
  if (stats.mtimeMs < since) return { writtenAt: stats.mtimeMs };
  if (stats.size === known?.size) return known;
  const { head, isFinal } = readTranscriptHead(path);
  if (head) return { transcript: { ...head, id: idOf(path) } };
  return isFinal ? {} : { size: stats.size };
}

/** Claude Code's transcripts, of which each head is read once. */
export class Transcripts {
  readonly #transcriptsIn = whenChanged(transcriptsIn);
  #known = new Map<string, Known>();
  #headless = new Map<string, boolean>();

  /** The sessions that began after a given time. */
  async list(claudeDir: string, since: number) {
    const folders = projectFolders(claudeDir);
    const skipper = new Skipper();
    const paths = folders.flatMap((folder) => skipper.read(() => this.#transcriptsIn(folder)) ?? []);
    const present = new Map<string, Known>();
    const transcripts: Transcript[] = [];
    await forEachYielding(paths, (path) => {
      const known = skipper.read(() => examine(path, this.#known.get(path), since));
      if (known) present.set(path, known);
      if (known?.transcript && known.transcript.startedAt >= since) transcripts.push(known.transcript);
    });
    if (present.size === 0) skipper.throwIfAny();
    this.#known = present;
    return { transcripts, unreadable: skipper.skipped, filesVisited: paths.length + folders.length };
  }

  /** For each of these sessions that has a readable transcript: whether it ran without a terminal. */
  async findHeadless(claudeDir: string, ids: string[]): Promise<Map<string, boolean>> {
    const found = new Map(
      [...ids].flatMap((id) => (this.#headless.has(id) ? [[id, this.#headless.get(id) === true]] : [])),
    );
    const wanted = new Set(ids.filter((id) => !found.has(id)));
    const folders = wanted.size > 0 ? (attempt(() => projectFolders(claudeDir)) ?? []) : [];
    const paths = folders.flatMap((folder) => attempt(() => this.#transcriptsIn(folder)) ?? []);
    await forEachYielding(paths, (path) => {
      if (!wanted.has(idOf(path))) return;
      const read = attempt(() => readTranscriptHead(path));
      if (read?.isFinal) found.set(idOf(path), read.head?.isHeadless ?? false);
    });
    return (this.#headless = found);
  }
}
