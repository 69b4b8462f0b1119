// What advice needs to know of an install, beyond its metrics. None of it is secret, and none names a project.
import { join } from 'node:path';
import { optional } from '../base/async.js';
import { attempt } from '../base/errors.js';
import { DAY } from '../base/time.js';
import { readPlugin } from './claude-code/plugin.js';
import { isPolicyUnseen, readClaudeSettings, readHookEnvironment } from './claude-code/settings.js';
import { observerFolders } from './claude-code/transcripts.js';
import { SYNC_STATE_FILE } from './claude-mem/chroma/sync-state.js';
import { readPluginCopies } from './claude-mem/disk.js';
import { LOG_LIFETIME, readSettings } from './claude-mem/settings.js';
import { hasDatabase } from './claude-mem/store-and-index.js';
import { deadQueueRows } from './claude-mem/store/excess.js';
import { readProvider } from './claude-mem/worker.js';
import { realPath, statFile } from './host/files.js';
import { countLeftovers, uvFolders } from './host/uv.js';
import type { Scan } from './scan.js';

export interface Setup {
  dataDir: string;
  /** The files' own paths, with links resolved: an edit in place would replace a link. */
  database: string;
  indexDir: string;
  stateFile: string;
  settingsFile: string;
  claudeSettingsFile: string;
  managedDir: string;
  isPolicyUnseen: boolean;
  hasDatabase: boolean;
  /** The variables without which claude-mem's or Claude Code's commands would find another install. */
  variables: [name: string, value: string][];
  hasClaudeCode: boolean;
  marketplace: string;
  provider: string | undefined;
  /** The key of Claude Code's settings that makes it ignore the file. */
  invalidKey: string | undefined;
  isModelInFile: boolean;
  isIndexRemote: boolean;
  logDays: number;
  hasBackups: boolean;
  deadQueueRows: string;
  unusedPlugins: string[];
  observerFolders: string[];
  uvFolders: string[];
}

/** For a rule or a runbook, which serve any machine. */
export const USUAL_SETUP: Setup = {
  dataDir: '~/.claude-mem',
  database: '~/.claude-mem/claude-mem.db',
  indexDir: '~/.claude-mem/chroma',
  stateFile: `~/.claude-mem/${SYNC_STATE_FILE}`,
  settingsFile: '~/.claude-mem/settings.json',
  claudeSettingsFile: '~/.claude/settings.json',
  managedDir: '/etc/claude-code',
  isPolicyUnseen: false,
  hasDatabase: true,
  variables: [],
  hasClaudeCode: true,
  marketplace: 'thedotmack',
  provider: undefined,
  invalidKey: undefined,
  isModelInFile: true,
  isIndexRemote: false,
  logDays: LOG_LIFETIME / DAY,
  hasBackups: true,
  deadQueueRows: deadQueueRows({ has: () => false }),
  unusedPlugins: ['~/.claude/plugins/cache/thedotmack/claude-mem/OLD-VERSION'],
  observerFolders: ['~/.claude/projects/OBSERVER-FOLDER'],
  uvFolders: ['~/.cache/uv/builds-v0', '~/.cache/uv'],
};

/** A source that cannot be read is some collector's to report. Here it only makes the advice more general. */
export async function readSetup(scan: Scan): Promise<Setup> {
  const { host } = scan;
  const { dataDir, stateDir, claudeDir, database, foundBy } = scan.locations;
  const [settings, plugin] = [attempt(readSettings, scan), attempt(readPlugin, scan)];
  const claude = attempt(() => ({ settings: readClaudeSettings(scan) }));
  const isMoved = (how: string, path: string, usual: string) =>
    !['default', 'settings.json'].includes(how) && path !== join(host.home, usual);
  const variables: Setup['variables'] = [];
  if (isMoved(foundBy.dataDir, stateDir, '.claude-mem') && stateDir === dataDir)
    variables.push(['CLAUDE_MEM_DATA_DIR', dataDir]);
  if (isMoved(foundBy.claudeDir, claudeDir, '.claude')) variables.push(['CLAUDE_CONFIG_DIR', claudeDir]);
  return {
    dataDir,
    database: realPath(database),
    indexDir: join(dataDir, 'chroma'),
    stateFile: join(stateDir, SYNC_STATE_FILE),
    settingsFile: realPath(join(dataDir, 'settings.json')),
    claudeSettingsFile: realPath(join(claudeDir, 'settings.json')),
    managedDir: host.managedDir,
    isPolicyUnseen: isPolicyUnseen(scan),
    hasDatabase: hasDatabase(scan),
    variables,
    hasClaudeCode: !claude || claude.settings !== undefined,
    marketplace: plugin?.marketplace ?? USUAL_SETUP.marketplace,
    provider: await optional(readProvider, scan),
    invalidKey: claude?.settings?.userFault || undefined,
    isModelInFile:
      readHookEnvironment(scan).CLAUDE_MEM_MODEL === undefined && Boolean(settings?.file.text('MODEL')),
    isIndexRemote: typeof settings?.chroma === 'object',
    logDays: (settings?.logLifetime ?? LOG_LIFETIME) / DAY,
    hasBackups: attempt(() => statFile(join(dataDir, 'backups'))) !== undefined,
    deadQueueRows: settings ? deadQueueRows(settings) : USUAL_SETUP.deadQueueRows,
    unusedPlugins: ((await optional(readPluginCopies, scan)) ?? []).flatMap(({ path, isInUse }) =>
      isInUse ? [] : path,
    ),
    observerFolders: attempt(() => observerFolders(claudeDir)) ?? [],
    uvFolders: uvFolders(host).filter((folder) => attempt(countLeftovers, folder)),
  };
}
