import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { MINUTE } from '../../exporter/base/time.js';
import { installOf } from '../support/installs.js';
import { CURRENT, Machine } from '../support/machine.js';
import { eventually, scratchFolder, startProcess, stopServer } from '../support/scratch.js';

afterEach(() => vi.unstubAllEnvs());

/** Writes a script that starts the given commands, and lives until its parent closes its input. */
function script(machine, path, children = []) {
  const source = `process.stdin.on('end', () => process.exit()).resume();
    for (const words of ${JSON.stringify(children)}) require('node:child_process').spawn(process.execPath, words);`;
  machine.write(path, source);
  return path;
}

function startInstall(machine, dataDir) {
  const tools = scratchFolder();
  const chromaWords = ['--data-dir', join(dataDir, 'chroma'), '--api-key', 'SECRET'];
  const chroma = [
    script(machine, join(tools, 'uvx'), [[script(machine, join(tools, 'python'))]]),
    'chroma-mcp',
    ...chromaWords,
  ];
  const observer = [script(machine, join(tools, 'claude'))];
  const bundle = join(
    machine.claudeDir,
    'plugins/cache/thedotmack/claude-mem',
    CURRENT,
    tools,
    'worker-service.cjs',
  );
  startProcess(process.execPath, [script(machine, bundle, [chroma, observer, observer]), '--daemon']);
  return { chroma, observer };
}

test.each([process.platform, 'darwin'])(
  "only this install's processes are counted, as on %s",
  async (platform) => {
    const machine = await Machine.healthy('a home');
    machine.platform = platform;
    stopServer(machine.worker.server);
    const scrape = machine.exporter();
    expect((await scrape()).by('role', 'processes')).toEqual({ worker: 0, chroma: 0, observer: 0 });

    const { chroma, observer } = startInstall(machine, machine.dataDir);
    startInstall(machine, `${machine.dataDir}-work`);
    const usersOwnClaude = observer;
    const hook = [
      script(machine, join(machine.claudeDir, 'plugins/worker-service.cjs')),
      'hook',
      'claude-code',
    ];
    for (const words of [usersOwnClaude, hook]) startProcess(process.execPath, words);
    await eventually(async () =>
      expect((await scrape()).by('role', 'processes')).toEqual({ worker: 1, chroma: 2, observer: 2 }),
    );

    startProcess(process.execPath, chroma);
    await eventually(async () => expect((await scrape()).value('processes', { role: 'chroma' })).toBe(4));
    const found = await scrape();
    expect(found.value('process_resident_memory_bytes', { role: 'worker' })).toSatisfy(
      (bytes) => bytes > 10e6 && bytes < 200e6,
    );
    expect(found.text).not.toContain('SECRET');
  },
);

test('where the worker answers but is not listed, as from a container, processes are unknown', async () => {
  const machine = await Machine.healthy();
  machine.health.pid = 2 ** 30;
  const exporter = machine.exporter();
  await exporter();
  stopServer(machine.worker.server);
  const scrape = await exporter();
  expect([scrape.failed, scrape.value('processes')]).toEqual([['process'], undefined]);
  expect(scrape.errors.get('process').fix).toContain('--no-collector.process');
});

test('where ps fails, processes are unknown', async () => {
  const machine = await Machine.healthy();
  machine.platform = 'darwin';
  vi.stubEnv('PATH', scratchFolder());
  expect((await machine.scrape()).errors.get('process').message).toContain('ps failed (ENOENT)');
});

test('a worker that exits when idle hangs where its process outlives its heartbeat', async () => {
  const machine = await installOf('13.32.0', { IDLE_EXIT_SEC: '600' });
  machine.write(join(machine.dataDir, 'worker-heartbeat.json'), {}, machine.now - 2 * MINUTE);
  const verdict = async () => (await machine.check()).WorkerHung.verdict;
  expect(await verdict()).toBe('ok');
  startProcess(process.execPath, [
    script(machine, join(machine.claudeDir, 'plugins/worker-service.cjs')),
    '--daemon',
  ]);
  await eventually(async () => expect(await verdict()).toBe('too_early'));
  machine.now += 2 * MINUTE;
  expect([await verdict(), machine.worker.requests]).toEqual(['failing', []]);
});
