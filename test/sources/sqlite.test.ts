import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { openDatabase } from '../../exporter/base/sqlite-driver.js';
import { openToEdit } from '../../exporter/change/database.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { closeDatabases, databaseUri, readDatabase } from '../../exporter/sources/host/sqlite.js';
import { killWriter, moveAndLink } from '../support/installs.js';
import { Machine } from '../support/machine.js';
import { eventually, runProcess, startProcess } from '../support/scratch.js';

function startWriter(machine) {
  const writer = startProcess(process.execPath, [
    join(import.meta.dirname, '../support/writer.js'),
    machine.database,
  ]);
  return async () => {
    writer.child.kill();
    await writer.closed;
    return JSON.parse(writer.stdout);
  };
}

test('beside a rollback-journal writer with no busy timeout, no write is refused and no figure is torn', async () => {
  const machine = await Machine.healthy();
  machine.addRows({ kind: 'observation', project: 'large', at: 1, count: 10_000 });
  const stop = startWriter(machine);
  const longRunning = machine.exporter();
  const seen = new Set();
  for (let round = 0; seen.size < 100; round++) {
    const scrape = await (round % 10 === 0 ? machine.scrape() : longRunning());
    expect(scrape.failed).toEqual([]);
    const { observation, summary } = scrape.by('kind', 'stored_rows', { project: 'busy' });
    expect(summary).toBe(observation);
    expect(scrape.value('indexable_rows', { project: 'busy', kind: 'summary' })).toBe(summary);
    seen.add(observation);
  }
  const { written, refused } = await stop();
  expect(refused).toBe(0);
  expect((await longRunning()).value('stored_rows', { project: 'busy', kind: 'summary' })).toBe(written);
});

test('an ordinary read-only connection does make that writer fail', async () => {
  const machine = await Machine.healthy();
  const stop = startWriter(machine);
  const reader = openDatabase(machine.database, { readonly: true });
  await eventually(() =>
    expect(
      reader.prepare("SELECT count(*) FROM observations WHERE project = 'busy'").pluck().get(),
    ).toBeGreaterThan(0),
  );
  reader.exec('BEGIN; SELECT count(*) FROM observations');
  await sleep(500);
  reader.close();
  expect((await stop()).refused).toBeGreaterThan(0);
});

test('a read that a commit interrupts is thrown away and made again', async () => {
  const machine = await Machine.healthy();
  let reads = 0;
  const { value } = await readDatabase(machine.database, (connection) => {
    const count = connection.prepare('SELECT count(*) FROM observations').pluck().get();
    if (++reads === 1) machine.sql('DELETE FROM observations WHERE id > 7');
    return count;
  });
  expect({ reads, value }).toEqual({ reads: 2, value: 7 });
});

test('a WAL database is read with its log, and gets no new file once the log is gone', async () => {
  const machine = await Machine.healthy();
  const scrape = machine.exporter();
  const worker = openDatabase(machine.database);
  onTestFinished(() => worker.close());
  worker.pragma('journal_mode = WAL');
  for (const expected of [41, 42]) {
    worker.exec("INSERT INTO observations (project, created_at_epoch) VALUES ('shop', 1)");
    expect((await scrape()).value('stored_rows', { kind: 'observation' })).toBe(expected);
  }
  worker.close();
  const files = fs.readdirSync(machine.dataDir);
  expect(files).not.toContain('claude-mem.db-wal');
  expect((await machine.scrape()).value('stored_rows', { kind: 'observation' })).toBe(42);
  expect(fs.readdirSync(machine.dataDir)).toEqual(files);
});

