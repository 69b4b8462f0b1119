// Runs the code blocks of docs/home-lab.md.
import fs from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { Agent, fetch } from 'undici';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { variableFor } from '../../exporter/commands/config/options.js';
import { listening } from '../support/cli.js';
import { composeProgram, mountAt } from '../support/compose.js';
import { cleanCopy } from '../support/installed.js';
import { Machine } from '../support/machine.js';
import { UNPACKED, program } from '../support/programs.js';
import {
  eventually,
  freePort,
  runProcess,
  scratchFolder,
  startProcess,
  startServer,
} from '../support/scratch.js';
import { startAlertmanager, startPrometheus } from '../support/stack.js';

const PAGE = fs.readFileSync(join(PACKAGE_ROOT, 'docs/home-lab.md'), 'utf8');

const blocksAfter = (start, page = PAGE) =>
  [...page.slice(page.indexOf(start)).matchAll(/```\w+\n(.*?)```/gs)].map(([, code]) => code);

/** A PATH with the exporter, and a `docker` that prints the project which it would have started. */
function pathWithCommands() {
  const folder = scratchFolder();
  const scripts = {
    'claude-mem-exporter': `exec '${process.execPath}' '${PACKAGE_ROOT}/dist/exporter/main.js' "$@"`,
    // sudo would change HOME like this.
    docker: `HOME=/root '${composeProgram()}' config --format json > project.json`,
  };
  for (const [name, script] of Object.entries(scripts))
    fs.writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return [folder, process.env.PATH].join(delimiter);
}

async function run(script, options) {
  const { code, stderr } = await runProcess('sh', ['-ec', script], options);
  expect(code, stderr).toBe(0);
}

describe('with no monitoring yet', () => {
  async function follow(...scripts) {
    const [home, clone] = [scratchFolder(), cleanCopy()];
    fs.mkdirSync(join(home, '.config/claude-mem-exporter'), { recursive: true });
    const configFile = join(home, '.config/claude-mem-exporter/config.yml');
    fs.writeFileSync(configFile, 'rules: { interval: 47s }');
    const options = { cwd: clone, env: { PATH: pathWithCommands(), HOME: home } };
    await run(['umask 077', 'chmod -R go= .', ...scripts].join('\n'), options);
    const { services } = JSON.parse(fs.readFileSync(join(clone, 'project.json')));
    const rulesFile = join(
      mountAt(services.prometheus, '/etc/claude-mem/alerts').source,
      'claude-mem.rules.yml',
    );
    return {
      home,
      configFile,
      services,
      interval: parse(fs.readFileSync(rulesFile, 'utf8')).groups[0].interval,
    };
  }
  const [[linux], [desktop], [thresholds]] = ['**Linux.**', '**macOS', '### Your own thresholds'].map(
    (start) => blocksAfter(start),
  );

  test('on Linux, under sudo and umask 077, each container can read what it mounts', async () => {
    const { home, services } = await follow(linux);
    const { exporter, ...others } = services;
    expect(exporter.user).toBe(`${process.getuid()}:${process.getgid()}`);
    expect(exporter.environment.HOME).toBe(home);
    for (const path of [join(home, '.claude-mem'), join(home, '.claude')])
      expect(mountAt(exporter, path).source).toBe(path);
    const folders = Object.values(others).flatMap(({ volumes }) =>
      volumes.filter(({ type }) => type === 'bind').map(({ source }) => source),
    );
    expect(await runProcess('find', [...folders, '!', '-perm', '-o=r'])).toMatchObject({
      code: 0,
      stdout: '',
    });
  });

  test('on Linux, one config file reaches both the exporter and the rules', async () => {
    const { configFile, services, interval } = await follow(linux, thresholds);
    const { exporter } = services;
    expect(mountAt(exporter, exporter.environment.CLAUDE_MEM_EXPORTER_CONFIG_FILE).source).toBe(configFile);
    expect(interval).toBe('47s');
  });

  test("on a desktop, new thresholds restart the desktop's stack", async () => {
    const { services, interval } = await follow(desktop, thresholds);
    expect([Object.keys(services), interval]).toEqual([['alertmanager', 'grafana', 'prometheus'], '47s']);
  });

  test('managed settings are mounted on request, and their folder is never created', async () => {
    const [, setting] = /`(COMPOSE_FILE=\S+managed\S+)`/.exec(PAGE);
    const { services } = await follow(`echo ${setting} >> .env`, linux);
    expect(mountAt(services.exporter, '/etc/claude-code')).toMatchObject({
      source: '/etc/claude-code',
      read_only: true,
      bind: { create_host_path: false },
    });
  });
});

