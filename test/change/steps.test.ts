// Each step, on a made-up install. test/live takes those that need claude-mem itself.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY, HOUR } from '../../exporter/base/time.js';
import { registryRoutes } from '../../exporter/demo/made-up-servers.js';
import { damageLog } from '../support/faults.js';
import { changedFiles, filesOf } from '../support/fixer.js';
import { CURRENT } from '../support/machine.js';
import { scratchFile, startServer } from '../support/scratch.js';
import {
  DATABASE,
  FAULTS,
  MIGRATION_COPY,
  OBSERVER,
  OLD_LOG,
  OLD_PLUGIN,
  WATERMARKS,
  copyDatabase,
  damageTable,
  fixable,
  makeDatabaseAnew,
} from './troubles.js';

const BACKUP = '.claude-mem/backups/exporter/claude-mem-TIME-13.25.3.db';
const REPLACED = '.claude-mem/backups/exporter/replaced-TIME.db';
const NOTE = '.claude-mem/claude-mem-exporter.json';
const INDEX = [WATERMARKS, '.claude-mem/chroma/chroma.sqlite3'];
const damageIndex = (m) => m.write(m.indexFile, randomBytes(8192));
const planOf = async (machine) => (await machine.report()).plan.map(({ id }) => id);
const count = (machine, table) =>
  machine.inStore((store) => store.prepare(`SELECT count(*) FROM ${table}`).pluck().get());

describe.each([
  ['enable-hooks', FAULTS.hooksOff, 'no → yes', ['.claude/settings.json']],
  ['enable-plugin', FAULTS.pluginOff, 'no → yes', ['.claude/settings.json']],
  ['lower-model', FAULTS.dearModel, 'opus → sonnet', ['.claude-mem/settings.json']],
  ['shorten-context', FAULTS.longContext, 'Done', ['.claude-mem/settings.json']],
  ['clear-filters', FAULTS.filter, '0 → 40', ['.claude-mem/settings.json']],
  ['delete-dead-weight', FAULTS.oldLog, 'kB → 0 B', [OLD_LOG]],
  ['delete-dead-weight', FAULTS.migrationCopy, 'kB → 0 B', [MIGRATION_COPY]],
  [
    'delete-dead-weight',
    FAULTS.otherDeadWeight,
    'kB → 0 B',
    [
      NOTE,
      BACKUP,
      DATABASE,
      OLD_PLUGIN.replace('bundle.js', '.orphaned_at'),
      OLD_PLUGIN,
      `${OBSERVER}/old.jsonl`,
    ],
  ],
  ['reset-watermarks', FAULTS.strandedRows, '10 → 0', [NOTE, WATERMARKS]],
  [
    'rebuild-index',
    FAULTS.bloatedIndex,
    'MB →',
    [NOTE, ...INDEX, '.claude-mem/chroma/segment/link_lists.bin'],
  ],
  ['rebuild-index', damageIndex, 'kB →', [NOTE, ...INDEX]],
  [
    'set-log-aside',
    damageLog,
    'unknown → 95',
    [NOTE, DATABASE, `${DATABASE}-wal`, REPLACED, `${REPLACED}-wal`],
  ],
  ['compact-database', FAULTS.bloatedDatabase, '24 MB → 0 B', [NOTE, BACKUP, DATABASE]],
  ['rebuild-keyword-index', FAULTS.keywordGap, '5 → 0', [NOTE, BACKUP, DATABASE]],
  ['adopt-rows', FAULTS.doubledName, '10 → 0', [NOTE, BACKUP, DATABASE]],
  ['delete-observer-transcripts', FAULTS.observerTranscripts, 'kB →', [NOTE, `${OBSERVER}/new.jsonl`]],
  [
    'delete-uv-leftovers',
    FAULTS.uvLeftovers,
    '25 → 0',
    [NOTE, ...Array.from({ length: 25 }, (_, place) => `.cache/uv/builds-v0/.tmp${place}/file`)],
  ],
])('%s (%#)', (step, make, figure, changed) => {
  test('cures its fault, touches only what its dry run lists, and is then skipped', async () => {
    const { machine, fixer } = await fixable();
    make(machine);
    const rows = (await machine.scrape()).value('stored_rows') ?? 95;
    expect(await planOf(machine)).toEqual([step]);
    const before = filesOf(machine);
    const dryRun = await fixer.fix({ step, dryRun: true });
    expect(dryRun.output).toContain(`run: claude-mem-exporter fix ${step} --config.file`);
    expect([dryRun.code, fixer.verbs, changedFiles(before, filesOf(machine))]).toEqual([0, '', []]);

    expect(await fixer.fix({ step })).toEqual({ code: 0, output: expect.stringContaining(figure) });
    expect(changedFiles(before, filesOf(machine))).toEqual(changed.toSorted());
    for (const path of changed.map((one) => join(machine.home, one.replace(/-wal$/, ''))))
      expect(
        [path, dirname(path)].some((listed) => dryRun.output.includes(listed)),
        path,
      ).toBe(true);
    expect(fixer.verbs).toBe(changed.includes(NOTE) ? 'stop,start' : '');
    expect((await machine.scrape()).value('stored_rows')).toBe(rows);
    expect(await fixer.fix({ step })).toEqual({ code: 0, output: expect.stringContaining('Skipped') });
  });
});

