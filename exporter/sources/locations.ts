import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { isSameFile } from './host/files.js';
import { type Environment, settingsIn } from './claude-mem/settings.js';

/** What the exporter knows of the machine and user that it runs as. */
export interface Host {
  home: string;
  environment: Environment;
  platform: NodeJS.Platform;
  uid: number | undefined;
  managedSettingsFile: string;
}

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

export const thisHost = (): Host => ({
  home: homedir(),
  environment: process.env,
  platform: process.platform,
  uid: process.getuid?.(),
  managedSettingsFile: join(MANAGED_FOLDERS[process.platform] ?? '/etc/claude-code', 'managed-settings.json'),
});

export interface GivenLocations {
  dataDir?: string;
  stateDir?: string;
  claudeDir?: string;
}

export interface Locations {
  dataDir: string;
  database: string;
  /** Holds the sync state and the port setting, which stay behind when settings.json moves the data dir. */
  stateDir: string;
  claudeDir: string;
  foundBy: { dataDir: string; claudeDir: string };
}

export const expandHome = (path: string, home: string): string => path.replace(/^~(?=$|[/\\])/, () => home);

function movedBySettings(folder: string): string | undefined {
  try {
    return settingsIn(folder, {})('DATA_DIR');
  } catch {
    // claude-mem ignores a settings file that it cannot parse; the collectors that need the file report it.
    return undefined;
  }
}

export function locate(given: GivenLocations, { home, environment }: Host): Locations {
  const firstOf = (candidates: [string, string | undefined][], fallback: string) => {
    const [foundBy = 'default', path = fallback] = candidates.find(([, value]) => value) ?? [];
    return { foundBy, path: resolve(expandHome(path, home)) };
  };
  const base = firstOf([['CLAUDE_MEM_DATA_DIR', environment.CLAUDE_MEM_DATA_DIR]], join(home, '.claude-mem'));
  const own =
    base.foundBy === 'default' ? firstOf([['settings.json', movedBySettings(base.path)]], base.path) : base;
  const data = given.dataDir === undefined ? own : { foundBy: '--data-dir', path: given.dataDir };
  const claude = firstOf(
    [
      ['--claude-dir', given.claudeDir],
      ['CLAUDE_CONFIG_DIR', environment.CLAUDE_CONFIG_DIR],
    ],
    join(home, '.claude'),
  );
  return {
    dataDir: data.path,
    database: join(data.path, 'claude-mem.db'),
    stateDir: given.stateDir ?? (isSameFile(data.path, own.path) ? base.path : data.path),
    claudeDir: claude.path,
    foundBy: { dataDir: data.foundBy, claudeDir: claude.foundBy },
  };
}
