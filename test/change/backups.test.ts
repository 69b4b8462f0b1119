import fs from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openDatabase } from '../../exporter/base/sqlite-driver.js';
import { DAY, SECOND } from '../../exporter/base/time.js';
import { changedFiles, filesOf, refused, setFreeSpace } from '../support/fixer.js';
import { killWriter } from '../support/installs.js';
import { CURRENT } from '../support/machine.js';
import {
  DATABASE,
  copyDatabase,
  damageTableIndex,
  fixable,
  makeDatabaseAnew,
  withFault,
} from './troubles.js';

const backupsOf = ({ dataDir }) =>
  fs
    .readdirSync(join(dataDir, 'backups/exporter'))
    .flatMap((name) => (name === 'notes.txt' ? [] : join(dataDir, 'backups/exporter', name)));

const isDraft = (path) => String(path).endsWith('draft.tmp');

/** Calls `before` ahead of each call of one of `fs`'s functions. */
function watch(name, before) {
  const real = fs[name];
  const spy = vi.spyOn(fs, name).mockImplementation((...given) => (before(...given), real(...given)));
  onTestFinished(() => spy.mockRestore());
}

describe('backups', () => {
  test('are for the user alone, stop no worker, number three, and are never dead weight', async () => {
    const { machine, fixer } = await fixable();
    expect((await machine.scrape()).value('backup_timestamp_seconds')).toBeUndefined();
    const made = [];
    for (let run = 0; run < 4; run++)
      made.push(/to (.*)/.exec((await fixer.fix({ step: 'backup' })).output)[1]);
    expect([backupsOf(machine), fixer.verbs]).toEqual([made.slice(1), '']);
    expect(fs.statSync(made[3]).mode & 0o777).toBe(0o600);
    machine.now += 100 * DAY;
    const scrape = await machine.scrape();
    expect(scrape.value('disk_reclaimable_bytes', { component: 'backups' })).toBe(0);
    expect(scrape.value('backup_timestamp_seconds')).toBeCloseTo(fs.statSync(made[3]).mtimeMs / SECOND, 1);
  });

  test.each([
    ['while rows are lost', () => undefined],
    ['after the loss was accepted', (fixer) => fixer.fix({ step: 'accept-loss' })],
  ])('from before a loss are not pushed out %s', async (_when, then) => {
    const { machine, fixer } = await fixable();
    await fixer.fix({ step: 'backup' });
    const [whole] = backupsOf(machine);
    makeDatabaseAnew(machine);
    await then(fixer);
    for (let run = 0; run < 3; run++) await fixer.fix({ step: 'backup' });
    expect(backupsOf(machine)).toContain(whole);
  });

  test('keep the last from before an upgrade', async () => {
    const { machine, fixer } = await fixable();
    for (let run = 0; run < 6; run++) {
      if (run === 2) machine.installPlugin('13.26.0', 'user', machine.now);
      await fixer.fix({ step: 'backup' });
    }
    expect(backupsOf(machine).map((path) => /Z-(.*)\.db/.exec(path)[1])).toEqual([
      CURRENT,
      '13.26.0',
      '13.26.0',
      '13.26.0',
    ]);
  });

  test('are all kept after a migration has thinned the rows', async () => {
    const { machine, fixer } = await fixable();
    machine.addRows({ kind: 'observation', project: 'shop', at: machine.now, count: 100 });
    await fixer.fix({ step: 'backup' });
    machine.sql('DELETE FROM observations WHERE id % 10 != 0');
    for (let run = 0; run < 3; run++) await fixer.fix({ step: 'backup' });
    expect(backupsOf(machine)).toHaveLength(4);
  });

  test('of a database whose index disagrees with its table are refused, and leave no file', async () => {
    const { machine, fixer } = await fixable();
    damageTableIndex(machine);
    expect(await fixer.fix({ step: 'backup' })).toEqual(refused('integrity check'));
    expect(backupsOf(machine)).toEqual([]);
  });

  test('and compaction are each refused where the disk cannot hold them', async () => {
    const { machine, fixer } = await withFault('bloatedDatabase');
    machine.sql('CREATE TABLE large AS SELECT zeroblob(30e6)');
    const undo = setFreeSpace(100e6);
    expect(await fixer.fix({ yes: true })).toEqual(
      refused(/A copy of the database needs 104 MB .* 100 MB is free/),
    );
    undo();
    setFreeSpace(110e6);
    expect(await fixer.fix({ yes: true })).toEqual(refused(/Backed up.*Compacting needs/s));
    expect(fixer.isRunning).toBe(true);
  });

  test('make their own folder, for the user alone', async () => {
    const { machine, fixer } = await fixable();
    fs.rmSync(join(machine.dataDir, 'backups'), { recursive: true });
    expect((await fixer.fix({ step: 'backup' })).code).toBe(0);
    expect(fs.statSync(dirname(backupsOf(machine)[0])).mode & 0o777).toBe(0o700);
  });

  test('do not take the mode of a draft that was left behind', async () => {
    const { machine, fixer } = await fixable();
    machine.write(join(machine.dataDir, 'backups/exporter/draft.tmp'), 'half a copy');
    await fixer.fix({ step: 'backup' });
    expect(backupsOf(machine).map((path) => fs.statSync(path).mode & 0o777)).toEqual([0o600]);
  });

  test('hold what is still in the log, and open with a log as the database does', async () => {
    const { machine, fixer } = await fixable();
    killWriter(machine.database, "UPDATE observations SET title = 'in the log'");
    await fixer.fix({ step: 'backup' });
    const copy = openDatabase(backupsOf(machine)[0]);
    onTestFinished(() => void copy.close());
    expect(copy.pragma('journal_mode', { simple: true })).toBe('wal');
    expect(copy.prepare('SELECT DISTINCT title FROM observations').pluck().all()).toEqual(['in the log']);
  });

  test('that lack rows are refused, and leave no file', async () => {
    const { machine, fixer } = await fixable();
    killWriter(machine.database, "UPDATE observations SET title = 'in the log'");
    // With a log, the read is not made again for a write that comes between the count and the copy.
    watch(
      'writeFileSync',
      (path) => isDraft(path) && killWriter(machine.database, 'DELETE FROM user_prompts'),
    );
    expect(await fixer.fix({ step: 'backup' })).toEqual(refused('fewer rows'));
    expect(backupsOf(machine)).toEqual([]);
  });
});