test('compacting keeps the tool calls that have no observation, and all of them where a search reads them', async () => {
  for (const [release, left] of [
    [CURRENT, 1],
    ['16.0.0', 8],
  ]) {
    const { machine, fixer } = await fixable();
    machine.installPlugin(release, 'user', machine.now - DAY);
    FAULTS.bloatedDatabase(machine);
    await fixer.fix({ step: 'compact-database' });
    expect([count(machine, 'tool_uses'), count(machine, 'sync_outbox')]).toEqual([left, 0]);
  }
});

test('compacting keeps every tool call where their table does not say which have an observation', async () => {
  const { machine, fixer } = await fixable();
  FAULTS.bloatedDatabase(machine);
  machine.sql('ALTER TABLE tool_uses RENAME observation_id TO other');
  await fixer.fix({ step: 'compact-database' });
  expect([count(machine, 'tool_uses'), count(machine, 'sync_outbox')]).toEqual([8, 0]);
});

test('compacting has failed where what may not go is too much', async () => {
  const { machine, fixer } = await fixable();
  FAULTS.bloatedDatabase(machine);
  machine.sql('INSERT INTO tool_uses VALUES (NULL, zeroblob(22e6))');
  expect(await fixer.fix({ yes: true })).toEqual({
    code: 1,
    output: expect.stringMatching(/still there.*RETENTION_DAYS/),
  });
});

test('where claude-mem can merge projects itself, it is asked to', async () => {
  const { machine, fixer } = await fixable();
  machine.health.version = '16.0.1';
  machine.installPlugin('16.0.1', 'user', machine.now - DAY);
  FAULTS.doubledName(machine);
  const { code, output } = await fixer.fix({ step: 'adopt-rows' });
  expect(fixer.calls.map(({ words }) => words.slice(2).join(' '))).toEqual([
    'claude-mem@16.0.1 project merge shop/shop shop',
  ]);
  // The stand-in merges nothing.
  expect([code, output]).toEqual([1, expect.stringMatching(/Backed up.*still there.*10 → 10/s)]);
});

test('the model is set where claude-mem reads it, and by hand where that could break capture', async () => {
  const { machine, fixer } = await fixable();
  FAULTS.dearModel(machine);
  const file = join(machine.dataDir, 'settings.json');
  machine.write(file, `{ "env": ${fs.readFileSync(file, 'utf8')} }`);
  const byHand = async () => (await machine.report()).plan.map(({ commands, note }) => [commands, note]);

  machine.environment = { CLAUDE_MEM_MODEL: 'opus' };
  expect(await byHand()).toEqual([[[], expect.stringContaining('in the environment')]]);
  machine.environment = {};
  machine.write(join(machine.dataDir, '.env'), 'ANTHROPIC_BASE_URL=https://gateway.invalid\n');
  expect(await byHand()).toEqual([[[], expect.stringContaining('gateway accepts')]]);
  fs.rmSync(join(machine.dataDir, '.env'));

  const before = fs.readFileSync(file, 'utf8');
  expect((await fixer.fix({ yes: true })).code).toBe(0);
  expect(fs.readFileSync(file, 'utf8')).toBe(before.replace('opus', 'sonnet'));
});

