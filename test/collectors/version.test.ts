import fs from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { registryRoutes } from '../../exporter/demo/made-up-servers.js';
import { NEWEST_KNOWN, OLDEST_KNOWN } from '../../exporter/sources/claude-mem/releases.js';
import { DAY, HOUR, MINUTE } from '../../exporter/base/time.js';
import { installOf } from '../support/installs.js';
import { Machine } from '../support/machine.js';
import { eventually, startServer, stopServer } from '../support/scratch.js';

test.each([
  ['13.8.9', 0],
  ['13.9.0', 1],
  ['13.10.1', 1],
  ['13.10.2', 0],
  ['13.10.3-community-edge.0', 0],
  ['13.36.1', 0],
  ['15.1.9', 0],
  ['15.2.0', 1],
  ['15.8.2', 1],
  ['15.9.0', 0],
  ['15.16.0', 1],
])('running %s gives version_faulty %i', async (version, expected) => {
  const machine = await Machine.healthy();
  machine.health.version = version;
  expect((await machine.scrape()).value('version_faulty')).toBe(expected);
});

test('lag counts stable releases up to the latest, from the running version or else the installed one', async () => {
  const machine = await Machine.healthy();
  const releases = ['13.9.0', '13.10.0', '13.11.0-beta.1', '14.0.0', '13.25.3', '13.30.0'].map(
    (version, day) => [version, (day + 1) * DAY],
  );
  machine.registry.routes = registryRoutes(releases);
  machine.health.version = '13.9.0';
  const scrape = machine.exporter();

  const running = await scrape();
  expect([
    running.value('version_releases_behind'),
    running.value('version_behind_since_timestamp_seconds'),
  ]).toEqual([3, 2 * 86_400]);
  stopServer(machine.worker.server);
  const stopped = await scrape();
  expect([stopped.value('version_releases_behind'), stopped.by('source', 'version_info')]).toEqual([
    1,
    { installed: 1 },
  ]);
});

test('without plugin records, the highest cached copy that is not orphaned is the installed one', async () => {
  const machine = await Machine.healthy();
  fs.rmSync(join(machine.claudeDir, 'plugins/installed_plugins.json'));
  machine.write(join(machine.claudeDir, 'plugins/cache/thedotmack/claude-mem/14.0.0/.orphaned_at'), '1');
  expect((await machine.scrape()).by('version', 'version_info', { source: 'installed' })).toEqual({
    '13.25.3': 1,
  });
});

test('a mirror without dates gives the count alone', async () => {
  const machine = await Machine.healthy();
  machine.registry.routes = { '/claude-mem': { 'dist-tags': { latest: '14.0.0' }, versions: {} } };
  const scrape = await machine.scrape();
  expect([
    scrape.value('version_releases_behind'),
    scrape.value('version_behind_since_timestamp_seconds'),
  ]).toEqual([1, undefined]);
});

test('the registry is asked every few hours, and its last answer outlives a week offline but no more', async () => {
  const machine = await Machine.healthy();
  const scrape = machine.exporter();
  await scrape();
  machine.now += 5 * HOUR;
  await scrape();
  expect(machine.registry.requests).toHaveLength(1);

  machine.registry.handler = (request) => request.destroy();
  machine.now += 6 * DAY;
  await eventually(async () => {
    expect((await scrape()).value('version_releases_behind')).toBe(0);
    expect(machine.registry.requests).toHaveLength(2);
  });
  machine.now += DAY;
  expect((await scrape()).failed).toEqual(['registry']);

  machine.registry.handler = undefined;
  machine.now += 10 * MINUTE;
  expect((await scrape()).failed).toEqual([]);
});

test.each([
  ['a login page', 200, '<html>Sign in</html>'],
  ['other JSON', 200, '{"dist-tags":{"latest":"soon"},"versions":{}}'],
  ['an error', 500, '{}'],
])(
  'a registry that answers %s fails the collector, and its password is not shown',
  async (_answer, status, body) => {
    const machine = await Machine.healthy();
    machine.registry.handler = (_request, response) => response.writeHead(status).end(body);
    const scrape = await machine.scrape({
      'registry.url': machine.registry.url.replace('//', '//me:SECRET@'),
    });
    expect([scrape.failed, scrape.value('version_releases_behind')]).toEqual([['registry'], undefined]);
    expect(machine.registry.requests[0].headers.authorization).toBe(`Basic ${btoa('me:SECRET')}`);
    expect(JSON.stringify(machine.logged)).not.toContain('SECRET');
  },
);

test('a registry that hangs holds up no scrape', async () => {
  const machine = await Machine.healthy();
  machine.registry.handler = () => undefined;
  const scrape = await machine.exporter()({ network: 10 });
  expect([scrape.failed, machine.logged]).toEqual([['registry'], []]);
});

test('the registry is asked through the proxy, and the worker is not', async () => {
  const machine = await Machine.healthy();
  const tunnels = [];
  const proxy = createServer().on('connect', (request, client) => {
    tunnels.push(request.url);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client
      .on('error', () => undefined)
      .pipe(connect(machine.registry.port, '127.0.0.1'))
      .pipe(client);
  });
  machine.environment.HTTP_PROXY = (await startServer(undefined, proxy)).url;
  const scrape = await machine.scrape({ 'registry.url': 'http://registry.invalid' });
  expect([scrape.failed, tunnels]).toEqual([[], ['registry.invalid:80']]);
});

test('under another editor, an idle worker leaves the version unknown and fails no collector', async () => {
  const machine = await Machine.healthy();
  fs.rmSync(machine.claudeDir, { recursive: true });
  stopServer(machine.worker.server);
  const { VersionFaulty, VersionBehind, CollectorFailing } = await machine.check();
  expect([VersionFaulty, VersionBehind, CollectorFailing].map(({ status }) => status)).toEqual([
    'unknown',
    'unknown',
    'ok',
  ]);
});

test('13.36.1 is faulty only where no worker has run since it came', async () => {
  const machine = await installOf('13.36.1');
  stopServer(machine.worker.server);
  expect((await machine.scrape()).value('version_faulty')).toBe(0);
  machine.installPlugin('13.36.1', 'user', machine.now);
  expect((await machine.scrape()).by('version', 'version_fault_info')).toEqual({ '13.36.1': 1 });
});

test.each([
  [NEWEST_KNOWN, 0],
  ['99.0.0', 1],
])('%s gives version_newer_than_known %i', async (version, expected) => {
  expect((await (await installOf(version)).scrape()).value('version_newer_than_known')).toBe(expected);
});

test.each([
  [OLDEST_KNOWN, []],
  ['9.1.0', [expect.stringContaining(`older than ${OLDEST_KNOWN}`)]],
])('the report on %s has the notes %j', async (version, notes) => {
  expect((await (await installOf(version)).report()).notes).toEqual(notes);
});

test('an old worker counts against an upgrade only by the prompts that came after it', async () => {
  const machine = await Machine.healthy();
  machine.installPlugin('13.26.0', 'user', machine.now - 30 * MINUTE);
  const scrape = machine.exporter();
  const prompts = async () => (await scrape()).value('version_mismatch_prompts');
  expect(await prompts()).toBe(0);
  machine.addRows({ kind: 'prompt', project: 'shop', at: machine.now, count: 4 });
  expect(await prompts()).toBe(4);
  machine.health.version = '13.26.0';
  expect(await prompts()).toBe(0);
});
