import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { DAY, HOUR } from '../../exporter/base/time.js';
import { setSessionHook } from '../../exporter/change/session-hook.js';
import { installHook } from '../../exporter/commands/hook-install.js';
import { hookCheck } from '../../exporter/commands/hook-check.js';
import { asWords, runCli } from '../support/cli.js';
import { addClaudeSettings } from '../support/installs.js';
import { Machine } from '../support/machine.js';
import { eventually, runProcess, scratchFile, stopServer } from '../support/scratch.js';

const MAIN = join(PACKAGE_ROOT, 'dist/exporter/main.js');
const WORDS = ['/opt/my node/node', '/opt/dist/exporter/main.js', 'hook'];
const read = (file) => fs.readFileSync(file, 'utf8');

describe('hook install', () => {
  test('adds one entry, is safe to repeat, and uninstall takes it out', async () => {
    const machine = await Machine.healthy();
    const file = join(machine.claudeDir, 'settings.json');
    const before = read(file);
    const run = (...words) => runCli(['hook', ...words], { HOME: machine.home });
    expect(await run('install', '--notify.url=http://localhost/SECRET', '--no-collector.disk')).toMatchObject(
      {
        code: 0,
        stdout: expect.stringMatching(/^Added the hook to .*notify.url holds a secret/s),
      },
    );
    const args = [
      MAIN,
      'hook',
      expect.stringMatching(/^--last-verdict=.*check-\w+\.json$/),
      '--no-collector.disk',
    ];
    expect(JSON.parse(read(file)).hooks).toEqual({
      SessionStart: [
        {
          matcher: 'startup|resume',
          hooks: [{ type: 'command', command: process.execPath, args, timeout: 10 }],
        },
      ],
    });
    expect((await run('install', '--no-collector.disk')).stdout).toContain('already');
    expect([(await run('uninstall')).code, read(file)]).toEqual([0, before]);
  });

  test('the entry is silent on a fresh, well verdict before it reads any setting, and otherwise checks', async () => {
    const machine = await Machine.healthy();
    const run = (...words) => runCli(words, { HOME: machine.home });
    const flags = asWords(machine.flags);
    await run('hook', 'install', ...flags);
    const [, ...words] = JSON.parse(read(join(machine.claudeDir, 'settings.json'))).hooks.SessionStart[0]
      .hooks[0].args;
    await machine.check();
    machine.write(join(machine.home, '.config/claude-mem-exporter/config.yml'), 'mistyped: 1');
    expect(await run(...words)).toMatchObject({ code: 0, stdout: '' });
    fs.rmSync(words[1].split('=')[1]);
    expect(await run(...words)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('unknown key mistyped'),
    });
  });

  test("a refusal exits 1, a copy in npm's cache is refused, and uninstall makes no file", async () => {
    const machine = await Machine.empty();
    const install = (installation) => installHook(machine.config(), {}, machine.context.host, installation);
    expect(() => install({ node: WORDS[0], script: '/home/me/.npm/_npx/1f/exporter/main.js' })).toThrow(
      "npx's cache",
    );
    expect([install().exitCode, fs.existsSync(machine.claudeDir)]).toEqual([0, false]);
    machine.write(join(machine.claudeDir, 'settings.json'), '{');
    expect(await runCli(['hook', 'install'], { HOME: machine.home })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Correct it first'),
    });
  });

  test('check notes an entry whose program is gone', async () => {
    const machine = await Machine.healthy();
    const notesWith = async (...words) => {
      setSessionHook(join(machine.claudeDir, 'settings.json'), [...words, 'hook']);
      return (await machine.report()).notes;
    };
    expect(await notesWith(process.execPath, MAIN)).toEqual([]);
    expect(await notesWith('/gone/node', MAIN)).toEqual([expect.stringContaining('/gone/node is gone')]);
    expect(await notesWith(process.execPath, WORDS[1])).toEqual([expect.stringContaining('hook install')]);
  });
});

const addBacklog = (machine) =>
  machine.addRows({
    kind: 'summary',
    project: 'shop',
    at: Date.parse('2026-03-01T12:00'),
    count: 50,
    isIndexed: false,
  });

