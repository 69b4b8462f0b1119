import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { HOUR } from '../../exporter/base/time.js';
import { asWords, listening } from '../support/cli.js';
import { addClaudeSettings } from '../support/installs.js';
import { CURRENT, Machine } from '../support/machine.js';
import { STORES, recorded } from '../support/recorded-stores.js';
import { parseScrape } from '../support/scrape.js';
import { eventually } from '../support/scratch.js';
import { MAIN, NODE, runNode, startNode, startWine, windowsPath } from './wine.js';

beforeAll(startWine);

/** The worker names its database as Windows would, and in another case than the exporter. */
function onWindows(machine) {
  machine.worker.routes['/api/stats'].database.path = windowsPath(machine.database).toUpperCase();
  machine.extraFlags['check.timeout'] = '1m';
  return machine;
}

const run = (machine, words, variables) =>
  runNode(machine, [MAIN, ...words, ...asWords(machine.flags)], variables);

test.each(STORES)('check on %s gives the verdicts and figures that it gives on Linux', async (name) => {
  const { machine } = await recorded(name);
  // Windows has no process table for us, and Wine another idea of the disk.
  const verdicts = (checks) =>
    checks
      .filter(({ alert, failure }) => alert !== 'ClaudeMemProcessLeak' && failure !== 'disk')
      .map(({ alert, verdict, since, findings }) => [
        alert,
        verdict,
        since,
        findings.map(({ figures }) => figures),
      ]);
  const onLinux = Object.values(
    await machine.check({ 'check.record-file': join(machine.home, 'linux.json') }),
  );
  const { stdout, stderr } = await run(onWindows(machine), ['check', '--json']);
  expect(stderr).toBe('');
  expect(verdicts(JSON.parse(stdout).checks)).toEqual(verdicts(onLinux));
});

test("no rename of claude-mem's is lost to scrapes, and the figures follow once the files are still", async () => {
  const machine = onWindows(await Machine.healthy());
  machine.write(join(machine.dataDir, 'observer-health.json'), { consecutiveFailures: 0 });
  const files = ['chroma-sync-state.json', 'observer-health.json'].map((name) => join(machine.dataDir, name));
  const { url } = await listening(startNode(machine, [MAIN, ...asWords(machine.flags)]));
  const scrape = async () => parseScrape(await (await fetch(`${url}/metrics`)).text());
  await eventually(async () => expect((await scrape()).failed).toEqual([]));

  async function renamesDuring(seconds, read) {
    const renamer = startNode(machine, [
      windowsPath(join(import.meta.dirname, 'renamer.js')),
      seconds,
      ...files.map(windowsPath),
    ]);
    await eventually(() => expect(renamer.stderr).toContain('started'));
    await Promise.all([read(() => renamer.child.exitCode === null), renamer.closed]);
    return JSON.parse(renamer.stdout);
  }
  const { renamed, lost } = await renamesDuring(12, (isRenaming) =>
    Promise.all([
      run(machine, ['check']),
      (async () => {
        while (isRenaming()) expect((await scrape()).failed).toEqual([]);
      })(),
    ]),
  );
  console.log(`${lost} of ${renamed + lost} renames were lost`);
  expect([renamed > 100, lost]).toEqual([true, 0]);

  const control =
    'for (const end = Date.now() + 3000; Date.now() < end; ) try { fs.statSync(process.argv[1]) } catch {}';
  expect(
    (await renamesDuring(4, () => runNode(machine, ['-e', control, windowsPath(files[0])]))).lost,
  ).toBeGreaterThan(0);

  machine.write(files[1], { consecutiveFailures: 7 });
  fs.renameSync(files[1], `${files[1]}.tmp`);
  fs.renameSync(`${files[1]}.tmp`, files[1]);
  await eventually(
    async () => expect((await scrape()).value('observer_consecutive_failures')).toBe(7),
    20_000,
  );
});

