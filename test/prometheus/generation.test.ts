import fs from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { coerce, satisfies } from 'semver';
import { expect, test } from 'vitest';
import { GENERATION, program } from '../support/programs.js';
import { runProcess } from '../support/scratch.js';
import { startAlertmanager, startPrometheus } from '../support/stack.js';

// Debian unstable moves on, so the new generation has a floor and no exact release.
const RELEASES = {
  old: { prometheus: '2.42', alertmanager: '0.25', victoriaMetrics: '1.79' },
  new: { prometheus: '^3.5', alertmanager: '>=0.33', victoriaMetrics: '>=1.145' },
};

async function printedVersion(name) {
  const { stdout, stderr } = await runProcess(program(name), ['--version']);
  return stdout + stderr;
}

async function alertmanagerVersion() {
  const { url } = await startAlertmanager({ route: { receiver: 'none' }, receivers: [{ name: 'none' }] });
  return (await (await fetch(`${url}/api/v2/status`)).json()).versionInfo.version;
}

async function prometheusVersion() {
  const prometheus = await startPrometheus({});
  return (await prometheus.api('status/buildinfo')).version;
}

/** Debian's builds of VictoriaMetrics print no version, so this reads the changelog that came with them. */
function packagedVersion(name) {
  const changelog = join(program(name), '../../share/doc/victoria-metrics/changelog.Debian.gz');
  return gunzipSync(fs.readFileSync(changelog)).toString();
}

test.runIf(GENERATION).each([
  ['Prometheus', 'prometheus', prometheusVersion],
  ['promtool', 'prometheus', () => printedVersion('promtool')],
  ['Alertmanager', 'alertmanager', alertmanagerVersion],
  ['amtool', 'alertmanager', () => printedVersion('amtool')],
  ['VictoriaMetrics', 'victoriaMetrics', () => packagedVersion('victoria-metrics')],
  ['vmalert', 'victoriaMetrics', () => packagedVersion('vmalert')],
])(`%s is of the ${GENERATION} generation`, async (_name, product, readVersion) => {
  const { version } = coerce(await readVersion());
  const range = RELEASES[GENERATION][product];
  expect(satisfies(version, range), `${version} is not ${range}`).toBe(true);
});
