import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openDatabase } from '../../exporter/base/sqlite-driver.js';
import { DAY } from '../../exporter/base/time.js';
import { FAULTS as ALERT_FAULTS } from '../support/faults.js';
import { changedFiles, filesOf, refused } from '../support/fixer.js';
import { killWriter } from '../support/installs.js';
import { CURRENT } from '../support/machine.js';
import {
  FAULTS,
  MIGRATION_COPY,
  OBSERVER,
  WATERMARKS,
  damageTableIndex,
  fixable,
  makeDatabaseAnew,
  withFault,
} from './troubles.js';

describe('it looks again', () => {
  test('after the question, and skips a step that is no longer called for', async () => {
    const { machine, fixer } = await withFault('strandedRows');
    fixer.onEvent = (event) => /Take this/.test(event) && machine.indexRows('observation', 'shop', [41]);
    expect(await fixer.fix({}, [true])).toEqual({ code: 0, output: expect.stringContaining('Skipped') });
    expect(fixer.verbs).toBe('');
  });

  test('and leaves a file that came or changed while it waited', async () => {
    const { machine, fixer, has } = await withFault('observerTranscripts');
    machine.write(join(machine.home, OBSERVER, 'busy.jsonl'), '\n');
    fixer.onEvent = (event) => {
      if (event.endsWith(' stop'))
        for (const name of ['busy', 'late'])
          fs.appendFileSync(join(machine.home, OBSERVER, `${name}.jsonl`), '\n');
    };
    await fixer.fix({ yes: true });
    expect(['new', 'busy', 'late'].map((name) => has(`${OBSERVER}/${name}.jsonl`))).toEqual([
      false,
      true,
      true,
    ]);
  });

  test('and leaves a row that came while it waited', async () => {
    const { machine, fixer } = await withFault('bloatedDatabase');
    fixer.onEvent = (event) =>
      event.endsWith(' stop') && machine.sql("INSERT INTO sync_outbox VALUES (1, 'late')");
    await fixer.fix({ yes: true });
    expect(machine.inStore((store) => store.prepare('SELECT body FROM sync_outbox').pluck().all())).toEqual([
      'late',
    ]);
  });

  test('and keeps the index where the rows were lost while it waited', async () => {
    const { machine, fixer, has } = await withFault('bloatedIndex');
    fixer.onEvent = (event) => event.endsWith(' stop') && makeDatabaseAnew(machine);
    expect(await fixer.fix({ step: 'rebuild-index' })).toEqual(refused('has lost rows'));
    expect([has(WATERMARKS), fixer.isRunning]).toEqual([true, true]);
  });

  test('and does not call a step needless whose alert cannot be judged', async () => {
    const { machine, fixer } = await withFault('strandedRows');
    machine.write(join(machine.home, WATERMARKS), '{');
    expect(await fixer.fix({ step: 'reset-watermarks' })).toEqual(refused('RowsStranded cannot be judged'));
  });
});

test.each([
  ["Claude Code's settings", '.claude/settings.json'],
  ['the list of plugins', '.claude/plugins/installed_plugins.json'],
])('nothing is changed while %s cannot be read', async (_what, path) => {
  const { machine, fixer } = await withFault('oldLog');
  machine.write(join(machine.home, path), '{,}');
  const before = filesOf(machine);
  expect(await fixer.fix({ step: 'delete-dead-weight' })).toEqual(refused('Nothing is changed while'));
  expect((await fixer.fix({ dryRun: true })).output).toContain('It would be refused');
  expect(changedFiles(before, filesOf(machine))).toEqual([]);
});

describe('no copy is deleted', () => {
  test.each(['integrity', 'loss'])('with the %s collector off', async (name) => {
    const { machine, fixer, has } = await withFault('migrationCopy');
    machine.extraFlags[`collector.${name}`] = false;
    expect(await fixer.fix({ yes: true })).toEqual(refused('Backups and the index stay'));
    for (let run = 0; run < 4; run++) await fixer.fix({ step: 'backup' });
    const backups = [...filesOf(machine).keys()].filter((path) => path.includes('exporter/claude-mem-'));
    expect([has(MIGRATION_COPY), backups.length]).toEqual([true, 4]);
  });

  test("beside damage that only SQLite's whole check finds", async () => {
    const { machine, fixer, has } = await withFault('migrationCopy');
    damageTableIndex(machine);
    expect([await fixer.fix({ yes: true }), has(MIGRATION_COPY)]).toEqual([refused('integrity check'), true]);
  });

  test('that holds most of the rows', async () => {
    const { machine, fixer, has } = await withFault('migrationCopy');
    machine.sql('DELETE FROM observations WHERE id % 10 != 0');
    expect([await fixer.fix({ yes: true }), has(MIGRATION_COPY)]).toEqual([refused('far more rows'), true]);
  });
});

test('the backup before an edit holds the work that was queued', async () => {
  const { machine, fixer } = await withFault('keywordGap');
  fixer.queue.queueDepth = 1;
  let late;
  fixer.onEvent = (event) =>
    event === 'pause' &&
    (late ??= machine.addRows({ kind: 'prompt', project: 'late', at: machine.now - DAY }));
  const { output } = await fixer.fix({ yes: true });
  const backup = openDatabase(/Backed up the database to (.*)/.exec(output)[1]);
  expect(backup.prepare('SELECT max(id) FROM user_prompts').pluck().all()).toEqual(late);
  backup.close();
});

