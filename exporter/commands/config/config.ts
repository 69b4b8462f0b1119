import { UsageError } from '../../base/errors.js';
import { anyText, onOrOff, oneOf } from '../../base/values.js';
import type { Alert, AlertDefinition } from '../../checks/alert.js';
import { SEVERITIES, configureAlert, thresholdsOf } from '../../checks/alert.js';
import { FAILURES } from '../../checks/all.js';
import { COLLECTORS } from '../../collectors/all.js';
import type { Collector } from '../../collectors/collector.js';
import type { Labels } from '../../metrics/metric.js';
import type { Environment } from '../../sources/host/host.js';
import { type Flags, type Inputs, openInputs } from './inputs.js';

const TAKEN_LABELS = ['alertname', 'alertstate', 'job', 'instance', 'severity', 'failure'];

function readExtraLabels(inputs: Inputs, key: string, own: readonly string[]): Labels {
  const pairs = inputs.keysIn(key).map(({ name, where }): [string, string] => {
    if (!/^(?!__)[a-z_]\w*$/i.test(name) || [...TAKEN_LABELS, ...own].includes(name))
      throw new UsageError(
        `${where}: ${name} cannot be an extra label. Take letters, digits and _, and a name that the alert does not have.`,
      );
    return [name, inputs.fromFile(`${key}.${name}`, anyText) ?? ''];
  });
  return Object.fromEntries(pairs);
}

function readAlert(inputs: Inputs, definition: AlertDefinition, failure: string): Alert {
  const key = `alerts.${definition.name}`;
  const isOn = inputs.isOn(definition.name);
  const limits = Object.fromEntries(
    thresholdsOf(definition).map(([name, type, fallback]) => [
      name,
      inputs.fromFile(`${key}.${name}`, type) ?? fallback,
    ]),
  );
  const severity = inputs.fromFile(`${key}.severity`, oneOf(SEVERITIES)) ?? definition.severity;
  const alert = configureAlert(definition, failure, { isOn, limits, severity, extraLabels: {} });
  return { ...alert, extraLabels: readExtraLabels(inputs, `${key}.labels`, alert.when.labels) };
}

function readCollectors(inputs: Inputs): Collector[] {
  const chosen = (name: string | undefined) => (name ? inputs.get(`collector.${name}`, onOrOff) : undefined);
  return COLLECTORS.filter(({ name, follows, isOptIn }) => chosen(name) ?? chosen(follows) ?? !isOptIn);
}

export function loadConfig(flags: Flags, environment: Environment, home?: string) {
  const inputs = openInputs(flags, environment, home);
  const option = inputs.option.bind(inputs);
  const ignore = option('projects.ignore') ?? [];
  const config = {
    file: inputs.file,
    web: inputs.section('web'),
    sources: {
      dataDir: option('data-dir'),
      stateDir: option('state-dir'),
      claudeDir: option('claude-dir'),
      workerUrl: option('worker.url'),
      registryUrl: option('registry.url'),
      isContainer: option('container') ?? false,
    },
    collectors: readCollectors(inputs),
    projects: { ...inputs.section('projects'), ignore },
    recordFile: option('check.record-file'),
    notifyUrl: option('notify.url'),
    checkTimeout: option('check.timeout'),
    statusMaxAge: option('status.max-age'),
    alerts: FAILURES.flatMap(({ name, alerts }) =>
      alerts.map((definition) => readAlert(inputs, definition, name)),
    ),
    rules: { ...inputs.section('rules'), ignoredProjects: ignore },
    log: inputs.section('log'),
  };
  inputs.rejectUnknownKeys();
  return config;
}

export type Config = ReturnType<typeof loadConfig>;
