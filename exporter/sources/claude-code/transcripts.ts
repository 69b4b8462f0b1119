import { basename, join, sep } from 'node:path';
import { forEachYielding } from '../../base/async.js';
import { listFolder, statFile, whenChanged } from '../host/files.js';
import { type Head, isObserverFolder, isTranscript, readTranscriptHead } from './transcript-head.js';

export interface Transcript extends Head {
  id: string;
}

interface Known {
  transcript?: Transcript;
  /** Set while the file has no prompt yet: it is read again once its size differs. */
  size?: number;
}

export function projectFolders(claudeDir: string): string[] {
  const projects = join(claudeDir, 'projects');
  return listFolder(projects)
    .filter((entry) => entry.isDirectory() && !isObserverFolder(entry.name))
    .map(({ name }) => `${projects}${sep}${name}`);
}

export function transcriptsIn(folder: string): string[] {
  return listFolder(folder)
    .filter((entry) => entry.isFile() && isTranscript(entry.name))
    .map(({ name }) => `${folder}${sep}${name}`);
}

function examine(path: string, known: Known | undefined, since: number): Known {
  if (known && known.size === undefined) return known;
  const stats = statFile(path);
  // A session in a file this old began before `since`, even if it is resumed later.
  if (!stats || stats.mtimeMs < since) return {};
  if (stats.size === known?.size) return known;
  const { head, isFinal } = readTranscriptHead(path);
  if (head) return { transcript: { ...head, id: basename(path, '.jsonl') } };
  return isFinal ? {} : { size: stats.size };
}

/** Finds the sessions that began after a given time, and reads the head of each once. */
export class RecentTranscripts {
  readonly #transcriptsIn = whenChanged(transcriptsIn);
  #known = new Map<string, Known>();

  async list(claudeDir: string, since: number): Promise<{ transcripts: Transcript[]; filesVisited: number }> {
    const folders = projectFolders(claudeDir);
    const list = this.#transcriptsIn;
    function* paths() {
      for (const folder of folders) yield* list(folder);
    }
    const present = new Map<string, Known>();
    const transcripts: Transcript[] = [];
    await forEachYielding(paths(), (path) => {
      const known = examine(path, this.#known.get(path), since);
      present.set(path, known);
      if (known.transcript && known.transcript.startedAt >= since) transcripts.push(known.transcript);
    });
    this.#known = present;
    return { transcripts, filesVisited: present.size + folders.length };
  }
}
