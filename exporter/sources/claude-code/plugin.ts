import { join } from 'node:path';
import { z } from 'zod';
import { listFolder, readJson, statFile } from '../host/files.js';
import { ascending, isVersion } from '../claude-mem/releases.js';

/** Forks are published under other marketplaces. */
export const isClaudeMem = (pluginKey: string): boolean => pluginKey.startsWith('claude-mem@');

const entry = z.object({
  scope: z.string().optional(),
  version: z.string().optional(),
  installPath: z.string().optional(),
  installedAt: z.string().transform(Date.parse).pipe(z.number()).optional().catch(undefined),
});
// Other plugins' entries are not ours to judge. Format 1 held one entry where format 2 holds a list.
const installedPlugins = z
  .object({ plugins: z.record(z.string(), z.unknown()) })
  .transform(({ plugins }): unknown =>
    Object.entries(plugins).flatMap(([key, entries]) => (isClaudeMem(key) ? entries : [])),
  )
  .pipe(z.array(entry));
const manifest = z.object({ version: z.string().optional() });

export interface CachedVersion {
  path: string;
  version: string;
  isInUse: boolean;
}

export interface Plugin {
  version: string | undefined;
  /** When hooks began to run: at the install for every project, or else at the first one. */
  installedAt: number | undefined;
  cached: CachedVersion[];
}

const subfolders = (path: string) =>
  listFolder(path)
    .filter((item) => item.isDirectory())
    .map(({ name }) => name);

export function readPlugin(claudeDir: string): Plugin {
  const plugins = join(claudeDir, 'plugins');
  const fix = 'Repair the file, or run `npx claude-mem@latest install`.';
  const entries = readJson(join(plugins, 'installed_plugins.json'), installedPlugins, { fix }) ?? [];
  const folders = subfolders(join(plugins, 'cache')).flatMap((marketplace) => {
    const parent = join(plugins, 'cache', marketplace, 'claude-mem');
    return subfolders(parent).map((version) => ({ path: join(parent, version), version }));
  });
  // Hooks run the highest copy that Claude Code has not marked for removal.
  const highest = ascending(
    folders.filter(({ path }) => !statFile(join(path, '.orphaned_at'))).map(({ version }) => version),
  ).at(-1);
  const marketplaceVersion = () =>
    readJson(join(plugins, 'marketplaces', 'thedotmack', 'package.json'), manifest, { fix })?.version;
  const version = ascending(entries.map((item) => item.version)).at(-1) ?? highest ?? marketplaceVersion();
  const global = entries.filter(({ scope }) => scope === 'user');
  const times = (global.length > 0 ? global : entries).flatMap(({ installedAt }) => installedAt ?? []);
  return {
    version: isVersion(version) ? version : undefined,
    installedAt: times.length > 0 ? Math.min(...times) : undefined,
    cached: folders.map((folder) => ({
      ...folder,
      isInUse:
        folder.version === highest ||
        entries.some((item) => item.version === folder.version || item.installPath === folder.path),
    })),
  };
}
