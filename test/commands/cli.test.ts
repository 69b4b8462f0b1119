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
  [['chekc'], "unknown command 'chekc'. The commands are check, fix,"],
  [['check', 'now'], 'too many arguments'],
  [['check', '--html', '--json'], "argument '--json' is invalid. Name a place to write to"],
  [['check', '--html='], "argument '' is invalid. Name a place to write to"],
  [['generate', '--out='], 'Name a place to write to'],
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

const SIX_FAILURES = 'claude-mem is failing: index, version, scope, routing, backfill and disk.';

test('check --demo prints what the README shows, on one screen, and removes its folder', async () => {
  const temporary = scratchFolder();
  const { code, stdout } = await runCli(['check', '--demo'], { TMPDIR: temporary });
  // Sizes depend on the filesystem, and dates on the day.
  const steady = (report) =>
    report.replace(/\s+/g, ' ').replace(/[\d.]+ (k|M)?B|\d{4}-\d\d-\d\d|\d+ minutes/g, 'N');
  const [, shown] = /```text\n(claude-mem is failing.*?)```/s.exec(
    fs.readFileSync(join(PACKAGE_ROOT, 'README.md'), 'utf8'),
  );
  expect(steady(stdout)).toBe(steady(shown));
  const lines = stdout.trimEnd().split('\n');
  expect(lines.length).toBeLessThanOrEqual(32);
  expect(lines.filter(({ length }) => length > 80)).toEqual([]);
  expect([code, fs.readdirSync(temporary)]).toEqual([1, []]);
});

test('output that cannot be written is an error, and no exit 0', async () => {
  const { code, stderr } = await runProcess(
    'sh',
    ['-c', '"$0" dist/exporter/main.js status 1</dev/null', process.execPath],
    {
      cwd: PACKAGE_ROOT,
      env: { HOME: scratchFolder() },
    },
  );
  expect([code, stderr]).toEqual([2, expect.stringContaining('cannot write the output')]);
});

test('the demo serves all six failures, and removes its folder', async () => {
  const temporary = scratchFolder();
  const demo = await startCli(['demo', '--web.listen-address=127.0.0.1:0'], {
    TMPDIR: temporary,
    CLAUDE_MEM_CHROMA_ENABLED: 'false',
  });
  const [command] = await eventually(() => /^ .* check .*$/m.exec(demo.stdout).slice());
  expect(parseScrape(await (await fetch(`${demo.url}/metrics`)).text()).value('index_enabled')).toBe(1);
  expect(await (await fetch(demo.url)).text()).toContain('This install is made up');

  const { code, stdout } = await runProcess('sh', ['-c', command], { env: { HOME: scratchFolder() } });
  expect([code, stdout.split('\n')[0]]).toEqual([1, SIX_FAILURES]);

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
    expect(content).toContain('https://wiki.example/mem/ClaudeMemIndexEmpty.html');
    expect(content).not.toContain('NotEnabledGlobally.html');
  }
  expect(read('alerts/claude-mem.rules.yml')).toContain('>= 777');
  expect(read('runbooks/ClaudeMemIndexEmpty.html')).toContain('777 or more');
  expect(await runCli(['generate', '--out', scratchFile('a file', '')])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cannot write'),
  });
});

test("generate keeps the receivers in its own alertmanager.yml, and every byte of another's", async () => {
  const out = scratchFolder();
  const [usual, beside] = ['', 'claude-mem.'].map((name) =>
    join(out, `alertmanager/${name}alertmanager.yml`),
  );
  await runCli(['generate', '--out', out]);
  const edited = fs.readFileSync(usual, 'utf8').replace('- name: me', '- name: me\n  - name: pager');
  fs.writeFileSync(usual, edited);
  await runCli(['generate', '--out', out]);
  expect([fs.readFileSync(usual, 'utf8'), fs.existsSync(beside)]).toEqual([edited, false]);

  for (const foreign of ['receivers: [{ name: pager }]\n', `${edited}#${'x'.repeat(2e6)}`]) {
    fs.writeFileSync(usual, foreign);
    expect((await runCli(['generate', '--out', out])).stdout).toContain('was left alone');
    expect(fs.readFileSync(usual, 'utf8') === foreign).toBe(true);
    expect(fs.readFileSync(beside, 'utf8')).toContain('inhibit_rules');
  }
});
