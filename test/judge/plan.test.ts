// The printed commands run here as printed, in a home whose name needs quoting. test/live runs those that need claude-mem itself.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { registryRoutes } from '../../exporter/demo/made-up-servers.js';
import { DAY, HOUR } from '../../exporter/base/time.js';
import { REPAIRS } from '../../exporter/checks/repairs/order.js';
import { FAULTS, damageLog } from '../support/faults.js';
import { installOf } from '../support/installs.js';
import { CURRENT, Machine } from '../support/machine.js';
import { program } from '../support/programs.js';
import { runProcess, scratchFile } from '../support/scratch.js';

const fault = (name) => (machine) => FAULTS[name].make(machine, FAULTS[name].fails);
const titles = async (machine) => (await machine.report()).plan.map(({ title }) => title);

function filesOf({ home }) {
  const paths = fs.readdirSync(home, { recursive: true }).map((name) => join(home, name));
  const files = paths.filter(
    (path) => fs.lstatSync(path).isFile() && !/claude-mem-exporter|-shm$/.test(path),
  );
  const hash = (path) => createHash('sha1').update(fs.readFileSync(path)).digest('hex');
  return new Map(files.map((path) => [relative(home, path), hash(path)]));
}

/** Runs the steps for one alert. `npx` only notes its words, and exits as told. */
async function follow(machine, name, npxExit = 0) {
  const npx = scratchFile('npx', `#!/bin/sh\necho "$2"\nexit ${npxExit}`);
  fs.chmodSync(npx, 0o755);
  const env = {
    HOME: machine.home,
    PATH: [dirname(npx), dirname(program('sqlite3')), process.env.PATH].join(':'),
  };
  const steps = (await machine.report()).plan.filter(({ alerts }) => alerts.includes(`ClaudeMem${name}`));
  const before = filesOf(machine);
  let said = '';
  for (const command of steps.flatMap(({ commands }) => commands)) {
    const { code, stdout, stderr } = await runProcess('sh', ['-c', command], { env, cwd: dirname(npx) });
    expect([code, stderr], command).toEqual([npxExit, '']);
    said += stdout;
  }
  const after = filesOf(machine);
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => before.get(path) !== after.get(path),
  );
  return { verbs: said.split('\n').filter(Boolean).join(), changed: changed.sort() };
}

const DATABASE = '.claude-mem/claude-mem.db';
const INDEX = ['.claude-mem/chroma-sync-state.json', '.claude-mem/chroma/chroma.sqlite3'];
const OLD_PLUGIN = '.claude/plugins/cache/thedotmack/claude-mem/13.0.0/bundle.js';
const TRANSCRIPTS = '.claude/projects/-home-me--claude-mem-observer-sessions';

async function otherDeadWeight(machine) {
  await FAULTS.DiskReclaimable.make(machine, DAY);
  for (const path of [OLD_PLUGIN, `${TRANSCRIPTS}/old.jsonl`])
    machine.write(join(machine.home, path), 'x'.repeat(1e6), machine.now - 40 * DAY);
  machine.write(join(machine.home, dirname(OLD_PLUGIN), '.orphaned_at'), '1', machine.now - 40 * DAY);
  machine.write(join(machine.home, TRANSCRIPTS, 'new.jsonl'), 'x');
  machine.sql('CREATE TABLE gone AS SELECT zeroblob(1000000)');
  machine.sql('DROP TABLE gone');
}

