import fs from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ALERTS } from '../../exporter/checks/all.js';
import { DEMO, DESKTOP, LINUX, flagOf, resolveProject, withHostPaths } from '../support/compose.js';
import { eventually } from '../support/scratch.js';
import { startPrometheus } from '../support/stack.js';

test.each([
  [LINUX, '127.0.0.1:19777', '127.0.0.1:9093'],
  [DESKTOP, 'host.docker.internal:19777', 'alertmanager:9093'],
  [DEMO, 'exporter:19777', 'alertmanager:9093'],
])(
  'with the mounts of %s, Prometheus loads the rules and finds %s and %s',
  async (file, exporter, alertmanager) => {
    const service = resolveProject(file).services.prometheus;
    const configFile = withHostPaths(service, flagOf(service, 'config.file'));
    const config = parse(withHostPaths(service, fs.readFileSync(configFile, 'utf8')));
    // The addresses are not this test's own, so they are discovered and then dropped, never contacted.
    for (const job of [...config.scrape_configs, ...config.alerting.alertmanagers])
      job.relabel_configs = [{ action: 'drop' }];
    const prometheus = await startPrometheus(config, {
      retention: flagOf(service, 'storage.tsdb.retention.time'),
      words: [`--web.external-url=${flagOf(service, 'web.external-url')}`],
    });

    const { groups } = await prometheus.api('rules');
    expect(groups.flatMap(({ rules }) => rules.map(({ name }) => name))).toEqual(
      expect.arrayContaining(ALERTS.map(({ name }) => name)),
    );
    await eventually(async () => {
      expect((await prometheus.api('targets')).droppedTargets).toMatchObject([
        { discoveredLabels: { __address__: exporter, job: 'claude-mem', instance: 'this-machine' } },
      ]);
      expect((await prometheus.api('alertmanagers')).droppedAlertmanagers).toEqual([
        { url: `http://${alertmanager}/api/v2/alerts` },
      ]);
    });
  },
);
