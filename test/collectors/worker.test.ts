import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MINUTE } from '../../exporter/base/time.js';
import { installOf, valuesOf } from '../support/installs.js';
import { Machine } from '../support/machine.js';
import { eventually, startServer, stopServer } from '../support/scratch.js';

const asked = (machine, route) => machine.worker.requests.filter(({ url }) => url.startsWith(route)).length;

test('only passive routes are asked, without an Origin, and the counting one only once', async () => {
  const machine = await Machine.healthy();
  const scrape = machine.exporter();
  await scrape();
  await scrape();
  await machine.check();
  expect(new Set(machine.worker.requests.map(({ url }) => url))).toEqual(
    new Set(['/api/health', '/api/processing-status', '/api/stats']),
  );
  expect(machine.worker.requests.filter(({ headers }) => headers.origin)).toEqual([]);
  expect([asked(machine, '/api/health'), asked(machine, '/api/stats')]).toEqual([3, 2]);
});

test('concurrent scrapes share one read', async () => {
  const machine = await Machine.healthy();
  const scrape = machine.exporter();
  const scrapes = await Promise.all(Array.from({ length: 20 }, () => scrape()));
  expect(scrapes.map((one) => one.value('indexed_rows'))).toEqual(Array(20).fill(95));
  expect(asked(machine, '/api/health')).toBe(1);
});

test("the worker's answers become its gauges", async () => {
  const machine = await Machine.healthy();
  machine.health.dependencies.statuses = [{ dependency: 'uvx', message: 'SECRET' }];
  machine.worker.routes['/api/processing-status'].queueDepth = 12;
  machine.worker.routes['/api/stats'].database.path = '/elsewhere/claude-mem.db';
  const scrape = await machine.scrape();
  expect(
    ['up', 'ready', 'queue_depth', 'store_mismatch'].map((name) => scrape.value(`worker_${name}`)),
  ).toEqual([1, 1, 12, 1]);
  expect(scrape.by('dependency', 'worker_dependency_degraded')).toEqual({ claude_cli: 0, uvx: 1, chroma: 0 });
});

test.each([
  ['13.25.3', 1],
  ['12.5.0', 1000],
])('the start time of %s holds still until the worker restarts', async (version, perSecond) => {
  const machine = await Machine.healthy();
  Object.assign(machine.health, { version, uptime: 100 * perSecond });
  const scrape = machine.exporter();
  const startTime = async () => (await scrape()).value('worker_start_time_seconds');
  const first = (machine.now - 100_000) / 1000;
  expect(await startTime()).toBe(first);
  machine.now += 60_700;
  machine.health.uptime += 60 * perSecond;
  expect(await startTime()).toBe(first);
  machine.health.uptime = 0;
  expect(await startTime()).toBe(machine.now / 1000);
});

test('a worker that is not initialised has no queue or store to report', async () => {
  const machine = await Machine.healthy();
  machine.health.initialized = false;
  const scrape = await machine.scrape();
  expect(
    ['up', 'ready', 'queue_depth', 'store_mismatch'].map((name) => scrape.value(`worker_${name}`)),
  ).toEqual([1, 0, undefined, undefined]);
});

test.each([
  ['is stopped', ({ server }) => stopServer(server)],
  ['hangs', (worker) => (worker.handler = () => undefined)],
  ['stalls in mid-answer', (worker) => (worker.handler = (_request, response) => response.write('{'))],
])('a worker that %s is down, and fails no collector', async (_case, change) => {
  const machine = await Machine.healthy();
  change(machine.worker);
  const scrape = await machine.scrape();
  expect([scrape.failed, scrape.value('worker_up'), scrape.value('worker_queue_depth')]).toEqual([
    [],
    0,
    undefined,
  ]);
});

test.each([
  ['a web page', () => startServer((_request, response) => response.end('<html>'))],
  ['a health route', () => startServer((_request, response) => response.end('{"status":"ok"}'))],
  [
    'no HTTP',
    () =>
      startServer(
        undefined,
        createServer((socket) => socket.on('error', () => undefined).end('SSH-2.0\r\n')),
      ),
  ],
])('another program on the port, with %s, fails the collector', async (_case, start) => {
  const machine = await Machine.healthy();
  const scrape = await machine.scrape({ 'worker.url': (await start()).url });
  expect([scrape.failed, scrape.value('worker_up')]).toEqual([['worker'], undefined]);
  expect(scrape.errors.get('worker').message).toContain('is not a claude-mem worker');
});

test('a stale pid file does not hide a worker on the configured port', async () => {
  const machine = await Machine.healthy();
  machine.write(join(machine.dataDir, 'worker.pid'), {
    pid: 1,
    port: machine.registry.port,
    startedAt: '2026-01-01T00:00:00Z',
  });
  machine.writeSettings({ CLAUDE_MEM_WORKER_PORT: String(machine.worker.port) });
  const scrape = await machine.scrape({ 'worker.url': undefined });
  expect([scrape.value('worker_up'), scrape.value('worker_last_launch_timestamp_seconds')]).toEqual([
    1, 1_767_225_600,
  ]);
});