describe('where hooks cannot reach the worker', () => {
  async function unreachable() {
    const { machine, fixer } = await fixable();
    const { make, fails } = ALERT_FAULTS.WorkerUnreachable;
    make(machine, fails);
    return { machine, fixer };
  }

  test('it is started, though this step did not stop it', async () => {
    const { fixer } = await unreachable();
    expect([(await fixer.fix({ step: 'repair-worker' })).code, fixer.verbs]).toEqual([0, 'repair,start']);
  });

  test('nothing is run while the plugin is off', async () => {
    const { machine, fixer } = await unreachable();
    FAULTS.pluginOff(machine);
    expect([await fixer.fix({ step: 'repair-worker' }), fixer.verbs]).toEqual([
      refused('enable-plugin first'),
      '',
    ]);
  });
});

describe('it shows that it took', () => {
  /** The fault is back as soon as the worker is. */
  async function relapsing(onPause = () => undefined) {
    const { machine, fixer } = await withFault('uvLeftovers');
    let pauses = 0;
    fixer.onEvent = (event) => {
      if (event.endsWith(' start')) FAULTS.uvLeftovers(machine);
      if (event === 'pause' && fixer.isRunning) onPause(++pauses, machine, fixer);
    };
    return [await fixer.fix({ yes: true }), pauses];
  }

  test('also where a new worker needs some seconds for that', async () => {
    const mend = (pauses, { home }) =>
      pauses === 3 && fs.rmSync(join(home, '.cache/uv/builds-v0'), { recursive: true });
    expect(await relapsing(mend)).toEqual([{ code: 0, output: expect.stringContaining('25 → 0') }, 3]);
  });

  test('or fails after 20 of them, or on Ctrl-C', async () => {
    expect(await relapsing()).toEqual([refused('still there.*25 → 25'), 20]);
    expect(await relapsing((_pauses, _machine, fixer) => fixer.interrupt())).toEqual([
      refused('still there'),
      1,
    ]);
  });

  test('or fails at once, where a setting was put back', async () => {
    const { machine, fixer } = await withFault('longContext');
    const file = join(machine.dataDir, 'settings.json');
    const settings = fs.readFileSync(file);
    const events = [];
    fixer.onEvent = (event) => {
      events.push(event);
      if (/^ *Set /.test(event)) machine.write(file, settings, machine.now - DAY);
    };
    expect(await fixer.fix({ step: 'shorten-context' })).toEqual(refused('still there'));
    expect(events).not.toContain('pause');
  });

  test('or fails, where the fault can no longer be judged', async () => {
    const { machine, fixer } = await withFault('strandedRows');
    fixer.onEvent = (event) => event.endsWith(' start') && machine.write(join(machine.home, WATERMARKS), '{');
    expect(await fixer.fix({ step: 'reset-watermarks' })).toEqual(refused('It ran, and .* cannot be judged'));
  });

  test('or says that it is too early to tell, after waiting for the new worker', async () => {
    const { machine, fixer } = await fixable();
    machine.addRows({ kind: 'summary', project: 'shop', at: machine.now - DAY, count: 50, isIndexed: false });
    await machine.check();
    let pauses = 0;
    fixer.onEvent = (event) => {
      if (event.endsWith(' start'))
        machine.write(join(machine.dataDir, 'worker.pid'), {
          port: machine.worker.port,
          pid: machine.health.pid,
          startedAt: new Date(machine.now),
        });
      if (event === 'pause' && fixer.isRunning) pauses++;
    };
    const { code, output } = await fixer.fix({ step: 'restart-worker' });
    expect([code, output, pauses]).toEqual([0, expect.stringContaining('Run check again'), 20]);
  });
});

test('an edit leaves the database closed for the new worker', async () => {
  const { machine, fixer } = await withFault('keywordGap');
  killWriter(machine.database, 'CREATE TABLE in_the_log (id)');
  let hasLog;
  // The last connection to close takes the log away.
  fixer.onEvent = (event) => /Ran INSERT/.test(event) && (hasLog = fs.existsSync(`${machine.database}-wal`));
  expect([(await fixer.fix({ yes: true })).code, hasLog]).toEqual([0, false]);
});

test.each([
  ['before', 'Backed up', ''],
  ['between', 'marketplace add', 'marketplace,install'],
])('with Ctrl-C %s the commands that bring the plugin, all of them run or none', async (_when, at, verbs) => {
  const { machine, fixer } = await fixable();
  machine.installPlugin(CURRENT, 'project', machine.now - DAY);
  fixer.onEvent = (event) => event.includes(at) && fixer.interrupt();
  await fixer.fix({ yes: true });
  expect(fixer.verbs).toBe(verbs);
});

test('a second `fix` is refused while one runs', async () => {
  const { fixer } = await withFault('keywordGap');
  let second;
  fixer.onEvent = async (event) => event.endsWith(' stop') && (second = await fixer.fix({ step: 'backup' }));
  expect([(await fixer.fix({ yes: true })).code, second]).toEqual([0, refused('Another `fix` is running')]);
});

test('it only shows with no terminal, and leaves a step that is declined', async () => {
  const { machine, fixer } = await withFault('keywordGap');
  FAULTS.dearModel(machine);
  const before = filesOf(machine);
  expect(await fixer.fix({})).toEqual({
    code: 0,
    output: expect.stringMatching(/1\. Rebuild.*Nothing was changed.* fix --yes --config.file/s),
  });
  expect((await fixer.fix({}, [false, true])).code).toBe(0);
  expect(changedFiles(before, filesOf(machine))).toEqual(['.claude-mem/settings.json']);
});
