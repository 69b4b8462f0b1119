import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { ALERTS } from '../../exporter/checks/all.js';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { program } from '../support/programs.js';
import { eventually, runProcess, scratchFile } from '../support/scratch.js';
import { startAlertmanager, startPrometheus } from '../support/stack.js';

const read = (path) => fs.readFileSync(join(PACKAGE_ROOT, path), 'utf8');
const CONFIG = 'deploy/alertmanager/alertmanager.yml';
const SNIPPETS = [...read('docs/alerts.md').matchAll(/### (\w+)\n[^#]*?```yaml\n(receivers:.*?)```/gs)].map(
  ([, title, yaml]) => [title, yaml],
);

test('the docs have a snippet for each channel, and the config names only real alerts', () => {
  expect(SNIPPETS.map(([title]) => title)).toEqual(['Webhook', 'ntfy', 'Telegram', 'Email']);
  expect(ALERTS.map(({ name }) => name)).toEqual(expect.arrayContaining(read(CONFIG).match(/ClaudeMem\w+/g)));
});

test.each([['no receiver', '{}'], ...SNIPPETS])(
  'amtool accepts the config with %s',
  async (_channel, snippet) => {
    const file = scratchFile('alertmanager.yml', stringify({ ...parse(read(CONFIG)), ...parse(snippet) }));
    const { code, stdout, stderr } = await runProcess(program('amtool'), ['check-config', file]);
    expect(code, stdout + stderr).toBe(0);
  },
);

test('a cause hides its effects, on the same machine and kind only', async () => {
  const { url } = await startAlertmanager(join(PACKAGE_ROOT, CONFIG));
  const effects = [
    'BackfillStalled observation',
    'VersionBehind',
    'SessionsNotCaptured',
    'ObserverFailing',
    'QueueStuck',
    'WorkerNotReady',
  ];
  const causes = [
    'IndexEmpty observation',
    'VersionFaulty',
    'NotEnabledGlobally',
    'CaptureStalled',
    'WorkerRestarting',
  ];
  const on = (instance, names) => names.map((name) => `${instance} ${name}`);
  const hidden = [...on('a', effects), 'c SessionsNotCaptured'];
  const shown = [
    ...on('a', [...causes, 'BackfillStalled summary', 'RowsStranded']),
    ...on('b', effects),
    'c WorkerUnreachable',
  ];
  const alerts = [...shown, ...hidden].map((text) => {
    const [instance, name, kind] = text.split(' ');
    return {
      labels: { alertname: `ClaudeMem${name}`, job: 'laptops', instance, kind },
      annotations: { text },
    };
  });
  await fetch(`${url}/api/v2/alerts`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(alerts),
  });
  await eventually(async () => {
    const active = await (await fetch(`${url}/api/v2/alerts?inhibited=false`)).json();
    expect(active.map(({ annotations }) => annotations.text).sort()).toEqual(shown.sort());
  });
});

test.each([
  ['loopback', '127.0.0.1:19777'],
  ['docker-host', 'host.docker.internal:19777'],
])("Prometheus loads the stack's config with its rules and the %s target", async (targets, address) => {
  const config = parse(
    read('deploy/prometheus/prometheus.yml')
      .replace('/etc/claude-mem/alerts', join(PACKAGE_ROOT, 'alerts'))
      .replace('/etc/claude-mem/targets', join(PACKAGE_ROOT, 'deploy/targets', targets)),
  );
  // The addresses are not this test's own, so they are discovered and then dropped, never contacted.
  for (const job of [...config.scrape_configs, ...config.alerting.alertmanagers])
    job.relabel_configs = [{ action: 'drop' }];
  const prometheus = await startPrometheus(config);
  expect((await prometheus.api('rules')).groups.flatMap(({ rules }) => rules)).toHaveLength(ALERTS.length);
  await eventually(async () => {
    expect((await prometheus.api('targets')).droppedTargets).toMatchObject([
      { discoveredLabels: { __address__: address, instance: 'this-machine' } },
    ]);
  });
});
