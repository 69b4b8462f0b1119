import { LOG_FORMATS, LOG_LEVELS } from '../../base/log.js';
import { PROJECT_NAME_MODES } from '../../metrics/projects.js';
import {
  type ValueType,
  anyText,
  count,
  duration,
  filePath,
  httpUrl,
  listenAddress,
  oneOf,
  routePath,
} from '../../base/values.js';

export interface Option<T = unknown> {
  type: ValueType<T>;
  help: string;
  /** As a user would write it. */
  fallback?: string;
}

const DEFAULT_ADDRESS = '127.0.0.1:19777';

/** Each is a flag, a variable and a key of the config file. */
export const OPTIONS = {
  'web.listen-address': { type: listenAddress, fallback: DEFAULT_ADDRESS, help: 'Address to listen on' },
  'web.telemetry-path': { type: routePath, fallback: '/metrics', help: 'Route of the metrics' },
  'web.config.file': { type: filePath, help: "TLS and basic auth, in Prometheus's web-config format" },
  'data-dir': { type: filePath, help: "claude-mem's data dir; by default found as claude-mem finds it" },
  'state-dir': { type: filePath, help: 'Folder of chroma-sync-state.json, where that is not the data dir' },
  'claude-dir': { type: filePath, help: "Claude Code's folder; by default found as Claude Code finds it" },
  'worker.url': { type: httpUrl, help: "The worker's address; by default from its pid file or settings" },
  'registry.url': {
    type: httpUrl,
    help: 'Where to look up releases; by default the registry that npm is set to',
  },
  'projects.limit': { type: count, fallback: '50', help: 'Most values of the project label' },
  'projects.names': {
    type: oneOf(PROJECT_NAME_MODES),
    fallback: 'keep',
    help: 'Project names in metrics: keep, hash or drop',
  },
  'projects.salt': { type: anyText, help: 'Secret that keeps hashed names from being guessed' },
  'check.record-file': {
    type: filePath,
    help: "Where check remembers earlier runs; by default in the user's state folder",
  },
  'rules.runbook-url': {
    type: httpUrl,
    fallback: `http://${DEFAULT_ADDRESS}/runbooks`,
    help: 'Base of runbook links',
  },
  'rules.interval': { type: duration, fallback: '1m', help: 'How often the rules are evaluated' },
  'rules.pending': {
    type: duration,
    fallback: '5m',
    help: 'How long a fault lasts before its alert fires, unless the alert sets its own time',
  },
  'rules.hold': {
    type: duration,
    fallback: '7d',
    help: 'How long a verdict stands while its machine is not seen',
  },
  'log.level': {
    type: oneOf(LOG_LEVELS),
    fallback: 'info',
    help: `Least level logged: ${LOG_LEVELS.join(', ')}`,
  },
  'log.format': {
    type: oneOf(LOG_FORMATS),
    fallback: 'logfmt',
    help: `Log format: ${LOG_FORMATS.join(' or ')}`,
  },
} satisfies Record<string, Option>;

export type OptionName = keyof typeof OPTIONS;

export const VARIABLE_PREFIX = 'CLAUDE_MEM_EXPORTER_';
export const variableFor = (name: string): string =>
  VARIABLE_PREFIX + name.toUpperCase().replace(/[.-]/g, '_');
export const keyFor = (name: string): string => name.replaceAll('-', '_');
