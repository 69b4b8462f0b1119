import { optional } from '../base/async.js';
import { SourceError } from '../base/errors.js';
import { gauge } from '../metrics/metric.js';
import { isFaulty } from '../sources/claude-mem/releases.js';
import type { Collector } from './collector.js';

const metrics = {
  info: gauge('version_info', "claude-mem's version, by source: running or installed.", [
    'source',
    'version',
  ]),
  faulty: gauge(
    'version_faulty',
    '1 where the running release, or else the installed one, is known to be broken.',
  ),
};

export const version: Collector<typeof metrics> = {
  name: 'version',
  reads: "the worker's version, and Claude Code's plugin records",
  metrics,
  async collect(facts, reading) {
    const installed = facts.plugin().version;
    const running = await facts.runningVersion();
    const current = running ?? installed;
    if (!current) {
      // Under another editor only a running worker tells its version, and an idle one is no fault.
      if (!facts.claudeSettings() && (await optional(facts.store))) return;
      throw new SourceError(
        `no worker answers, and no claude-mem release is installed under ${facts.locations.claudeDir}`,
        'Run `npx claude-mem@latest install`, or set --claude-dir.',
      );
    }
    if (running) reading.set(metrics.info, 1, { source: 'running', version: running });
    if (installed) reading.set(metrics.info, 1, { source: 'installed', version: installed });
    reading.set(metrics.faulty, isFaulty(current));
  },
};
