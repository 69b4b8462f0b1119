import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { locate } from '../../exporter/sources/locations.js';
import { beginScan } from '../../exporter/sources/scan.js';
import { workerAddresses } from '../../exporter/sources/claude-mem/worker-address.js';
import { Machine } from '../support/machine.js';

test('flags beat variables, which beat settings.json and the defaults', async () => {
  const machine = await Machine.empty();
  const { host } = machine.context;
  const under = (name) => join(machine.home, name);
  expect(locate({}, host)).toMatchObject({
    dataDir: machine.dataDir,
    stateDir: machine.dataDir,
    claudeDir: machine.claudeDir,
  });

  machine.writeSettings({ CLAUDE_MEM_DATA_DIR: '~/moved' });
  expect(locate({}, host)).toMatchObject({ dataDir: under('moved'), stateDir: machine.dataDir });

  machine.write(join(machine.claudeDir, 'settings.json'), { env: { CLAUDE_MEM_DATA_DIR: '~/for-hooks' } });
  expect(locate({}, host)).toMatchObject({ dataDir: under('for-hooks'), stateDir: under('for-hooks') });

  Object.assign(host.environment, {
    CLAUDE_MEM_DATA_DIR: '~/by-variable',
    CLAUDE_CONFIG_DIR: under('claude'),
  });
  expect(locate({}, host)).toMatchObject({
    dataDir: under('by-variable'),
    stateDir: under('by-variable'),
    claudeDir: under('claude'),
  });
  expect(locate({ dataDir: under('a'), claudeDir: under('b') }, host)).toMatchObject({
    dataDir: under('a'),
    stateDir: under('a'),
    claudeDir: under('b'),
  });
});

test('a data dir moved by settings is judged against the watermarks that stayed behind', async () => {
  const machine = await Machine.healthy();
  const moved = join(machine.home, 'moved');
  fs.mkdirSync(moved);
  fs.renameSync(machine.database, join(moved, 'claude-mem.db'));
  machine.writeSettings({ CLAUDE_MEM_DATA_DIR: moved });
  for (const flags of [{}, { 'data-dir': moved }]) {
    expect((await machine.scrape(flags)).value('unindexed_rows', { state: 'stranded' })).toBe(95);
  }
});

test("the worker's port comes from its pid file, then the settings, then the user id", async () => {
  const machine = await Machine.empty();
  const urls = () => workerAddresses(beginScan(machine.context)).map(({ url }) => url);
  const pidFile = join(machine.dataDir, 'worker.pid');
  expect(urls()).toEqual(['http://127.0.0.1:37741']);
  machine.writeSettings({ CLAUDE_MEM_WORKER_PORT: '40000', CLAUDE_MEM_WORKER_HOST: '0.0.0.0' });
  expect(urls()).toEqual(['http://127.0.0.1:40000']);
  machine.write(pidFile, { pid: 1, port: 40_001 });
  expect(urls()).toEqual(['http://127.0.0.1:40001', 'http://127.0.0.1:40000']);
  machine.write(pidFile, '{"pid": 1, "po');
  expect(urls()).toEqual(['http://127.0.0.1:40000']);
  machine.writeSettings({ CLAUDE_MEM_WORKER_PORT: 'high' });
  expect(urls).toThrow('CLAUDE_MEM_WORKER_PORT is not a port number');
});

test.each([
  ['13.25.3', 37_777],
  ['17.0.2', 37_795],
])('on Windows, the default port of %s is %i', async (version, port) => {
  const machine = await Machine.empty();
  machine.installPlugin(version, 'user', machine.now);
  const scan = beginScan({ ...machine.context, host: { ...machine.context.host, uid: undefined } });
  scan.locations.dataDir = 'C:\\Users\\Ada\\.claude-mem';
  expect(workerAddresses(scan)[0].url).toBe(`http://127.0.0.1:${port}`);
});
