import { basename, join } from 'node:path';
import { forEachYielding } from '../../base/async.js';
import type { Clock } from '../../base/time.js';
import { Walk } from '../host/background.js';
import { MIB, readHead, statFile, whenChanged } from '../host/files.js';
import { readTranscriptHead } from './transcript-head.js';
import { projectName } from '../claude-mem/project-name.js';
import { projectFolders, transcriptsIn } from './transcripts.js';

const NEWLINE = 0x0a;
const TRANSCRIPTS_TO_TRY = 5;

export interface MemoryFile {
  project: string;
  bytes: number;
  /** Counted in the first MiB, which is forty times what Claude Code loads. */
  lines: number;
  writtenAt: number;
}

function countLines(path: string): number {
  const bytes = readHead(path, MIB)?.bytes ?? Buffer.alloc(0);
  const newlines = bytes.reduce((count, byte) => count + Number(byte === NEWLINE), 0);
  return bytes.length > 0 && bytes.at(-1) !== NEWLINE ? newlines + 1 : newlines;
}

/** A folder's own name is a lossy form of the project's path, so a transcript is asked first. */
function nameOf(folder: string): string {
  for (const path of transcriptsIn(folder).slice(0, TRANSCRIPTS_TO_TRY)) {
    const { head } = readTranscriptHead(path);
    if (head) return projectName(head.cwd);
  }
  return basename(folder);
}

export function createNativeMemoryReader(clock: Clock) {
  const walk = new Walk<{ files: MemoryFile[]; filesVisited: number }>('the scan of memory files', clock);
  const linesIn = whenChanged(countLines);
  const names = new Map<string, string>();

  async function scan(claudeDir: string) {
    const folders = projectFolders(claudeDir);
    const files: MemoryFile[] = [];
    await forEachYielding(folders, (folder) => {
      const path = join(folder, 'memory', 'MEMORY.md');
      const stats = statFile(path);
      if (!stats) return;
      const project = names.get(folder) ?? nameOf(folder);
      names.set(folder, project);
      files.push({ project, bytes: stats.size, lines: linesIn(path), writtenAt: stats.mtimeMs });
    });
    return { files, filesVisited: folders.length };
  }

  return async (claudeDir: string, waitMs: number) => (await walk.read(() => scan(claudeDir), waitMs)).files;
}
