import { join } from 'node:path';
import { z } from 'zod';
import { SourceError, attempt } from '../../base/errors.js';
import { withPath } from '../../base/private-text.js';
import { perScan, untilChanged } from '../cache.js';
import {
  fileInputs,
  isObject,
  lenient,
  listFolder,
  parseJson,
  readJson,
  readText,
  statFile,
} from '../host/files.js';
import type { Environment } from '../host/host.js';
import { isBehindPrompt } from '../host/privacy-prompt.js';
import type { Scan } from '../scan.js';

const marketplaceSource = z.object({
  source: z.string(),
  repo: z.string().optional(),
  url: z.string().optional(),
  ref: z.string().optional(),
  hostPattern: z.string().optional(),
});
export type MarketplaceSource = z.infer<typeof marketplaceSource>;

const object = z.record(z.string(), z.unknown());
const usedKeys = {
  enabledPlugins: z.record(z.string(), z.union([z.boolean(), z.array(z.unknown())])),
  disableAllHooks: z.boolean(),
  autoMemoryEnabled: z.boolean(),
  autoMemoryDirectory: z.string(),
  env: object,
};

/** One of these with another type makes Claude Code ignore the whole file. Only keys seen to do so are listed. */
const userFile = z
  .object({
    ...usedKeys,
    cleanupPeriodDays: z.int().positive(),
    permissions: z.object({ allow: z.array(z.unknown()).optional() }),
    statusLine: z.object({ type: z.string() }),
    attribution: object,
    sandbox: object,
    model: z.string(),
    outputStyle: z.string(),
    apiKeyHelper: z.string(),
    language: z.string(),
    includeCoAuthoredBy: z.boolean(),
    alwaysThinkingEnabled: z.boolean(),
    spinnerTipsEnabled: z.boolean(),
    enableAllProjectMcpServers: z.boolean(),
  })
  .partial();
export type Layer = Partial<z.infer<z.ZodObject<typeof usedKeys>>>;

/** In a policy, a wrong type costs only that key. */
const managedFile = z.object({
  enabledPlugins: lenient(usedKeys.enabledPlugins),
  disableAllHooks: lenient(z.boolean()),
  autoMemoryEnabled: lenient(z.boolean()),
  autoMemoryDirectory: lenient(z.string()),
  env: lenient(object),
  allowManagedHooksOnly: lenient(z.boolean()),
  strictKnownMarketplaces: lenient(z.array(marketplaceSource)),
  blockedMarketplaces: lenient(z.array(marketplaceSource)),
});
type Policy = z.infer<typeof managedFile>;

const readLayer = untilChanged(fileInputs, (path: string): { layer: Layer; fault: string | undefined } => {
  const parsed = userFile.safeParse(parseJson(readText(path)?.trim() || '{}'));
  return { layer: parsed.data ?? {}, fault: parsed.error && String(parsed.error.issues[0]?.path[0] ?? '') };
});

/** Later files win, but lists add up and objects merge. */
function overlay(below: Policy, above: Policy): Policy {
  const merged: Record<string, unknown> = { ...below };
  for (const [key, value] of Object.entries<unknown>(above)) {
    const earlier = merged[key];
    if (Array.isArray(earlier) && Array.isArray(value)) merged[key] = earlier.concat(value);
    else merged[key] = isObject(earlier) && isObject(value) ? { ...earlier, ...value } : (value ?? earlier);
  }
  return merged;
}

function readPolicy(folder: string): Policy {
  if (!statFile(folder)) return {};
  const dropIns = listFolder(join(folder, 'managed-settings.d'))
    .map(({ name }) => name)
    .filter((name) => /^[^.].*\.json$/.test(name))
    .sort();
  return ['managed-settings.json', ...dropIns.map((name) => join('managed-settings.d', name))]
    .map((name) => readJson(join(folder, name), managedFile) ?? {})
    .reduce(overlay);
}

export const variablesOf = ({ env = {} }: Layer): Environment =>
  Object.fromEntries(Object.entries(env).map(([name, value]) => [name, String(value)]));

/** Undefined where Claude Code is not installed: claude-mem also serves other editors. */
export const readClaudeSettings = perScan(({ locations, host }) => {
  const { claudeDir, foundBy } = locations;
  if (foundBy.claudeDir !== 'default' && !statFile(claudeDir)) {
    throw new SourceError(
      withPath`${claudeDir} does not exist`,
      `Correct ${foundBy.claudeDir}, or name an empty folder if Claude Code is not installed.`,
    );
  }
  const path = join(claudeDir, 'settings.json');
  if (!statFile(path) && listFolder(claudeDir).length === 0) return undefined;
  const { layer: user, fault: userFault } = readLayer(path);
  const policy = readPolicy(host.managedDir);
  return {
    /** Empty where Claude Code ignores the file. */
    user,
    /** Why it does: the key of a wrong type, or empty where the file is not JSON. */
    userFault,
    policy,
    environment: { ...host.environment, ...variablesOf(user), ...variablesOf(policy) },
  };
});

export type ClaudeSettings = NonNullable<ReturnType<typeof readClaudeSettings>>;

/** Hooks get Claude Code's variables, and pass them on to the worker that they start. */
export const readHookEnvironment = (scan: Scan): Environment =>
  attempt(readClaudeSettings, scan)?.environment ?? scan.host.environment;

export const isPolicyUnseen = ({ options, host }: Scan): boolean =>
  options.isContainer && !attempt(statFile, host.managedDir);

/** A repository's own settings, the weaker first. Out of sight, as in a container, it has none. */
export const readProjectLayers = (cwd: string): Layer[] =>
  attempt(() =>
    !isBehindPrompt(cwd) && statFile(join(cwd, '.claude'))
      ? ['settings.json', 'settings.local.json'].map((name) => readLayer(join(cwd, '.claude', name)).layer)
      : [],
  ) ?? [];