test.each([
  ['just now', 0],
  ['long ago', 3_600_000],
])(
  'a journal left by a crash %s is a clear error, is left alone, and ends with its rollback',
  async (_when, age) => {
    const machine = await Machine.healthy();
    const crash = `const store = (await import('./dist/exporter/base/sqlite-driver.js')).openDatabase(process.argv[1]);
    store.exec("PRAGMA cache_size = 1; BEGIN; UPDATE observations SET project = 'torn', narrative = hex(randomblob(9000))");
    process.kill(process.pid, 'SIGKILL');`;
    await runProcess(process.execPath, ['--input-type=module', '-e', crash, machine.database]);
    const journal = `${machine.database}-journal`;
    fs.utimesSync(journal, new Date(), new Date(Date.now() - age));
    const scrape = machine.exporter();

    const during = await scrape();
    expect(during.errors.get('store')).toMatchObject({
      message: expect.stringContaining('unfinished journal'),
      fix: expect.stringContaining('Do not delete the journal'),
    });
    expect(during.value('stored_rows')).toBeUndefined();
    expect(fs.existsSync(journal)).toBe(true);

    machine.sql('SELECT count(*) FROM observations');
    expect((await scrape()).by('project', 'stored_rows')).toEqual({ shop: 95 });
  },
);

const ONE_MORE = "INSERT INTO observations (project, created_at_epoch) VALUES ('shop', 1)";

test('a linked database is read with the log beside its target', async () => {
  const machine = await Machine.healthy();
  const worker = openDatabase(moveAndLink(machine, machine.database, 'moved.db'));
  onTestFinished(() => worker.close());
  worker.pragma('journal_mode = WAL');
  const scrape = machine.exporter();
  for (const expected of [96, 97]) {
    worker.exec(ONE_MORE);
    expect((await scrape()).value('stored_rows')).toBe(expected);
  }
});

test("a killed worker's log is read, and none of its files is written", async () => {
  const machine = await Machine.healthy();
  killWriter(machine.database, ONE_MORE);
  const files = () =>
    ['', '-wal', '-shm'].map((suffix) => [
      fs.statSync(machine.database + suffix).mtimeMs,
      fs.readFileSync(machine.database + suffix, 'hex'),
    ]);
  const before = files();
  const scrape = await machine.scrape();
  expect([scrape.failed, scrape.value('stored_rows')]).toEqual([[], 96]);
  expect(files()).toEqual(before);
});

test("a worker with no busy timeout starts and writes in the middle of a read of a killed one's log", async () => {
  const machine = await Machine.healthy();
  killWriter(machine.database, ONE_MORE);
  onTestFinished(closeDatabases);
  const count = (connection) => connection.prepare('SELECT count(*) FROM observations').pluck().get();
  let errors;
  const { value } = await readDatabase(machine.database, (connection) => {
    const rows = count(connection);
    errors ??= killWriter(machine.database, ONE_MORE);
    return rows;
  });
  expect([errors, value]).toEqual(['', 41]);
  expect((await readDatabase(machine.database, count)).value).toBe(42);
});

test('the steps of one read share a connection, so that a log is not recovered for each', async () => {
  const machine = await Machine.healthy();
  killWriter(machine.database, ONE_MORE);
  onTestFinished(closeDatabases);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const connection = async () => (await readDatabase(machine.database, (open) => open)).value;
  expect(await connection()).toBe(await connection());
});

test("a read closes the connection that `fix` keeps, before it can drop that one's locks", async () => {
  const { database } = await Machine.healthy();
  const writer = openToEdit(database);
  onTestFinished(closeDatabases);
  expect((await readDatabase(database, () => writer.open)).value).toBe(false);
});

test('a Windows share goes into the path of the URI, since SQLite refuses a host', async () => {
  const share = pathToFileURL('\\\\nas\\my share\\claude-mem.db', { windows: true });
  expect(databaseUri(share)).toBe('file:////nas/my%20share/claude-mem.db');

  // Two leading slashes are one here, so the first folder can stand in for the host.
  const { database } = await Machine.healthy();
  const [, host, pathname] = /^\/([^/]+)(.*)/.exec(database);
  const store = openDatabase(databaseUri({ host, pathname }), { readonly: true });
  onTestFinished(() => store.close());
  expect(store.prepare('SELECT count(*) FROM observations').pluck().get()).toBe(40);
});