describe.each([
  ['HooksBlocked', fault('HooksBlocked'), '', ['.claude/settings.json']],
  ['RoutingIneffective', fault('RoutingIneffective'), '', ['.claude-mem/settings.json']],
  [
    'DiskReclaimable',
    fault('DiskReclaimable'),
    '',
    ['.claude-mem/backups/claude-mem-pre-12.db', `${DATABASE}.bak-1`, '.claude-mem/logs/old.log'],
  ],
  [
    'DiskReclaimable',
    otherDeadWeight,
    'stop,start',
    [DATABASE, OLD_PLUGIN.replace('bundle.js', '.orphaned_at'), OLD_PLUGIN, `${TRANSCRIPTS}/old.jsonl`],
  ],
  ['RowsStranded', fault('RowsStranded'), 'stop,start', INDEX.slice(0, 1)],
  [
    'IndexBloated',
    fault('IndexBloated'),
    'stop,start',
    [...INDEX, '.claude-mem/chroma/segment/link_lists.bin'],
  ],
  ['StoreDamaged', fault('StoreDamaged'), 'stop,start', INDEX],
  ['StoreDamaged', damageLog, 'stop,start', [`${DATABASE}-wal`, `${DATABASE}-wal.damaged`]],
  ['DatabaseBloated', fault('DatabaseBloated'), 'stop,start', [DATABASE]],
  ['FullTextGap', fault('FullTextGap'), 'stop,start', [DATABASE]],
  ['RowsUnrecalled', fault('RowsUnrecalled'), 'stop,start', [DATABASE]],
  ['ObserverTranscriptsLarge', fault('ObserverTranscriptsLarge'), 'stop,start', [`${TRANSCRIPTS}/one.jsonl`]],
  [
    'UvLeftovers',
    fault('UvLeftovers'),
    'stop,start',
    Array.from({ length: 25 }, (_, place) => `.cache/uv/builds-v0/.tmp${place}/file`).sort(),
  ],
])('the advice for %s (%#)', (name, make, verbs, changed) => {
  test('cures it, touches only its own files and loses no row', async () => {
    const machine = await Machine.healthy(`my "home's" $dir`);
    await make(machine);
    const rows = (await machine.scrape()).value('stored_rows') ?? 95;
    expect((await machine.check())[name].verdict).toBe('failing');
    expect(await follow(machine, name)).toEqual({ verbs, changed });
    expect(['failing', 'unknown']).not.toContain((await machine.check())[name].verdict);
    expect((await machine.scrape()).value('stored_rows')).toBe(rows);
  });
});

test('nothing is deleted where the worker does not stop', async () => {
  const machine = await Machine.healthy();
  await fault('IndexBloated')(machine);
  expect(await follow(machine, 'IndexBloated', 1)).toEqual({ verbs: 'stop', changed: [] });
});

test('a new default model changes that value and no byte besides', async () => {
  const machine = await Machine.healthy();
  await fault('RoutingIneffective')(machine);
  const settings = () => fs.readFileSync(join(machine.dataDir, 'settings.json'), 'utf8');
  const before = settings();
  await follow(machine, 'RoutingIneffective');
  expect(settings()).toBe(before.replace('claude-sonnet-4-6', 'haiku'));
});

