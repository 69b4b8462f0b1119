// Each setting goes through the real command line, as a flag, as a variable and as a key, and must show in what the program does.
import fs from 'node:fs';
import { join } from 'node:path';
import { hashSync } from 'bcryptjs';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { SECOND } from '../../exporter/base/time.js';
import { keyFor, variableFor } from '../../exporter/commands/config/options.js';
import { hashedName } from '../../exporter/metrics/projects.js';
import { asWords, runCli, startCli } from '../support/cli.js';
import { Machine } from '../support/machine.js';
import { parseScrape } from '../support/scrape.js';
import { eventually, freePort, scratchFile, scratchFolder, startProcess } from '../support/scratch.js';

const released = JSON.parse(fs.readFileSync(join(PACKAGE_ROOT, 'test/fixtures/release-0.2.0/surface.json')));

const renamed = (settings, rename) =>
  Object.fromEntries(Object.entries(settings).map(([name, value]) => [rename(name), String(value)]));

const asFlag = ([name, value]) =>
  name.startsWith('collector.') ? `--${value ? '' : 'no-'}${name}` : `--${name}=${value}`;

/** Each gives the words and the environment that carry the settings. */
const SPELLINGS = {
  flags: (settings) => [Object.entries(settings).map(asFlag), {}],
  variables: (settings) => [[], renamed(settings, variableFor)],
  keys: (settings) => [
    ['--config.file', scratchFile('config.yml', stringify(renamed(settings, keyFor)))],
    {},
  ],
};

describe.each(Object.entries(SPELLINGS))('given as %s', (_spelling, spell) => {
  const tried = new Set();

  function spelt(command, settings, environment) {
    for (const name of Object.keys(settings)) tried.add(name);
    const [words, variables] = spell(settings);
    return [[...command, ...words], { ...environment, ...variables }];
  }

  test('each collector is switched', async () => {
    const machine = await Machine.healthy();
    async function collectorsWith(isOn) {
      const switches = released.collectors.map((name) => [`collector.${name}`, isOn(name)]);
      const command = ['serve', ...asWords(machine.flags)];
      const { url } = await startCli(...spelt(command, Object.fromEntries(switches), { HOME: machine.home }));
      const running = parseScrape(await (await fetch(`${url}/metrics`)).text()).by(
        'collector',
        'collector_success',
      );
      return released.collectors.filter((name) => name in running);
    }
    expect(await collectorsWith((name) => name === 'probe')).toEqual(['probe']);
    expect(machine.registry.requests).toEqual([]);
    expect(await collectorsWith(() => true)).toEqual(released.collectors);
  });

  test('serve listens, logs, finds the install and names projects as told', async () => {
    const machine = await Machine.healthy();
    for (const project of ['blog', 'wiki', 'tmp-1'])
      machine.addRows({ kind: 'observation', project, at: machine.now - (project === 'tmp-1' ? 0 : 1e8) });
    const [port, stateDir] = [await freePort(), scratchFolder()];
    const record = join(stateDir, 'record.json');
    fs.writeFileSync(join(stateDir, 'chroma-sync-state.json'), '{"shop": {"observations": 1000}}');
    machine.addRows({ kind: 'observation', project: 'shop', at: 1, isIndexed: false });
    const [words, environment] = spelt(['serve'], {
      'web.listen-address': `127.0.0.1:${port}`,
      'web.telemetry-path': '/figures',
      'web.config.file': scratchFile('web.yml', stringify({ basic_auth_users: { me: hashSync('pw', 4) } })),
      'data-dir': machine.dataDir,
      'state-dir': stateDir,
      'claude-dir': machine.claudeDir,
      'worker.url': machine.worker.url,
      'registry.url': machine.registry.url,
      container: true,
      'projects.limit': 2,
      'projects.names': 'hash',
      'projects.salt': 'pepper',
      'projects.ignore': 'tmp-*',
      'check.record-file': record,
      'log.level': 'debug',
      'log.format': 'json',
    });
    const started = startProcess(process.execPath, [join(PACKAGE_ROOT, 'dist/exporter/main.js'), ...words], {
      env: { HOME: scratchFolder(), ...environment },
    });
    const url = `http://127.0.0.1:${port}/figures`;
    const scrape = await eventually(async () => {
      const response = await fetch(url, { headers: { authorization: `Basic ${btoa('me:pw')}` } });
      const found = parseScrape(await response.text());
      expect(found.value('version_latest_info')).toBe(1);
      return found;
    });
    expect((await fetch(url)).status).toBe(401);
    expect(Object.keys(scrape.by('project', 'stored_rows')).sort()).toEqual([
      '(other)',
      hashedName('shop', 'pepper'),
    ]);
    expect({
      stranded: scrape.value('index_rows', { state: 'stranded' }),
      plugin: scrape.value('plugin_enabled_globally'),
      worker: scrape.value('worker_up'),
      unseenByContainer: scrape.value('uv_leftover_folders'),
      hasRecord: fs.existsSync(record),
    }).toEqual({ stranded: 1, plugin: 1, worker: 1, unseenByContainer: undefined, hasRecord: true });
    expect(started.stderr).toContain('"level":"debug"');
  });

  test('generate writes the rules as told', async () => {
    const out = scratchFolder();
    await runCli(
      ...spelt(['generate', `--out=${out}`], {
        'rules.runbook-url': 'https://wiki.example',
        'rules.interval': '47s',
        'rules.pending': '11m',
        'rules.hold': '9d',
      }),
    );
    const rules = fs.readFileSync(join(out, 'alerts/claude-mem.rules.yml'), 'utf8');
    for (const text of ['https://wiki.example/ClaudeMem', 'interval: 47s', 'for: 11m', '[9d]'])
      expect(rules).toContain(text);
  });

  test('check waits for the registry, and status trusts a verdict, for as long as told', async () => {
    const machine = await Machine.healthy();
    const environment = { HOME: machine.home };
    // Longer than the default allows.
    machine.registry.handler = (_request, response) =>
      setTimeout(() => response.end(JSON.stringify(machine.registry.routes['/claude-mem'])), 5 * SECOND);
    const check = ['check', ...asWords(machine.flags)];
    expect((await runCli(...spelt(check, { 'check.timeout': '1m' }, environment))).code).toBe(0);
    const { stdout } = await runCli(...spelt(['status'], { 'status.max-age': '1s' }, environment));
    expect(stdout).toContain('verdict is old');
  });

  test('no released setting is left out above', () => {
    expect([...tried]).toEqual(expect.arrayContaining(Object.keys(released.settings)));
  });
});

test('service prints only the flags that were given', async () => {
  const { stdout } = await runCli(['service', '--manager=systemd', '--no-collector.uv']);
  expect(stdout).toMatch(/"serve" "--no-collector.uv"\n/);
});