describe('the probe', () => {
  const ROUTE = '/api/chroma/status?deep=1';

  test('searches at most every 10 minutes', async () => {
    const machine = await Machine.healthy();
    machine.worker.routes[ROUTE] = { status: 'healthy', probe: { ok: true } };
    const scrape = machine.exporter({ 'collector.probe': true });
    expect((await scrape()).value('search_probe_success')).toBe(1);
    machine.worker.routes[ROUTE] = { status: 'unhealthy', probe: { ok: false } };
    machine.now += 9 * MINUTE;
    expect((await scrape()).value('search_probe_success')).toBe(1);
    machine.now += MINUTE;
    await eventually(async () => expect((await scrape()).value('search_probe_success')).toBe(0));
    expect(asked(machine, ROUTE)).toBe(2);
  });

  test('leaves alone an install that has Chroma off', async () => {
    const machine = await Machine.healthy();
    machine.writeSettings({ CLAUDE_MEM_CHROMA_ENABLED: 'false' });
    const scrape = await machine.scrape({ 'collector.probe': true });
    expect([scrape.failed, scrape.value('search_probe_success'), asked(machine, ROUTE)]).toEqual([
      [],
      undefined,
      0,
    ]);
  });
});

test('an address that cannot be asked is an error, not a stopped worker', async () => {
  const machine = await Machine.healthy();
  expect(
    (await machine.scrape({ 'worker.url': machine.worker.url.replace('http', 'https') })).failed,
  ).toEqual(['worker']);
});

test('a worker that refuses the host name says how to reach it', async () => {
  const machine = await Machine.healthy();
  machine.worker.handler = (_request, response) => response.writeHead(403).end('{}');
  expect((await machine.scrape()).errors.get('worker').fix).toContain('an IP address or localhost');
});

describe('a worker that needs a token', () => {
  async function guarded(pid) {
    const machine = await installOf('16.0.1', { LOCAL_API_TOKEN: 'SECRET' });
    machine.write(join(machine.dataDir, 'worker.pid'), { pid, port: machine.worker.port });
    machine.worker.routes['/api/chroma/status?deep=1'] = { status: 'healthy', probe: { ok: true } };
    machine.worker.handler = ({ url, headers }, response) => {
      const isAdmitted = url === '/api/health' || headers['x-claude-mem-token'] === 'SECRET';
      response
        .writeHead(isAdmitted ? 200 : 401)
        .end(JSON.stringify(isAdmitted ? machine.worker.routes[url] : {}));
    };
    return machine;
  }
  const FIGURES = ['worker_up', 'worker_queue_depth', 'worker_store_mismatch', 'search_probe_success'];

  test('gets it on its guarded routes, and nothing else shows it', async () => {
    const machine = await guarded(process.pid);
    const scrape = await machine.scrape({ 'collector.probe': true });
    expect(valuesOf(scrape, ...FIGURES)).toEqual([1, 0, 0, 1]);
    const health = machine.worker.requests.filter(({ url }) => url === '/api/health');
    const seen = [scrape.text, await machine.check(), machine.logged, machine.registry.requests, health];
    expect(JSON.stringify(seen)).not.toContain('SECRET');
  });

  test.each([process.pid + 1, undefined])(
    'with another pid on file or none, gets no token and no request that it would refuse',
    async (pid) => {
      const machine = await guarded(pid);
      const scrape = await machine.scrape({ 'collector.probe': true });
      expect(valuesOf(scrape, ...FIGURES)).toEqual([1, undefined, undefined, undefined]);
      expect(machine.worker.requests.map(({ url }) => url)).toEqual(['/api/health']);
      expect(JSON.stringify(machine.worker.requests)).not.toContain('SECRET');
    },
  );
});

describe('a worker that exits when idle', () => {
  test('is never asked, and its heartbeat says whether it lives', async () => {
    const machine = await installOf('13.32.0', { IDLE_EXIT_SEC: '600' });
    machine.write(join(machine.dataDir, 'worker-heartbeat.json'), {}, machine.now - 5000);
    const scrape = machine.exporter({ 'collector.probe': true });
    expect(valuesOf(await scrape(), 'worker_up', 'worker_polled')).toEqual([1, 0]);
    machine.now += 2 * MINUTE;
    expect(valuesOf(await scrape(), 'worker_up', 'worker_polled')).toEqual([0, 0]);
    await machine.check();
    expect(machine.worker.requests).toEqual([]);
  });

  test.each([
    ['13.31.0', '600'],
    ['13.32.0', '0'],
  ])('is not one of %s with the setting at %s', async (version, seconds) => {
    const machine = await installOf(version, { IDLE_EXIT_SEC: seconds });
    expect(valuesOf(await machine.scrape(), 'worker_up', 'worker_polled')).toEqual([1, 1]);
  });
});
