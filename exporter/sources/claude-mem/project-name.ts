import { basename, dirname, join, sep } from 'node:path';
import { readText, statFile } from '../host/files.js';
import { expandHome } from '../locations.js';

const GIT_FILE_LIMIT = 4096;

function repositoryName(cwd: string): string | undefined {
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) {
    const git = join(folder, '.git');
    const stats = statFile(git);
    if (!stats) continue;
    const pointer = stats.isFile() ? readText(git, GIT_FILE_LIMIT) : undefined;
    const parent = /([^/\\]+)[/\\]\.git[/\\]worktrees[/\\]/.exec(pointer ?? '')?.[1];
    return parent ? `${parent}/${basename(folder)}` : basename(folder);
  }
  return undefined;
}

/** The name claude-mem would give. Where the repository is out of sight, as in a container, the folder's own. */
export function projectName(cwd: string): string {
  try {
    const name = repositoryName(cwd);
    if (name) return name;
  } catch {
    // Out of sight too.
  }
  return basename(cwd) || 'unknown-project';
}

const withSlashes = (path: string) => path.replaceAll('\\', '/');
const WILDCARDS: Partial<Record<string, string>> = { '**': '.*', '*': '[^/]*', '?': '[^/]' };

// Not a glob library: claude-mem's dialect has literal brackets and braces, and `**` works inside a name.
function toRegExp(pattern: string): RegExp {
  const source = pattern.replace(/\*\*|[*?.+^${}()|[\]]/g, (token) => WILDCARDS[token] ?? `\\${token}`);
  return new RegExp(`^${source}$`);
}

/** Whether claude-mem's hooks skip a folder on purpose. */
export function exclusions(patterns: string, home: string, ownFolders: string[]): (cwd: string) => boolean {
  const tests = patterns
    .split(',')
    .map((pattern) => pattern.trim())
    .filter(Boolean)
    .map((pattern) => toRegExp(withSlashes(expandHome(pattern, home))));
  return (cwd) =>
    ownFolders.some((folder) => `${cwd}${sep}`.startsWith(`${folder}${sep}`)) ||
    /[/\\]observer-sessions($|[/\\])/.test(cwd) ||
    tests.some((test) => test.test(withSlashes(cwd)) || test.test(basename(cwd)));
}
