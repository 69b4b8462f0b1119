import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { attempt } from '../../exporter/base/errors.js';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { DAY, HOUR, MINUTE } from '../../exporter/base/time.js';
import { setSessionHook } from '../../exporter/change/session-hook.js';
import { installHook } from '../../exporter/commands/hook-install.js';
import { hookCheck } from '../../exporter/commands/hook-check.js';
import { asWords, runCli } from '../support/cli.js';
import { Fixer } from '../support/fixer.js';
import { addClaudeSettings } from '../support/installs.js';
import { Machine } from '../support/machine.js';
import { eventually, runProcess, scratchFile, stopServer } from '../support/scratch.js';

const MAIN = join(PACKAGE_ROOT, 'dist/exporter/main.js');
const HOOK = join(PACKAGE_ROOT, 'dist/exporter/commands/hook.cjs');
const WORDS = ['/opt/my node/node', '/opt/dist/exporter/main.js', 'hook'];
const read = (file) => fs.readFileSync(file, 'utf8');

describe('hook install', () => {
  test('adds its two entries, is safe to repeat, and uninstall takes it out', async () => {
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
    const hooksOf = (action) => [
      {
        type: 'command',
        command: process.execPath,
        args: [HOOK, 'hook', action, '--no-collector.disk'],
        timeout: 10,
      },
    ];
    expect(JSON.parse(read(file)).hooks).toEqual({
      SessionStart: [{ matcher: 'startup|resume', hooks: hooksOf('start') }],
      Stop: [{ hooks: hooksOf('stop') }],
    });
    expect((await run('install', '--no-collector.disk')).stdout).toContain('already');
    expect([(await run('uninstall')).code, read(file)]).toEqual([0, before]);
  });

  test.each([
    ['2.1.138', 1],
    ['2.1.139', 0],
  ])('after a session on Claude Code %s it exits %i', async (version, code) => {
    const machine = await Machine.empty();
    machine.addTranscript('shop', machine.now, { version });
    expect((await runCli(['hook', 'install'], { HOME: machine.home })).code).toBe(code);
    expect(fs.existsSync(join(machine.claudeDir, 'settings.json'))).toBe(code === 0);
  });

  test("a refusal exits 1, a copy in npm's cache is refused, and uninstall makes no file", async () => {
    const machine = await Machine.empty();
    const install = (installation) => installHook(machine.config(), {}, machine.context.host, installation);
    expect(() => install({ node: WORDS[0], script: '/home/me/.npm/_npx/1f/exporter/main.js' })).toThrow(
      "npx's cache",
    );
    expect([install(), fs.existsSync(machine.claudeDir)]).toEqual([
      expect.stringContaining('no hook'),
      false,
    ]);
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
    vi.stubEnv('NO_COLOR', '1');
    vi.spyOn(Date, 'now').mockReturnValue(machine.now);
    vi.spyOn(performance, 'timeOrigin', 'get').mockReturnValue(Math.random());
    onTestFinished(() => void vi.restoreAllMocks().unstubAllEnvs());
    const { output } = await hookCheck(machine.config(flags), machine.context, {});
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

describe('the check in the background', () => {
  /** Gives the worker's failing alerts at each time that a hook could have read them. */
  async function verdictsOf(machine, duringPause) {
    const file = join(machine.home, 'record.json');
    const verdicts = [];
    const note = () => {
      const { alerts } = JSON.parse(read(file)).profiles[0].verdict;
      return verdicts.push(
        alerts.flatMap(({ alert, failure, line }) => (line && failure === 'worker' ? alert : [])),
      );
    };
    const write = vi.spyOn(process.stdout, 'write').mockImplementation(note);
    onTestFinished(() => write.mockRestore());
    await hookCheck(machine.config({ 'check.record-file': file }), machine.context, {}, true, duringPause);
    note();
    return verdicts;
  }

  test.each([
    [true, []],
    [false, ['ClaudeMemWorkerUnreachable']],
  ])('where a worker that was down is back (%s) in a moment, it finds %j', async (isBack, alerts) => {
    const machine = await Machine.healthy();
    const fixer = new Fixer(machine);
    fixer.stopWorker();
    const failures = { consecutiveFailures: 3, lastFailureAt: machine.now };
    machine.write(join(machine.dataDir, 'state/hook-failures.json'), failures);
    expect(await verdictsOf(machine, async () => isBack && fixer.startWorker())).toEqual([alerts, alerts]);
  });

  test('it stays until a worker that does not answer has shown itself hung', async () => {
    const machine = await Machine.healthy();
    machine.worker.handler = () => undefined;
    const verdicts = await verdictsOf(machine, async () => machine.stayAwake(3 * MINUTE));
    expect(verdicts).toEqual([[], ['ClaudeMemWorkerHung']]);
  });
});

describe('the hook as a program', () => {
  /** `inCheck` is code that each background check runs first, and `inHook` each hook. */
  async function hooked(inCheck = '', inHook = '') {
    const machine = await Machine.healthy();
    const [started, ended] = ['started', 'ended'].map((name) => scratchFile(name, ''));
    const preload = scratchFile(
      'preload.mjs',
      `import fs from 'node:fs';
      if (process.argv.includes('--background')) {
        fs.appendFileSync('${started}', '.');
        process.on('exit', () => fs.appendFileSync('${ended}', process.pid + ' '));
        ${inCheck}
      } else { ${inHook} }`,
    );
    /** Gives the message. */
    async function run(action, session = 'a', environment = {}) {
      const words = [
        '--import',
        preload,
        /start|stop/.test(action) ? HOOK : MAIN,
        'hook',
        action,
        ...asWords(machine.flags),
      ];
      const env = { HOME: machine.home, NO_COLOR: '1', CLAUDE_CODE_SESSION_ID: session, ...environment };
      const { code, stdout, stderr } = await runProcess(process.execPath, words, { env });
      expect([code, stderr]).toEqual([0, '']);
      return stdout && JSON.parse(stdout).systemMessage;
    }
    const isGone = (pid) => !attempt(read, `/proc/${pid}/cmdline`);
    const checksEnded = (count) =>
      eventually(() => expect((read(ended).match(/\d+/g) ?? []).filter(isGone)).toHaveLength(count));
    return { machine, run, checksEnded, checksStarted: () => read(started).length };
  }
  function gate() {
    const file = scratchFile('gate', '');
    const code = `while (fs.existsSync('${file}')) await new Promise((go) => setTimeout(go, 20));`;
    return { code, open: () => fs.rmSync(file), close: () => fs.writeFileSync(file, '') };
  }
  const SCOPE = /^claude-mem is failing: scope\.\n.*\nRun: claude-mem-exporter fix --/;

  test('sessions that start together share one check, wait for none, and are each told once', async () => {
    const { code, open } = gate();
    const { machine, run, checksEnded, checksStarted } = await hooked(code);
    addClaudeSettings(machine, { disableAllHooks: true });
    const sessions = ['a', 'b', 'c', 'd'];
    const all = (action) => Promise.all(sessions.map((session) => run(action, session)));
    const silent = sessions.map(() => '');
    expect([await all('start'), await all('stop')]).toEqual([silent, silent]);
    open();
    await checksEnded(1);
    for (const headless of [{ CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' }, { CLAUDE_CODE_SESSION_ATTENDED: '0' }])
      expect(await run('stop', 'e', headless)).toBe('');
    expect(await all('stop')).toEqual(sessions.map(() => expect.stringMatching(SCOPE)));
    expect([await all('stop'), checksStarted()]).toEqual([silent, 1]);
  });

  test('sessions that have all read the same old log begin one check, however late each acts', async () => {
    const readers = scratchFile('readers', '');
    const { run, checksEnded, checksStarted } = await hooked(
      '',
      `const [read, delay] = [fs.readFileSync, Number(process.env.DELAY)];
      const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
      fs.readFileSync = (path, ...rest) => {
        const text = read(path, ...rest);
        if (!delay || !/hook-\\d+\\.log$/.test(path)) return text;
        fs.readFileSync = read;
        fs.appendFileSync('${readers}', '.');
        while (read('${readers}').length < 4) sleep(5);
        sleep(delay);
        return text;
      };`,
    );
    await run('start');
    await checksEnded(1);
    await Promise.all(['1', '1', '100', '200'].map((DELAY) => run('start', 'b', { DELAY })));
    await checksEnded(2);
    expect([await run('stop', 'b'), checksStarted()]).toEqual(['', 2]);
  });

  test('a new fault shows in the next session, unless it is muted before the answer', async () => {
    const { machine, run, checksEnded } = await hooked();
    await run('start');
    await checksEnded(1);
    expect(await run('stop')).toBe('');
    addClaudeSettings(machine, { disableAllHooks: true });
    await run('start', 'b');
    await checksEnded(2);
    expect(await run('stop', 'b')).toMatch(SCOPE);
    await runCli(['mute', 'scope'], { HOME: machine.home });
    expect(await run('stop', 'c')).toBe('');
  });

  test("it judges the session's own profile", async () => {
    const { machine, run, checksEnded } = await hooked();
    const work = { CLAUDE_CONFIG_DIR: join(machine.home, '.claude-work') };
    fs.cpSync(machine.claudeDir, work.CLAUDE_CONFIG_DIR, { recursive: true });
    machine.write(join(work.CLAUDE_CONFIG_DIR, 'settings.json'), { enabledPlugins: {} });
    await Promise.all([run('start', 'a'), run('start', 'b', work)]);
    await checksEnded(2);
    expect([await run('stop', 'a'), await run('stop', 'b', work)]).toEqual([
      '',
      expect.stringMatching(SCOPE),
    ]);
  });

  test.each([
    ['a crash', "process.kill(process.pid, 'SIGKILL');", '', /The check crashed/],
    ['a wrong config file', '', 'colour: true', /unknown key colour/],
  ])('%s is told of once', async (_name, fault, config, words) => {
    const { machine, run } = await hooked(fault);
    machine.write(join(machine.home, '.config/claude-mem-exporter/config.yml'), config);
    await run('start');
    await eventually(async () => expect(await run('stop')).toMatch(words));
    expect(await run('stop')).toBe('');
  });

  test('a state folder that cannot be made is told of at the start', async () => {
    const { run } = await hooked();
    const environment = { XDG_STATE_HOME: scratchFile('state', '') };
    expect(await run('start', 'a', environment)).toMatch(/not being watched.*ENOTDIR/);
    expect(await run('stop', 'a', environment)).toBe('');
  });

  test.each([
    ['a named pipe', (log) => execFileSync('mkfifo', [log])],
    ['a link', (log, target) => fs.symlinkSync(target, log)],
  ])("%s in its log's place is told of, and not written to", async (_name, make) => {
    const { machine, run, checksEnded } = await hooked();
    await run('start');
    await checksEnded(1);
    const files = fs.readdirSync(machine.home, { recursive: true });
    const log = join(machine.home, String(files.find((name) => /hook-\d+\.log$/.test(name))));
    const target = scratchFile('notes', 'mine');
    fs.rmSync(log);
    make(log, target);
    expect([await run('start'), read(target)]).toEqual([expect.stringMatching(/not being watched/), 'mine']);
    expect([await run('stop'), read(target)]).toEqual(['', 'mine']);
  });

  test.each([
    ['a fault', '', SCOPE],
    ['a crash', 'process.exit(9);', /The check crashed/],
  ])(
    'the entry of release 0.3.0 tells of %s, in the next session where its check is slow',
    async (_name, fault, words) => {
      const { code, open, close } = gate();
      const { machine, run, checksEnded } = await hooked(code + fault);
      addClaudeSettings(machine, { disableAllHooks: true });
      const session = () => run('--last-verdict=/gone/check.json');
      expect(await session()).toBe('');
      open();
      await checksEnded(1);
      close();
      expect(await session()).toMatch(words);
      open();
      await checksEnded(2);
    },
  );
});
