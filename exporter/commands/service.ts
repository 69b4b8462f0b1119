import { dirname } from 'node:path';
import { type Flags, openInputs } from './config/inputs.js';
import { OPTIONS, type Option, VARIABLE_PREFIX, variableFor } from './config/options.js';
import { anyText, filePath } from '../base/values.js';
import { UsageError } from '../base/errors.js';
import { PROGRAM } from '../base/package.js';
import { MANAGERS } from './service-units.js';
import type { Host } from '../sources/host/host.js';

export interface Installation {
  node: string;
  script: string;
}

const NPX_CACHE = /[/\\]_npx[/\\]/;
const VERSION_MANAGER = /[/\\]\.?(nvm|fnm|fnm_multishells|volta|asdf|mise|nodenv|nvs|n|Cellar)[/\\]/;
/** A service starts without the shell's variables, so those that the exporter reads go into it. */
const INHERITED = [
  /^CLAUDE_MEM_(DATA_DIR|WORKER_(HOST|PORT)|CHROMA_\w+|TIER_\w+|\w*MODEL|PROVIDER|RUNTIME)$/,
  /^CLAUDE_MEM_(EXCLUDED_PROJECTS|MAX_CONCURRENT_AGENTS|PROJECT_\w+|DISABLE_\w+|\w+_RETENTION_DAYS)$/,
  /^CLAUDE_MEM_(OBSERVER_ENABLED|PROVIDER_BY_SOURCE|WORKER_(URL|AUTOSTART)|IDLE_EXIT_SEC)$/,
  /^CLAUDE_MEM_SERVER_(BETA_)?(API_KEY|PROJECT_ID)$/,
  /^(XDG_(STATE|CACHE)_HOME|UV_CACHE_DIR)$/,
  /^(CLAUDE_CONFIG_DIR|CLAUDE_CODE_DISABLE_AUTO_MEMORY|NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i,
  new RegExp(`^${VARIABLE_PREFIX}`),
];

const PATH_OPTIONS = [
  'config.file',
  ...Object.entries<Option>(OPTIONS).flatMap(([name, { type }]) => (type === filePath ? name : [])),
];
const isPath = (name: string) =>
  PATH_OPTIONS.some((option) => name === option || name === variableFor(option));
const isSecret = (name: string, value: string) =>
  /(salt|key)$/i.test(name) || (!isPath(name) && /^(\w+:\/\/)?[^/]*@/.test(value));
/** A service starts in another folder, so its paths are absolute. */
const portable = (name: string, value: string) =>
  isPath(name) ? (filePath.parse(value, process.cwd()) ?? value) : value;

export function service(
  flags: Flags,
  manager: keyof typeof MANAGERS | undefined,
  host: Host,
  { node, script }: Installation,
) {
  if (NPX_CACHE.test(script)) {
    throw new UsageError(
      `this copy is in npx's cache, which npm may empty. Install ${PROGRAM} with \`npm install -g\`, and run that copy.`,
    );
  }
  if (!manager && host.platform === 'win32') {
    throw new UsageError(
      `Windows has neither systemd nor launchd. Have Task Scheduler run \`${PROGRAM} serve\` at logon.`,
    );
  }
  // Left out, it would give a unit that hashes with no salt, or with another.
  const inputs = openInputs(flags, host.environment);
  const salt = inputs.option('projects.salt');
  if (
    inputs.option('projects.names') === 'hash' &&
    salt &&
    salt !== inputs.fromFile('projects.salt', anyText)
  ) {
    throw new UsageError(
      'projects.salt is a secret, so no unit is printed with it. Put it in a config file that only you can read, and give that with --config.file.',
    );
  }
  const { render, file, enable } = MANAGERS[manager ?? (host.platform === 'darwin' ? 'launchd' : 'systemd')];
  const warnings = VERSION_MANAGER.test(node)
    ? [
        `Node comes from a version manager (${node}). The service stops working when that version is removed; print it again then.`,
      ]
    : [];

  const keep = (settings: [string, string | boolean | undefined][]) =>
    settings.flatMap(([name, value]): [string, string][] => {
      if (value === undefined || value === '') return [];
      if (!isSecret(name, String(value))) return [[name, portable(name, String(value))]];
      warnings.push(
        `${name} holds a secret and was left out. Put it in a config or settings file, or add it to the service by hand.`,
      );
      return [];
    });
  const options = keep(Object.entries(flags)).map(([name, value]) => {
    if (!name.startsWith('collector.')) return `--${name}=${value}`;
    return value === 'true' ? `--${name}` : `--no-${name}`;
  });
  const environment = keep(
    Object.entries(host.environment).filter(([name]) => INHERITED.some((pattern) => pattern.test(name))),
  );

  const steps = [`mkdir -p ${dirname(file)}`, `${PROGRAM} service [the same flags] > ${file}`, ...enable];
  return {
    unit: render({ command: [node, script, 'serve', ...options], environment, home: host.home }),
    advice: [
      ...warnings.map((warning) => `Warning: ${warning}`),
      'To enable it:',
      ...steps.map((step) => `  ${step}`),
      '',
    ].join('\n'),
  };
}