describe('a restore', () => {
  async function lost() {
    const { machine, fixer } = await fixable();
    copyDatabase(machine, '.claude-mem/backups/weekly.db');
    makeDatabaseAnew(machine);
    return { machine, restore: () => fixer.fix({ step: 'restore-backup' }) };
  }

  test('is refused where the disk cannot hold what it replaces, and leaves no draft', async () => {
    const { machine, restore } = await lost();
    machine.sql('CREATE TABLE large AS SELECT zeroblob(20e6)');
    const before = filesOf(machine);
    setFreeSpace(60e6);
    expect(await restore()).toEqual(refused('Keeping the present database needs 70'));
    expect(changedFiles(before, filesOf(machine))).toEqual(['.claude-mem/claude-mem-exporter.json']);
  });

  test('keeps the old database and its log, for the user alone', async () => {
    const { machine, restore } = await lost();
    killWriter(machine.database, 'CREATE TABLE in_the_log (id)');
    const before = filesOf(machine);
    expect((await restore()).code).toBe(0);
    const [kept, after] = [backupsOf(machine), filesOf(machine)];
    expect(
      kept.map((path) => [after.get(relative(machine.home, path)), fs.statSync(path).mode & 0o777]),
    ).toEqual(['', '-wal'].map((suffix) => [before.get(DATABASE + suffix), 0o600]));
    expect(machine.inStore((store) => store.pragma('table_info(in_the_log)'))).toEqual([]);
  });

  test('has both databases on the disk before one takes the place of the other', async () => {
    const { restore } = await lost();
    const events = [];
    watch('appendFileSync', (path, _text, options) => options?.flush && events.push(basename(path)));
    watch('renameSync', (path) => isDraft(path) && events.push('rename'));
    await restore();
    expect(events).toEqual(['claude-mem.db.draft.tmp', expect.stringMatching(/^replaced-/), 'rename']);
  });
});
