import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT, VERSION } from '../../exporter/base/package.js';
import { asWords, runCli, startCli } from '../support/cli.js';
import { Machine } from '../support/machine.js';
import { parseScrape } from '../support/scrape.js';
import { eventually, runProcess, scratchFile, scratchFolder, startServer } from '../support/scratch.js';

test('with no flag for it, serve finds the install as its owners do, logs that, and stops on a signal', async () => {
  const machine = await Machine.healthy();
  machine.write(join(machine.dataDir, 'worker.pid'), { pid: process.pid, port: machine.worker.port });
  const exporter = await startCli(['--web.listen-address=127.0.0.1:0'], {
    HOME: machine.home,
    npm_config_registry: machine.registry.url,
  });
  await eventually(async () => {
    const scrape = parseScrape(await (await fetch(`${exporter.url}/metrics`)).text());
    expect([scrape.failed, scrape.value('worker_up'), scrape.value('stored_rows')]).toEqual([[], 1, 95]);
  });
  expect(exporter.stderr).toContain(`where=${machine.dataDir} found_by=default`);
  expect(exporter.stderr).toContain(`where=${machine.worker.url} found_by=worker.pid`);
  exporter.child.kill();
  expect((await exporter.closed)[0]).toBe(0);
});

test.each([
  [['--bogus'], "unknown option '--bogus'"],
  [['chekc'], "unknown command 'chekc'. The commands are serve, check"],
  [['check', 'now'], 'too many arguments'],
  [['generate'], "'--out <folder>' not specified"],
  [['check', '--log.level=loud'], '--log.level is "loud", but must be one of debug, info, warn, error'],
  [['--no-collector.dsik'], 'Did you mean --no-collector.disk?'],
])('%j exits 2', async (words, message) => {
  expect(await runCli(words)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('a port in use exits 2 with its own message', async () => {
  const [machine, { port }] = [await Machine.healthy(), await startServer()];
  const { code, stderr } = await runCli(
    asWords({ ...machine.flags, 'web.listen-address': `127.0.0.1:${port}` }),
    { HOME: machine.home },
  );
  expect([code, stderr]).toEqual([
    2,
    expect.stringContaining(`cannot listen on 127.0.0.1:${port}: the port is already in use`),
  ]);
});

test('--version, --help and --config.check print and exit', async () => {
  expect(await runCli(['--version'])).toMatchObject({ code: 0, stdout: `${VERSION}\n` });
  expect(await runCli(['--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('--no-collector.disk'),
  });
  const check = (flag, yaml) => runCli(['--config.check', flag, scratchFile('file.yml', yaml)]);
  expect(await check('--config.file', 'log: { level: warn }')).toMatchObject({
    code: 0,
    stdout: 'The configuration is valid.\n',
  });
  expect(await check('--web.config.file', 'rate_limit: 1')).toMatchObject({ code: 2 });
});

test('the demo shows all six failures as the README does, and removes its folder', async () => {
  const temporary = scratchFolder();
  const demo = await startCli(['demo', '--web.listen-address=127.0.0.1:0'], {
    TMPDIR: temporary,
    CLAUDE_MEM_CHROMA_ENABLED: 'false',
  });
  const [command] = await eventually(() => /^ .* check .*$/m.exec(demo.stdout).slice());
  expect(parseScrape(await (await fetch(`${demo.url}/metrics`)).text()).value('index_enabled')).toBe(1);

  const { code, stdout } = await runProcess('sh', ['-c', command], { env: { HOME: scratchFolder() } });
  expect([code, stdout.match(/^FAILING.*/gm)]).toEqual([
    1,
    ['scope', 'index', 'routing', 'version', 'backfill', 'disk'].map((failure) => `FAILING  ${failure}`),
  ]);
  // Sizes depend on the filesystem, and the wait on the load.
  const steady = (report) =>
    report
      .replace(/\/\S*demo-\w+/g, '~')
      .replace(/[\d.]+ (k|M)?B|\d seconds/g, 'N')
      .split('\n');
  const [, shown] = /```text\n(FAILING.*?)```/s.exec(
    fs.readFileSync(join(PACKAGE_ROOT, 'README.md'), 'utf8'),
  );
  expect(steady(shown)).toEqual(steady(stdout));

  demo.child.kill('SIGINT');
  await demo.closed;
  expect(fs.readdirSync(temporary)).toEqual([]);
});

test("generate writes the user's thresholds into rules, dashboards and runbooks, and leaves out what is switched off", async () => {
  const out = join(scratchFolder(), 'new');
  const config =
    'rules: { runbook_url: "https://wiki.example/mem/" }\nalerts:\n  ClaudeMemNotEnabledGlobally: false\n  ClaudeMemIndexEmpty: { rows: 777 }';
  expect(
    await runCli(['generate', '--out', out, '--config.file', scratchFile('config.yml', config)]),
  ).toMatchObject({ code: 0 });
  const read = (name) => fs.readFileSync(join(out, name), 'utf8');
  for (const content of ['alerts/claude-mem.rules.yml', 'dashboards/claude-mem-overview.json'].map(read)) {
    expect(content).toContain('>= 777');
    expect(content).toContain('https://wiki.example/mem/ClaudeMemIndexEmpty.html');
    expect(content).not.toMatch(/NotEnabledGlobally|plugin_enabled_globally/);
  }
  expect(read('runbooks/ClaudeMemIndexEmpty.html')).toContain('777 or more');
  expect(await runCli(['generate', '--out', scratchFile('a file', '')])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cannot write'),
  });
});