test('the worker is told where claude is, and keeps its queue', async () => {
  const { machine, fixer } = await fixable();
  const claude = scratchFile('claude', '');
  machine.environment = { PATH: `relative:${dirname(claude)}` };
  machine.health.dependencies.statuses = [{ dependency: 'claude_cli' }];
  machine.addRows({
    kind: 'prompt',
    project: 'shop',
    at: machine.now,
    session: machine.addTranscript('shop', machine.now),
  });
  fixer.queue.queueDepth = 4;
  expect((await fixer.fix({ step: 'set-claude-path' })).code).toBe(0);
  expect(JSON.parse(fs.readFileSync(join(machine.dataDir, 'settings.json')))).toEqual({
    CLAUDE_CODE_PATH: claude,
  });
  expect([fixer.verbs, fixer.queue.queueDepth]).toEqual(['', 4]);
});

test('beside a Chroma server, deleting the local index does not stand in for the watermarks', async () => {
  const { machine } = await fixable();
  const answers = [
    [/count$/, 0],
    [/get$/, { ids: [] }],
    [/./, { id: 'c', name: 'cm__claude-mem' }],
  ];
  const { port } = await startServer((request, response) =>
    response.end(JSON.stringify(answers.find(([route]) => route.test(request.url))[1])),
  );
  machine.writeSettings({ CLAUDE_MEM_CHROMA_MODE: 'remote', CLAUDE_MEM_CHROMA_PORT: String(port) });
  FAULTS.bloatedIndex(machine);
  expect(await planOf(machine)).toEqual(['rebuild-index', 'reset-watermarks']);
});

describe('an upgrade', () => {
  async function behind(latest) {
    const { machine, fixer } = await fixable();
    machine.registry.routes = registryRoutes([
      [CURRENT, machine.now - 90 * DAY],
      [latest, machine.now - 40 * DAY],
    ]);
    fixer.onEvent = (event) => {
      if (!/^(claude plugin|npx .*) update/.test(event)) return;
      machine.installPlugin(latest, 'user', machine.now);
      machine.health.version = latest;
    };
    return { machine, fixer };
  }

  test.each([
    [
      '15.18.0',
      [
        'claude plugin marketplace update thedotmack',
        'claude plugin update claude-mem@thedotmack',
        'claude-mem@15.18.0 repair',
      ],
    ],
    ['15.18.1', ['claude-mem@15.18.1 update']],
  ])(
    'to %s keeps off the installer that erases keys, and names a release in each command',
    async (latest, own) => {
      const { fixer } = await behind(latest);
      const { code, output } = await fixer.fix({ step: 'upgrade' });
      expect([code, output]).toEqual([
        0,
        expect.stringMatching(`Backed up[^]*Stopped[^]*${CURRENT} → ${latest}`),
      ]);
      expect(fixer.calls.map(({ words }) => words.join(' ').replace(/^npx( --\S+)* /, ''))).toEqual([
        `claude-mem@${CURRENT} stop`,
        ...own,
        `claude-mem@${latest} start`,
      ]);
    },
  );

  test('to a release that npm lacks fails, and still leaves a worker', async () => {
    const { fixer } = await behind('13.26.0');
    fixer.failing = ['claude-mem@13.26.0'];
    expect([(await fixer.fix({ step: 'upgrade' })).code, fixer.isRunning]).toEqual([1, true]);
  });

  test("ends after Claude Code's commands on Ctrl-C, and still leaves a worker", async () => {
    const { fixer } = await behind('13.26.0');
    fixer.onEvent = (event) => event.includes('plugin update') && fixer.interrupt();
    await fixer.fix({ step: 'upgrade' });
    expect(fixer.verbs).toBe('stop,marketplace,update,start');
  });

  test('comes before a reset that the old release would undo', async () => {
    const { machine, fixer } = await behind('13.26.0');
    machine.health.version = '13.12.1';
    machine.registry.routes = registryRoutes([['13.26.0', machine.now - HOUR]]);
    FAULTS.strandedRows(machine);
    expect(await planOf(machine)).toEqual(['upgrade', 'reset-watermarks']);
    const refused = await fixer.fix({ step: 'reset-watermarks' });
    expect([refused, fixer.verbs]).toEqual([
      { code: 1, output: expect.stringContaining('upgrade first') },
      '',
    ]);
    expect((await fixer.fix({ yes: true })).output).toMatch(/13.12.1 → 13.26.0.*10 → 0/s);
  });
});

