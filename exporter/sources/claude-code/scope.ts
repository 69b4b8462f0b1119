import { delimiter, join } from 'node:path';
import { attempt } from '../../base/errors.js';
import { perScan } from '../cache.js';
import { isVersion, releaseHas } from '../claude-mem/releases.js';
import { realPath, statFile } from '../host/files.js';
import type { Scan } from '../scan.js';
import { type Plugin, UPSTREAM, isClaudeMem, readPlugin } from './plugin.js';
import type { ClaudeSettings, Layer, MarketplaceSource } from './settings.js';
import { readClaudeSettings, readProjectLayers, variablesOf } from './settings.js';
import { projectFolders } from './transcripts.js';

/** Installing the plugin for the user cures these. */
export const INSTALL_REASONS = ['not_at_user_scope', 'plugin_disabled', 'plugin_files_missing'] as const;
export const POLICY_REASONS = [
  'policy_disables_hooks',
  'policy_disables_plugin',
  'policy_allows_only_its_hooks',
  'policy_bars_marketplace',
] as const;
export const BLOCK_REASONS = [
  'hooks_disabled',
  'user_settings_invalid',
  'launcher_missing',
  ...POLICY_REASONS,
] as const;
export type OffReason = (typeof INSTALL_REASONS)[number] | (typeof BLOCK_REASONS)[number];

const switchesOf = (layer: Layer) =>
  Object.entries(layer.enabledPlugins ?? {}).flatMap(([key, value]) => (isClaudeMem(key) ? [value] : []));

function namesRepository({ source, repo, hostPattern, ref }: MarketplaceSource, repository: string): boolean {
  if (source === 'hostPattern')
    return attempt(() => new RegExp(hostPattern ?? '$^').test('github.com')) ?? false;
  const names = [repository, repository.replace(/\/.*/, '/*')];
  return source === 'github' && !ref && names.includes(repo?.toLowerCase() ?? '');
}

function isBarred({ policy }: ClaudeSettings, repository: string | undefined): boolean {
  const { strictKnownMarketplaces: allowed, blockedMarketplaces: blocked = [] } = policy;
  // Only for a marketplace on GitHub is it known what the lists match.
  if (!repository) return allowed?.length === 0;
  const isBlocked = blocked.some(
    (entry) =>
      namesRepository(entry, repository) || entry.url?.toLowerCase().endsWith(`github.com/${repository}.git`),
  );
  return isBlocked || allowed?.some((entry) => namesRepository(entry, repository)) === false;
}

/** Newer releases' hooks run `claude-mem` from PATH, where npm's command of that name captures nothing. */
function lacksLauncher({ version, updatedAt }: Plugin, { host, locations, options }: Scan): boolean {
  const { home, environment, platform } = host;
  if (options.isContainer) return false;
  if (!isVersion(version) || !releaseHas(version, 'launcherOnPath')) return false;
  const [own, name] =
    platform === 'win32'
      ? [
          join(environment.LOCALAPPDATA ?? join(home, 'AppData', 'Local'), 'claude-mem', 'bin'),
          'claude-mem.exe',
        ]
      : [join(home, '.local', 'bin'), 'claude-mem'];
  const path = environment.PATH?.split(delimiter) ?? [];
  const holdsOne = (folder: string) => attempt(() => statFile(join(folder, name))) !== undefined;
  // A service's PATH is not the shell's. Only one that names the launcher's folder says what comes before it.
  const first = (path.includes(own) ? path : [own, ...path]).find(holdsOne);
  if (first && !realPath(join(first, name)).includes('node_modules')) return false;
  // The first session after an update builds it.
  return projectFolders(locations.claudeDir).some(
    (folder) => (attempt(statFile, folder)?.mtimeMs ?? 0) > (updatedAt ?? 0),
  );
}

/** Every reason that holds; none where the hooks run. Undefined where Claude Code is not installed. */
export const readOffReasons = perScan((scan): OffReason[] | undefined => {
  const settings = readClaudeSettings(scan);
  if (!settings) return undefined;
  const plugin = attempt(readPlugin, scan);
  const { user, userFault, policy } = settings;
  const isOnByPolicy = switchesOf(policy).includes(true);
  const effective = switchesOf({ enabledPlugins: { ...user.enabledPlugins, ...policy.enabledPlugins } });
  const isOn = effective.includes(true);
  // claude-mem's hooks read the user's own `false` and exit, whatever a policy says.
  const isOffByUser = switchesOf(user).includes(false) && !switchesOf(user).includes(true);
  const isOffByPolicy = !isOn && switchesOf(policy).includes(false);
  const reasons: Record<OffReason, boolean> = {
    user_settings_invalid: userFault !== undefined && !isOnByPolicy,
    hooks_disabled: user.disableAllHooks === true && policy.disableAllHooks === undefined && !isOnByPolicy,
    policy_disables_hooks: policy.disableAllHooks === true,
    policy_disables_plugin: isOffByPolicy,
    policy_allows_only_its_hooks: policy.allowManagedHooksOnly === true && !isOnByPolicy,
    policy_bars_marketplace: isBarred(settings, plugin ? plugin.repository : UPSTREAM),
    plugin_disabled: isOffByUser,
    not_at_user_scope: !isOn && !isOffByUser && !isOffByPolicy && userFault === undefined,
    plugin_files_missing: isOn && plugin?.hasFiles === false,
    launcher_missing: isOn && plugin !== undefined && lacksLauncher(plugin, scan),
  };
  return [...BLOCK_REASONS, ...INSTALL_REASONS].filter((reason) => reasons[reason]);
});

export const isTurnedOffIn = (cwd: string): boolean =>
  readProjectLayers(cwd).some((layer) => layer.disableAllHooks === true || switchesOf(layer).includes(false));

export const isMutedIn = (cwd: string): boolean =>
  readProjectLayers(cwd).some((layer) =>
    ['OBSERVATION', 'TOOL_HOOKS', 'SUMMARY'].some(
      (name) => variablesOf(layer)[`CLAUDE_MEM_DISABLE_${name}`] === '1',
    ),
  );
