import { join } from 'node:path';
import { z } from 'zod';
import { readJson } from '../host/files.js';
import { httpOrigin } from '../host/http-client.js';

export type Environment = Partial<Record<string, string>>;

export interface RemoteChromaSettings {
  origin: string;
  tenant: string;
  database: string;
  apiKey: string | undefined;
}

export interface Settings {
  /** Undefined where the index is turned off. */
  chroma: 'local' | RemoteChromaSettings | undefined;
  provider: string;
  isRoutingOn: boolean;
  defaultModel: string;
  simpleModel: string;
  summaryModel: string;
  /** The model setting of a provider other than Claude. */
  providerModel: (provider: string) => string;
  excludedProjects: string;
  allowedObservers: number;
  /** Capture goes to a server and bypasses the local store. */
  isServerRuntime: boolean;
}

const object = z.record(z.string(), z.unknown());
const settingsFile = object.transform((root) => object.safeParse(root.env).data ?? root);

/** Looks a setting up as claude-mem does, by its name without the prefix: environment first, then the file. */
export function settingsIn(folder: string, environment: Environment): (name: string) => string | undefined {
  const fix = 'Repair the file: until then claude-mem itself runs on its defaults.';
  const file = readJson(join(folder, 'settings.json'), settingsFile, { fix }) ?? {};
  return (name) => {
    const value = environment[`CLAUDE_MEM_${name}`] ?? file[`CLAUDE_MEM_${name}`];
    // claude-mem compares switches as strings, so a JSON `false` turns nothing off.
    return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
  };
}

export function readSettings(dataDir: string, environment: Environment): Settings {
  const setting = settingsIn(dataDir, environment);
  const model = setting('MODEL') || 'claude-haiku-4-5-20251001';
  const simpleModel = setting('TIER_SIMPLE_MODEL') ?? 'haiku';
  const summaryModel = setting('TIER_SUMMARY_MODEL') ?? '';
  const aliases = new Map([
    ['$TIER:fast', setting('TIER_FAST_MODEL') || 'haiku'],
    ['$TIER:smart', setting('TIER_SMART_MODEL') || 'sonnet'],
    ['$TIER:simple', simpleModel || 'haiku'],
    ['$TIER:summary', summaryModel || model],
  ]);
  const remote = (): RemoteChromaSettings => ({
    origin: httpOrigin(
      setting('CHROMA_SSL') === 'true' ? 'https' : 'http',
      setting('CHROMA_HOST') || '127.0.0.1',
      setting('CHROMA_PORT') || 8000,
    ),
    tenant: setting('CHROMA_TENANT') || 'default_tenant',
    database: setting('CHROMA_DATABASE') || 'default_database',
    apiKey: setting('CHROMA_API_KEY'),
  });
  const chroma = setting('CHROMA_MODE') === 'remote' ? remote() : 'local';
  return {
    chroma: setting('CHROMA_ENABLED') === 'false' ? undefined : chroma,
    provider: setting('PROVIDER') || 'claude',
    isRoutingOn: setting('TIER_ROUTING_ENABLED') !== 'false',
    defaultModel: aliases.get(model) ?? model,
    simpleModel,
    summaryModel,
    providerModel: (provider) => setting(`${provider.toUpperCase()}_MODEL`) ?? '',
    excludedProjects: setting('EXCLUDED_PROJECTS') ?? '',
    allowedObservers: Number.parseInt(setting('MAX_CONCURRENT_AGENTS') ?? '', 10) || 2,
    isServerRuntime: ['server', 'server-beta'].includes(setting('RUNTIME') ?? ''),
  };
}
