import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { program } from '../support/programs.js';
import { DEFAULTS } from '../support/promtool.js';
import { eventually, runProcess } from '../support/scratch.js';
import { startAlertmanager } from '../support/stack.js';

const CONFIG = join(PACKAGE_ROOT, 'deploy/alertmanager/alertmanager.yml');

const post = (url, alerts) =>
  fetch(`${url}/api/v2/alerts`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(alerts),
  });

test('amtool accepts the config and its template', async () => {
  const { code, stdout, stderr } = await runProcess(program('amtool'), ['check-config', CONFIG]);
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toContain('1 templates');
});

const firing = (name, labels) => ({ labels: { alertname: name, job: 'laptops', ...labels } });

async function expectShown(shown, hidden) {
  const { url } = await startAlertmanager(CONFIG);
  await post(url, [...shown, ...hidden]);
  const named = (alerts) =>
    alerts.map(({ labels }) => `${labels.instance} ${labels.alertname} ${labels.kind}`).sort();
  await eventually(async () =>
    expect(named(await (await fetch(`${url}/api/v2/alerts?inhibited=false`)).json())).toEqual(named(shown)),
  );
}

test('each cause hides its effect, on its own machine only', async () => {
  const pairs = DEFAULTS.alerts.flatMap(({ name, causes }) =>
    causes.map(({ alert, only }) => [
      alert,
      name,
      { instance: `${alert} ${name}`, kind: 'observation', ...only },
    ]),
  );
  expect(pairs.length).toBeGreaterThan(0);
  await expectShown(
    pairs.flatMap(([cause, effect, labels]) => [
      firing(cause, labels),
      firing(effect, { ...labels, instance: `beside ${labels.instance}` }),
    ]),
    pairs.map(([, effect, labels]) => firing(effect, labels)),
  );
});

test('a cause hides only the kind that it explains', async () => {
  const alert = (name, kind) => firing(`ClaudeMem${name}`, { instance: 'laptop', kind });
  await expectShown(
    [alert('VersionFaulty'), alert('IndexEmpty', 'prompt'), alert('BackfillStalled', 'summary')],
    [
      alert('IndexEmpty', 'observation'),
      alert('BackfillStalled', 'observation'),
      alert('BackfillStalled', 'prompt'),
    ],
  );
});
