import { gauge } from '../metrics/metric.js';
import type { Collector } from './collector.js';

const metrics = {
  enabledGlobally: gauge(
    'plugin_enabled_globally',
    "1 where claude-mem's hooks run in every project. Absent where Claude Code is not installed.",
  ),
};

export const scope: Collector<typeof metrics> = {
  name: 'scope',
  reads: "Claude Code's user and managed settings",
  metrics,
  collect(facts, reading) {
    reading.set(metrics.enabledGlobally, facts.claudeSettings()?.runsInEveryProject);
  },
};
