import type { Alert } from '../../checks/alert.js';
import { ALERTS } from '../../checks/all.js';
import { COLLECTORS } from '../../collectors/all.js';
import type { Environment } from '../../sources/claude-mem/settings.js';
import { type Flags, Inputs } from './inputs.js';
import { OPTIONS, type Option, type OptionName } from './options.js';
import { type ValueType, filePath, onOrOff } from '../../base/values.js';

type ValueOf<Name extends OptionName> = (typeof OPTIONS)[Name] extends { type: ValueType<infer T> }
  ? T | ((typeof OPTIONS)[Name] extends { fallback: string } ? never : undefined)
  : never;

function readAlerts(inputs: Inputs): Alert[] {
  return ALERTS.map((definition) => {
    const key = `alerts.${definition.name}`;
    const isOn = inputs.fromFile(key, onOrOff) ?? true;
    return definition.configure(isOn, (name, type) => inputs.fromFile(`${key}.${name}`, type));
  });
}

export function loadConfig(flags: Flags, environment: Environment) {
  const file = new Inputs(flags, environment).get('config.file', filePath);
  const inputs = new Inputs(flags, environment, file);
  function option<Name extends OptionName>(name: Name): ValueOf<Name> {
    const { type, fallback }: Option = OPTIONS[name];
    return (inputs.get(name, type) ?? (fallback && type.parse(fallback, ''))) as ValueOf<Name>;
  }

  const config = {
    file,
    web: {
      listenAddress: option('web.listen-address'),
      telemetryPath: option('web.telemetry-path'),
      configFile: option('web.config.file'),
    },
    sources: {
      dataDir: option('data-dir'),
      stateDir: option('state-dir'),
      claudeDir: option('claude-dir'),
      workerUrl: option('worker.url'),
      registryUrl: option('registry.url'),
    },
    collectors: COLLECTORS.filter(
      ({ name, isOptIn }) => inputs.get(`collector.${name}`, onOrOff) ?? !isOptIn,
    ),
    projects: {
      limit: option('projects.limit'),
      names: option('projects.names'),
      salt: option('projects.salt') ?? '',
    },
    recordFile: option('check.record-file'),
    alerts: readAlerts(inputs),
    rules: {
      runbookUrl: option('rules.runbook-url'),
      interval: option('rules.interval'),
      pending: option('rules.pending'),
      hold: option('rules.hold'),
    },
    log: { level: option('log.level'), format: option('log.format') },
  };
  inputs.rejectUnknownKeys();
  return config;
}

export type Config = ReturnType<typeof loadConfig>;