test('a folder is the same in any case: for the record, and for the folders that claude-mem skips', async () => {
  const machine = onWindows(await Machine.healthy());
  const cwd = windowsPath(join(machine.claudeDir, 'plugins/marketplaces/thedotmack')).toLowerCase();
  machine.addTranscript('own', machine.now - HOUR, { cwd });
  const { stdout } = await run(machine, [
    'check',
    '--verbose',
    `--data-dir=${windowsPath(machine.dataDir).toUpperCase()}`,
  ]);
  expect(stdout).toMatch(/\b1 of 1 session/);
  expect((await run(machine, ['status'])).stdout).toMatch(/^claude-mem: ok/);
});

test('fix backs up, edits a setting, and runs a claude that is a .cmd file', async () => {
  const machine = onWindows(await Machine.healthy('Ada Byron'));
  const [bin, settings] = [join(machine.home, 'my programs'), join(machine.claudeDir, 'settings.json')];
  const [calls, healthy] = [join(bin, 'calls.txt'), fs.readFileSync(settings, 'utf8')];
  machine.write(join(bin, 'claude.cmd'), `@"${NODE}" "%~dp0claude.cjs" %*\r\n`);
  machine.write(
    join(bin, 'claude.cjs'),
    `const fs = require('fs');
    fs.appendFileSync(${JSON.stringify(windowsPath(calls))}, process.argv.slice(2).join(' ') + '\\n');
    fs.writeFileSync(${JSON.stringify(windowsPath(settings))}, ${JSON.stringify(healthy)});`,
  );
  async function fix(step) {
    const { code, stdout, stderr } = await run(machine, ['fix', step], { PATH: windowsPath(bin) });
    expect(code, stdout + stderr).toBe(0);
  }

  await fix('backup');
  expect(fs.readdirSync(join(machine.dataDir, 'backups/exporter'))).toEqual([expect.stringMatching(/\.db$/)]);
  addClaudeSettings(machine, { disableAllHooks: true });
  await fix('enable-hooks');
  expect(JSON.parse(fs.readFileSync(settings, 'utf8')).disableAllHooks).toBe(false);
  machine.installPlugin(CURRENT, 'project', machine.now - HOUR);
  machine.write(settings, {});
  await fix('enable-everywhere');
  expect(fs.readFileSync(calls, 'utf8')).toContain('plugin install claude-mem@thedotmack --scope user\n');
});

test('the hook is installed, tells of a fault and is removed, and commands are quoted for PowerShell', async () => {
  const machine = onWindows(await Machine.healthy("Ada's home"));
  addClaudeSettings(machine, { disableAllHooks: true });
  const file = join(machine.claudeDir, 'settings.json');
  const before = fs.readFileSync(file, 'utf8');
  expect((await run(machine, ['hook', 'install', `--data-dir=${windowsPath(machine.dataDir)}`])).code).toBe(
    0,
  );
  const { hooks } = JSON.parse(fs.readFileSync(file, 'utf8'));
  const [{ command, args }] = hooks.SessionStart[0].hooks;
  expect([command, ...args.slice(0, 2)]).toEqual([
    NODE,
    MAIN.replace('main.js', 'commands\\hook.cjs'),
    'hook',
  ]);

  const { plan } = JSON.parse(
    (
      await run(machine, [
        'check',
        '--json',
        `--data-dir=${windowsPath(machine.dataDir)}`,
        `--claude-dir=${windowsPath(machine.claudeDir)}`,
      ])
    ).stdout,
  );
  expect(plan[0].commands[0]).toContain("Ada''s home");
  await runNode(machine, args);
  await eventually(async () => {
    const { code, stdout } = await runNode(machine, hooks.Stop[0].hooks[0].args, {
      CLAUDE_CODE_SESSION_ID: 'session',
    });
    expect([code, JSON.parse(stdout)]).toEqual([
      0,
      { systemMessage: expect.stringMatching(/failing.*: scope\./) },
    ]);
  });
  await run(machine, ['hook', 'uninstall']);
  expect(fs.readFileSync(file, 'utf8')).toBe(before);
});
