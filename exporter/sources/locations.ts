import { join, resolve } from 'node:path';
import { attempt } from '../base/errors.js';
import { PROGRAM } from '../base/package.js';
import { expandHome } from '../base/shell.js';
import { stateFolder } from '../state/location.cjs';
import { readSettingsFile, settingsIn } from './claude-mem/settings-file.js';
import { isObject, isSameFile, realPath } from './host/files.js';
import type { Environment, Host } from './host/host.js';

export interface GivenLocations {
  dataDir?: string;
  stateDir?: string;
  claudeDir?: string;
}

/** The collectors that need the file report it where it cannot be read. */
const movedBySettings = (folder: string) => attempt(() => readSettingsFile(folder, {}).text('DATA_DIR'));

/** Hooks and the worker that they start get the variables under `env`. */
function movedByClaudeCode(claudeDir: string): string | undefined {
  const settings = attempt(settingsIn, join(claudeDir, 'settings.json'));
  const path = isObject(settings) && isObject(settings.env) && settings.env.CLAUDE_MEM_DATA_DIR;
  return typeof path === 'string' ? path : undefined;
}

export function locate(given: GivenLocations, { home, environment }: Host) {
  const firstOf = (fallback: string, candidates: Record<string, string | undefined>) => {
    const [foundBy = 'default', path = fallback] =
      Object.entries(candidates).find(([, value]) => value) ?? [];
    return { foundBy, path: resolve(expandHome(path, home)) };
  };
  const claude = firstOf(join(home, '.claude'), {
    '--claude-dir': given.claudeDir,
    CLAUDE_CONFIG_DIR: environment.CLAUDE_CONFIG_DIR,
  });
  const base = firstOf(join(home, '.claude-mem'), {
    CLAUDE_MEM_DATA_DIR: environment.CLAUDE_MEM_DATA_DIR,
    "Claude Code's settings": movedByClaudeCode(claude.path),
  });
  const own =
    base.foundBy === 'default' ? firstOf(base.path, { 'settings.json': movedBySettings(base.path) }) : base;
  const data = given.dataDir === undefined ? own : { foundBy: '--data-dir', path: given.dataDir };
  return {
    dataDir: data.path,
    database: join(data.path, 'claude-mem.db'),
    /** Holds the sync state and the port setting, which stay behind when settings.json moves the data dir. */
    stateDir: given.stateDir ?? (isSameFile(data.path, own.path) ? base.path : data.path),
    claudeDir: claude.path,
    foundBy: { dataDir: data.foundBy, claudeDir: claude.foundBy },
  };
}

export type Locations = ReturnType<typeof locate>;

/** One record for each data dir, with a part for each Claude Code profile. On Windows, one folder has many spellings. */
export function recordPlace(given: GivenLocations, host: Host, recordFile?: string) {
  const { dataDir, claudeDir } = locate(given, host);
  const hash = process.getBuiltinModule('node:crypto').createHash('sha256');
  hash.update(host.platform === 'win32' ? realPath(dataDir) : dataDir);
  const name = `check-${hash.digest('hex').slice(0, 12)}.json`;
  return {
    path: recordFile ?? join(stateFolder(host.home, host.environment, host.platform), name),
    profile: realPath(claudeDir),
  };
}

export const usualConfigFile = ({ XDG_CONFIG_HOME }: Environment, home: string): string =>
  join(XDG_CONFIG_HOME || join(home, '.config'), PROGRAM, 'config.yml');