describe('the plan', () => {
  test('for the audited install upgrades before it resets, and leaves costs to the last', async () => {
    expect(await titles(await Machine.audited({ deadMegabytes: 260 }))).toEqual([
      'Upgrade claude-mem',
      'Reset the watermarks, if rows are still stranded',
      'Turn claude-mem on for every project',
      'Delete the dead weight',
      'Make the cheap model the default',
    ]);
  });

  test.each([
    ['ClaudeNotFound', ['CaptureStalled', 'ObserverFailing'], 'Tell the worker where claude is'],
    ['HooksBlocked', ['SessionsNotCaptured'], 'Turn hooks back on'],
    ['WorkerNotStarting', ['WorkerUnreachable'], "Repair the worker's packages, and start it"],
  ])('has one step for %s and its effects', async (cause, effects, title) => {
    const machine = await Machine.healthy();
    for (const name of [cause, ...effects]) await fault(name)(machine);
    const alerts = expect.arrayContaining([cause, ...effects].map((name) => `ClaudeMem${name}`));
    expect((await machine.report()).plan).toMatchObject([{ title, alerts }]);
  });

  test.each([
    ['15.18.0', 'claude plugin update claude-mem@thedotmack'],
    ['15.18.1', 'npx claude-mem@latest update'],
  ])("keeps off the installer, which erases keys: with %s out it says '%s'", async (latest, command) => {
    const machine = await Machine.healthy();
    const time = new Date(machine.now - 40 * DAY).toISOString();
    machine.registry.routes['/claude-mem'] = {
      'dist-tags': { latest },
      versions: { [CURRENT]: {}, [latest]: {} },
      time: { [latest]: time },
    };
    const [{ commands }] = (await machine.report()).plan;
    expect(commands.filter((line) => / (install|update)/.test(line)).at(-1)).toBe(command);
  });

  test.each([
    ['15.18.0', undefined],
    ['15.18.1', ['npx claude-mem@latest update']],
  ])('for a missing launcher, with %s out, has the commands %j', async (latest, commands) => {
    const machine = await installOf('15.18.1');
    machine.registry.routes = registryRoutes([[latest, machine.now]]);
    fs.rmSync(join(machine.home, '.local/bin/claude-mem'));
    expect((await machine.report()).plan).toMatchObject([
      { title: "Restore claude-mem's launcher", commands },
    ]);
  });

  const LOG_IN = "Renew the observer's login";
  const inData = (name, content, age) => (m) => m.write(join(m.dataDir, name), content(m), m.now - age);
  const cooledDown = (age) => inData('quota-cooldown.json', (m) => [{ armedAtMs: m.now - age }], age);
  const withProvider =
    (provider, ...dependencies) =>
    (m) => {
      m.health.ai.provider = provider;
      m.health.dependencies.statuses = dependencies.map((dependency) => ({ dependency }));
      m.extraFlags = { 'collector.routing': false };
    };

  test.each([
    ['with nothing more', () => undefined, [LOG_IN]],
    ['with a cooldown that no prompt has tried since', cooledDown(6 * HOUR), ['Wait for the quota']],
    ['with a cooldown that later prompts have passed', cooledDown(9 * HOUR), [LOG_IN]],
    ['with another provider', withProvider('openrouter'), ["Renew the provider's key"]],
    ['with no codex', withProvider('codex', 'codex_cli'), ['Give the worker its codex']],
    [
      'with summaries',
      (m) => m.addRows({ kind: 'summary', project: 'shop', at: m.now }),
      ['Find why no tool call is observed'],
    ],
    [
      'with a hook that lost its input',
      inData('CAPTURE_BROKEN', () => '', 7 * HOUR),
      ['Get input to the hooks again', LOG_IN],
    ],
  ])('for six hours without an observation, %s', async (_case, make, expected) => {
    const machine = await Machine.healthy();
    machine.now += 4 * HOUR;
    machine.addRows({ kind: 'prompt', project: 'shop', at: machine.now, count: 50 });
    machine.now += 6 * HOUR;
    make(machine);
    expect(await titles(machine)).toEqual(expected);
  });

  test.each([
    ['a marker of lost input', inData('CAPTURE_BROKEN', () => '', 25 * HOUR), 'Get input to the hooks again'],
    ['a stranger on the port', (m) => (m.worker.routes = {}), "Free the worker's port"],
  ])('for missed sessions with %s', async (_case, make, title) => {
    const machine = await Machine.healthy();
    await fault('SessionsNotCaptured')(machine);
    machine.now += 25 * HOUR;
    make(machine);
    expect(await titles(machine)).toEqual([title]);
  });

  test("deletes no transcript of a project that is only named like the observer's folder", async () => {
    const machine = await Machine.healthy();
    await fault('ObserverTranscriptsLarge')(machine);
    machine.addTranscript('bird-observer-sessions', machine.now - DAY);
    expect((await follow(machine, 'ObserverTranscriptsLarge')).changed).toEqual([`${TRANSCRIPTS}/one.jsonl`]);
  });

  test('names the data dir in its commands, where claude-mem would not find it alone', async () => {
    const machine = await Machine.healthy();
    machine.now += HOUR;
    await fault('BackfillStalled')(machine);
    const moved = join(machine.home, 'moved');
    fs.renameSync(machine.dataDir, moved);
    const { plan } = await machine.report({ 'data-dir': moved });
    expect(plan.flatMap(({ commands = [] }) => commands)).toEqual([
      `CLAUDE_MEM_DATA_DIR=${moved} npx claude-mem restart`,
    ]);
  });

  test('has a place for every repair', async () => {
    const { checks } = await (await Machine.healthy()).report();
    for (const { repair } of checks.flatMap(({ alert }) => alert.repairs)) expect(REPAIRS).toContain(repair);
  });
});