/** Starts the exporter as step 1 says, and returns the folder that the step fills. */
async function letTheServerIn(page, machine, port) {
  program('htpasswd', 'sudo apt-get install apache2-utils');
  const settings = {
    'worker.url': machine.worker.url,
    'registry.url': machine.registry.url,
    'rules.interval': '1s',
    'rules.pending': '1s',
  };
  const env = { PATH: pathWithCommands(), HOME: machine.home };
  for (const [name, value] of Object.entries(settings)) env[variableFor(name)] = value;
  machine.write(
    join(machine.home, '.config/claude-mem-exporter/config.yml'),
    'alerts: { ClaudeMemExporterNeverAnswered: { for: 8s } }\n',
  );
  const script = blocksAfter('### 1.', page)
    .slice(0, 2)
    .join('')
    .replaceAll('laptop.lan', 'localhost')
    .replace("':19777'", `'127.0.0.1:${port}'`);
  const lines = script.trim().split('\n');
  // The last line goes on running, and must be the process that the test ends.
  await listening(startProcess('sh', ['-ec', lines.with(-1, `exec ${lines.at(-1)}`).join('\n')], { env }));
  return join(machine.home, '.config/claude-mem-exporter');
}

/** Fills a server's folder as step 2 and the second machine's steps say, and returns it. */
function configurePrometheus(page, folders, alertmanager) {
  const server = scratchFolder();
  for (const [name, folder] of Object.entries(folders))
    for (const file of ['cert.pem', 'claude-mem.password'])
      fs.cpSync(join(folder, file), join(server, name, file));
  for (const [, file] of /^Beside your `prometheus.yml`.*/m.exec(page)[0].matchAll(/`(generated.*?)`/g))
    fs.cpSync(join(folders.laptop, file), join(server, basename(file)), { recursive: true });
  const config = parse(blocksAfter('### 2.', page)[0]);
  const [second] = parse(blocksAfter('### A second machine', page)[0]);
  const [{ targets }] = second.static_configs;
  const mistaken = {
    ...second,
    job_name: 'claude-mem-mistaken',
    basic_auth: config.scrape_configs[0].basic_auth,
    static_configs: [{ targets, labels: { instance: 'mistaken' } }],
  };
  config.scrape_configs.push(second, mistaken);
  for (const job of config.scrape_configs) job.scrape_interval = '5s';
  config.alerting = { alertmanagers: [{ static_configs: [{ targets: [alertmanager.address] }] }] };
  fs.writeFileSync(join(server, 'prometheus.yml'), stringify(config));
  return server;
}

/** Debian's Prometheus reads its pages from where the package would have installed them. */
const pageFlags = () =>
  program('prometheus').startsWith(UNPACKED)
    ? [`--web.local-assets=${UNPACKED}/usr/share/prometheus/web`]
    : [];

test('with your own Prometheus, two machines and one with a wrong password raise alerts whose links open', async () => {
  const [port, secondPort, serverPort] = [await freePort(), await freePort(), await freePort()];
  const page = PAGE.replace('laptop.lan:19777', `localhost:${port}`)
    .replace('desk.lan:19777', `localhost:${secondPort}`)
    .replaceAll('server.lan:9090', `127.0.0.1:${serverPort}`);
  const folders = {
    laptop: await letTheServerIn(page, await Machine.audited(), port),
    desk: await letTheServerIn(page, await Machine.audited(), secondPort),
  };

  const alertNames = new Set();
  const links = new Set();
  const webhook = await startServer(async (request, response) => {
    const { externalURL, alerts } = await json(request);
    for (const { labels, annotations, generatorURL } of alerts) {
      alertNames.add(`${labels.alertname} on ${labels.instance}`);
      const others = Object.values(annotations).filter((text) => /^https?:\S+$/.test(text));
      for (const link of [externalURL, generatorURL, annotations.runbook_url, ...others]) links.add(link);
    }
    response.end();
  });
  const externalUrl = (address) => `--web.external-url=http://${address}`;
  const alertmanager = await startAlertmanager(
    {
      route: { receiver: 'me', group_wait: '1s', group_interval: '1s' },
      receivers: [{ name: 'me', webhook_configs: [{ url: webhook.url }] }],
    },
    { words: (address) => [externalUrl(address)] },
  );
  const server = configurePrometheus(page, folders, alertmanager);
  const [, assets] = /`(--web.user-assets=.*?)`/.exec(page);
  const prometheus = await startPrometheus(join(server, 'prometheus.yml'), {
    port: serverPort,
    words: (address) => [externalUrl(address), assets.replace('/etc/prometheus', server), ...pageFlags()],
  });
  const expected = ['IndexEmpty on laptop', 'IndexEmpty on desk', 'ExporterNeverAnswered on mistaken'];
  await eventually(() =>
    expect([...alertNames]).toEqual(expect.arrayContaining(expected.map((name) => `ClaudeMem${name}`))),
  );

  const received = [...links];
  expect(new Set(received.map((link) => new URL(link).origin))).toEqual(
    new Set([prometheus.url, alertmanager.url]),
  );
  for (const link of received) expect((await fetch(link)).status, link).toBe(200);
  const dispatcher = new Agent({ connect: { ca: fs.readFileSync(join(server, 'laptop/cert.pem')) } });
  expect((await fetch(`https://localhost:${port}/metrics`, { dispatcher })).status).toBe(401);
});