describe('the choices', () => {
  const MINE = '.claude-mem/backups/weekly.db';

  async function lostWithBackup() {
    const { machine, fixer } = await fixable();
    copyDatabase(machine, MINE);
    makeDatabaseAnew(machine);
    machine.addRows({ kind: 'prompt', project: 'shop', at: machine.now, count: 2, isIndexed: false });
    // Newer, and of no use.
    copyDatabase(machine, '.claude-mem/backups/auto/today.db', 0);
    machine.write(join(machine.dataDir, 'backups/auto/torn.db'), 'no database');
    return { machine, fixer };
  }

  test('lead the plan, say what each keeps and loses, and are left alone by --yes', async () => {
    const { machine, fixer } = await lostWithBackup();
    const [restore, accept] = (await machine.report()).plan;
    expect(restore).toMatchObject({ id: 'restore-backup', commands: [] });
    expect(restore.note).toMatch(/weekly\.db.*holds 95 rows, and lacks the 2 rows.*fix restore-backup/);
    expect(accept).toMatchObject({ id: 'accept-loss', commands: [] });
    const before = filesOf(machine);
    expect((await fixer.fix({ yes: true })).output).toContain('fix accept-loss');
    expect(changedFiles(before, filesOf(machine))).toEqual([]);
  });

  test('restoring brings the rows back, and keeps the copy and what it replaces', async () => {
    const { machine, fixer } = await lostWithBackup();
    const before = filesOf(machine);
    expect(await fixer.fix({}, [true])).toEqual({ code: 0, output: expect.stringContaining('2 → 95') });
    const after = filesOf(machine);
    expect(changedFiles(before, after)).toEqual([REPLACED, NOTE, DATABASE]);
    expect([...after].find(([path]) => path.includes('replaced'))[1]).toBe(before.get(DATABASE));
    expect(await planOf(machine)).toEqual([]);
  });

  test('a damaged database behind a link is restored there, and the link stays', async () => {
    const { machine, fixer } = await fixable();
    copyDatabase(machine, MINE);
    damageTable(machine);
    fs.renameSync(machine.database, join(machine.home, 'elsewhere.db'));
    fs.symlinkSync(join(machine.home, 'elsewhere.db'), machine.database);
    expect((await fixer.fix({ step: 'restore-backup' })).code).toBe(0);
    expect([fs.lstatSync(machine.database).isSymbolicLink(), count(machine, 'observations')]).toEqual([
      true,
      40,
    ]);
  });

  test('an older copy is restored where the newest is broken, and what is still lost is said', async () => {
    const { machine, fixer } = await fixable();
    copyDatabase(machine, MINE);
    machine.addRows({ kind: 'observation', project: 'shop', at: machine.now, count: 5 });
    damageTable(machine);
    copyDatabase(machine, '.claude-mem/backups/newer.db', 0);
    expect(await fixer.fix({ step: 'restore-backup' })).toEqual({
      code: 0,
      output: expect.stringMatching(/→ 95.*what is left/),
    });
    expect(await fixer.fix({ step: 'restore-backup' })).toEqual({
      code: 1,
      output: expect.stringContaining('No copy was found'),
    });
  });

  test('accepting ends the alert also where a migration thinned the rows, and the index stays', async () => {
    const { machine, fixer } = await fixable();
    machine.addRows({ kind: 'observation', project: 'shop', at: machine.now - HOUR, count: 100 });
    machine.sql('DELETE FROM observations WHERE id % 10 != 0');
    const before = filesOf(machine);
    expect(await fixer.fix({ step: 'accept-loss' })).toEqual({
      code: 0,
      output: expect.stringContaining('126 → 0'),
    });
    expect(changedFiles(before, filesOf(machine))).toEqual([NOTE]);
  });

  test('accepting ends the alert, keeps the old index, and does not hide the next loss', async () => {
    const { machine, fixer } = await lostWithBackup();
    const before = filesOf(machine);
    expect(await fixer.fix({ step: 'accept-loss' })).toEqual({
      code: 0,
      output: expect.stringMatching(/9\d → 0/),
    });
    expect([...filesOf(machine).values()]).toEqual(expect.arrayContaining([...before.values()]));

    machine.now += HOUR;
    machine.addRows({ kind: 'observation', project: 'shop', at: machine.now, count: 5, isIndexed: false });
    expect((await machine.check()).RowsLost.verdict).toBe('ok');
    makeDatabaseAnew(machine);
    expect((await machine.check()).RowsLost.findings[0].figures.rows).toBe(7);
  });
});
