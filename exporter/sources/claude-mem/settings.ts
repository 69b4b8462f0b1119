import { DAY } from '../../base/time.js';
import type { Environment } from '../host/host.js';
import { httpOrigin } from '../host/http-client.js';
import { isBefore } from './releases.js';
import type { SettingsFile } from './settings-file.js';

export const LOG_LIFETIME = 30 * DAY;

export interface RemoteChromaSettings {
  origin: string;
  apiKey: string | undefined;
}

export interface Settings {
  file: SettingsFile;
  /** Whether the installed release has what came with another. An unknown one is taken for new. */
  hasRelease: (release: string) => boolean;
  /** Undefined where the index is turned off. */
  chroma: 'local' | RemoteChromaSettings | undefined;
  provider: string;
  isRoutingOn: boolean;
  defaultModel: string;
  simpleModel: string;
  summaryModel: string;
  /** The model setting of a provider other than Claude. */
  providerModel: (provider: string) => string;
  allowedObservers: number;
  /** False where hooks send their work to a server or to another machine's worker. */
  isCaptureLocal: boolean;
  isObserving: boolean;
  isSummarising: boolean;
  hooksStartWorker: boolean;
  /** Any request resets such a worker's timer. */
  exitsWhenIdle: boolean;
  workerToken: string | undefined;
  isSyncing: boolean;
  logLifetime: number;
  prunesToolCalls: boolean;
}

function defaultModelOf(hasRelease: Settings['hasRelease']): string {
  if (hasRelease('15.7.0')) return 'haiku';
  if (hasRelease('12.5.0')) return 'claude-haiku-4-5-20251001';
  return hasRelease('12.0.0') ? 'claude-sonnet-4-6' : 'claude-sonnet-4-5';
}

export const namesServer = ({ text }: SettingsFile): boolean =>
  /^\s*server(-beta)?\s*$/i.test(text('RUNTIME') ?? '');

/**
 * `hookEnvironment` is what Claude Code gives its hooks: some switches are read from nowhere else.
 * `fallsBack` says that hooks were seen to use the local worker, whatever the settings name.
 */
export function interpretSettings(
  file: SettingsFile,
  installed: string | undefined,
  hookEnvironment: Environment,
  fallsBack = false,
): Settings {
  const { text, written } = file;
  const hasRelease = (release: string) => !isBefore(installed, release);
  const since = (release: string, name: string) => (hasRelease(release) ? text(name) : undefined);
  // Up to 13.25 a JSON `false` turns nothing off. The release that changed this is not known.
  const isOff = (name: string) =>
    text(name) === 'false' || (written(name) === false && hasRelease('13.26.0'));
  const hooksSkip = (release: string, name: string) =>
    hasRelease(release) && hookEnvironment[`CLAUDE_MEM_DISABLE_${name}`] === '1';

  const model = text('MODEL') || defaultModelOf(hasRelease);
  const simpleModel = text('TIER_SIMPLE_MODEL') ?? 'haiku';
  const summaryModel = text('TIER_SUMMARY_MODEL') ?? '';
  const aliases = new Map([
    ['$TIER:fast', text('TIER_FAST_MODEL') || 'haiku'],
    ['$TIER:smart', text('TIER_SMART_MODEL') || 'sonnet'],
    ['$TIER:simple', simpleModel || 'haiku'],
    ['$TIER:summary', summaryModel || model],
  ]);
  const usesTls = text('CHROMA_SSL') === 'true' || (written('CHROMA_SSL') === true && hasRelease('13.26.0'));
  const remoteChroma = {
    origin: httpOrigin(
      usesTls ? 'https' : 'http',
      text('CHROMA_HOST') || '127.0.0.1',
      text('CHROMA_PORT') || 8000,
    ),
    apiKey: text('CHROMA_API_KEY'),
  };
  const chroma = text('CHROMA_MODE') === 'remote' ? remoteChroma : 'local';
  // Without both, hooks fall back to the local worker.
  const usesServer =
    namesServer(file) &&
    ['API_KEY', 'PROJECT_ID'].every((name) => text(`SERVER_${name}`) || text(`SERVER_BETA_${name}`));
  const isCaptureLocal = fallsBack || (!usesServer && !since('15.9.0', 'WORKER_URL'));
  const isObserverOn = isCaptureLocal && !(hasRelease('15.10.0') && isOff('OBSERVER_ENABLED'));
  const logDays = Number(since('15.7.0', 'LOG_RETENTION_DAYS') || Number.NaN);

  return {
    file,
    hasRelease,
    chroma: isOff('CHROMA_ENABLED') ? undefined : chroma,
    provider: text('PROVIDER') || 'claude',
    // With a provider for each editor, the rows' models no longer show what routing did.
    isRoutingOn: !isOff('TIER_ROUTING_ENABLED') && !/\w/.test(since('15.10.0', 'PROVIDER_BY_SOURCE') ?? ''),
    defaultModel: aliases.get(model) ?? model,
    simpleModel,
    summaryModel,
    providerModel: (provider) =>
      text(`${provider === 'openai-compatible' ? 'OPENAI_COMPAT' : provider.toUpperCase()}_MODEL`) ?? '',
    allowedObservers: Number.parseInt(text('MAX_CONCURRENT_AGENTS') ?? '', 10) || 2,
    isCaptureLocal,
    isObserving: isObserverOn && !hooksSkip('13.29.0', 'OBSERVATION') && !hooksSkip('13.29.0', 'TOOL_HOOKS'),
    isSummarising: isObserverOn && !hooksSkip('13.38.0', 'SUMMARY'),
    hooksStartWorker: !(hasRelease('13.29.0') && isOff('WORKER_AUTOSTART')),
    exitsWhenIdle: Number(since('13.32.0', 'IDLE_EXIT_SEC')) > 0,
    workerToken: text('LOCAL_API_TOKEN') || undefined,
    isSyncing: ['HUB_URL', 'TOKEN', 'USER_ID'].every((name) => text(`CLOUD_SYNC_${name}`)),
    logLifetime: logDays === 0 ? Infinity : Math.max(LOG_LIFETIME, Math.ceil(logDays) * DAY || 0),
    prunesToolCalls: Number(since('13.36.0', 'TOOL_USES_RETENTION_DAYS')) > 0,
  };
}