describe('what a session shows', () => {
  async function session(machine, flags) {
    machine.environment.NO_COLOR = '1';
    const { output } = await hookCheck(machine.config(flags), machine.context, {}, machine.timeout);
    return output && JSON.parse(output).systemMessage.split('\n');
  }
  const asSeverity = (severity) => ({
    'config.file': scratchFile(
      'config.yml',
      `alerts: { ClaudeMemBackfillStalled: { severity: ${severity} } }`,
    ),
  });

  test.each([
    ['critical', [true, true, true, true]],
    ['warning', [true, false, false, true]],
    ['info', [false, false, false, false]],
  ])('a fault that is %s, at once, again, after 6 days and after 7: %j', async (severity, expected) => {
    const machine = await Machine.healthy();
    addBacklog(machine);
    const shown = [];
    for (const wait of [0, 0, 6 * DAY, DAY]) {
      machine.now += wait;
      shown.push(Boolean(await session(machine, asSeverity(severity))));
    }
    expect(shown).toEqual(expected);
  });

  test('three lines: what, since when, and the command; nothing once mended; and again when it comes back', async () => {
    const machine = await Machine.healthy();
    const ids = addBacklog(machine);
    expect(await session(machine)).toEqual([
      'claude-mem is failing: backfill.',
      '50 of 75 summary rows wait to be indexed. Since 2026-03-01.',
      'Run: claude-mem-exporter fix',
    ]);
    machine.indexRows('summary', 'shop', ids, machine.now - 5 * HOUR);
    await machine.check();
    addBacklog(machine);
    machine.now += 3 * HOUR;
    expect(await session(machine)).toHaveLength(3);
  });

  test('many faults still take three lines, and the worst leads', async () => {
    expect(await session(await Machine.audited())).toEqual([
      expect.stringMatching(/^claude-mem is failing: (index|version), /),
      expect.stringMatching(/Since \d{4}-/),
      'Run: claude-mem-exporter fix',
    ]);
  });

  test("nothing when offline for days, or before claude-mem's first session", async () => {
    const [offline, unused] = [await Machine.healthy(), await Machine.empty()];
    stopServer(offline.registry.server);
    unused.write(join(unused.claudeDir, 'settings.json'), {});
    for (const machine of [offline, unused, offline, unused]) {
      expect(await session(machine)).toBeUndefined();
      machine.now += 3 * DAY;
    }
  });

  test('not being able to tell is said after days, and once', async () => {
    const machine = await Machine.healthy();
    machine.sql('ALTER TABLE observations RENAME TO memories');
    const shown = [];
    for (const wait of [0, DAY, 2 * DAY, 8 * DAY]) {
      machine.now += wait;
      shown.push((await session(machine))?.at(-1));
    }
    expect(shown).toEqual([undefined, undefined, 'Run: claude-mem-exporter check', undefined]);
  });
});

describe('the hook as a program', () => {
  const runHook = (machine, environment) =>
    runCli(['hook', ...asWords(machine.flags)], { HOME: machine.home, ...environment });
  const SILENT = { code: 0, stdout: '', stderr: '' };

  test('does not check while the last verdict is fresh and well, and checks again where it is not', async () => {
    const machine = await Machine.healthy();
    await machine.check();
    machine.worker.requests.length = 0;
    expect([await runHook(machine), machine.worker.requests]).toEqual([SILENT, []]);

    addClaudeSettings(machine, { disableAllHooks: true });
    await machine.check();
    const { stdout } = await eventually(async () => {
      const result = await runHook(machine);
      expect(result.stdout).not.toBe('');
      return result;
    });
    expect(JSON.parse(stdout)).toEqual({
      systemMessage: expect.stringMatching(/failing: scope.*\n.*\n.* fix --/),
    });
    for (const headless of [{ CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' }, { CLAUDE_CODE_SESSION_ATTENDED: '0' }])
      expect(await runHook(machine, headless)).toEqual(SILENT);

    addClaudeSettings(machine, { disableAllHooks: false });
    await eventually(async () => expect(await runHook(machine)).toEqual(SILENT));
  });

  test('exits 0 with a config file that is wrong, and says so', async () => {
    const machine = await Machine.healthy();
    machine.write(join(machine.home, '.config/claude-mem-exporter/config.yml'), 'colour: true');
    await eventually(async () =>
      expect(await runHook(machine)).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/^\{"systemMessage":.*unknown key colour/),
      }),
    );
  });

  /** Runs the hook with a check that does this. */
  function runWithFault(machine, fault) {
    const preload = scratchFile('fault.mjs', `if (process.argv.join().includes('hook,check')) ${fault}`);
    const words = ['--import', preload, MAIN, 'hook', ...asWords(machine.flags)];
    return runProcess(process.execPath, words, { env: { HOME: machine.home } });
  }

  test('exits 0 in silence where its check crashes', async () => {
    expect(await runWithFault(await Machine.healthy(), 'process.abort();')).toEqual(SILENT);
  });

  test('where its check hangs, another goes on behind it, and the next session is told what that found', async () => {
    const machine = await Machine.healthy();
    addClaudeSettings(machine, { disableAllHooks: true });
    const record = join(machine.home, 'record.json');
    machine.extraFlags['check.record-file'] = record;
    expect(await runWithFault(machine, 'for (;;);')).toEqual(SILENT);
    const first = await eventually(() => read(record));
    const { code, stdout } = await runWithFault(machine, 'for (;;);');
    expect([code, JSON.parse(stdout).systemMessage]).toEqual([
      0,
      expect.stringMatching(/^claude-mem was failing .*: scope\.\nRun: /),
    ]);
    await eventually(() => expect(read(record)).not.toBe(first));
  });
});
