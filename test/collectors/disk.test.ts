import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DAY, MINUTE } from '../../exporter/base/time.js';
import { installOf, makeUnreadable, moveAndLink, valuesOf } from '../support/installs.js';
import { CURRENT, Machine } from '../support/machine.js';
import { eventually } from '../support/scratch.js';

const du = (...paths) =>
  paths.reduce((sum, path) => sum + Number.parseInt(execFileSync('du', ['-sk', path])) * 1024, 0);

test('the components add up to du, whatever links and holes there are', async () => {
  const machine = await Machine.healthy();
  const inData = (name) => join(machine.dataDir, name);
  machine.write(inData('logs/a.log'), randomBytes(50_000));
  fs.linkSync(inData('logs/a.log'), inData('logs/b.log'));
  machine.write(inData('sparse'), '');
  fs.truncateSync(inData('sparse'), 5e9);
  fs.symlinkSync(machine.dataDir, inData('logs/loop'));
  fs.symlinkSync(inData('self'), inData('self'));
  const scrape = await machine.scrape();

  expect(scrape.value('disk_bytes')).toBe(du(machine.dataDir));
  expect(scrape.by('component', 'disk_bytes')).toMatchObject({
    database: du(machine.database),
    index: du(inData('chroma'), inData('chroma-sync-state.json')),
    logs: du(inData('logs')),
    backups: 0,
  });
  expect(scrape.by('component', 'disk_files')).toEqual({
    database: 1,
    index: 2,
    logs: 2,
    backups: 0,
    media: 0,
    other: 3,
  });
  expect(scrape.value('filesystem_avail_bytes')).toBeLessThan(scrape.value('filesystem_size_bytes'));
});

test('only what nothing will read again is dead weight', async () => {
  const machine = await Machine.healthy('with space');
  const file = (path, days) => (machine.write(path, randomBytes(20_000), machine.now - days * DAY), path);
  const inData = (name, days) => file(join(machine.dataDir, name), days);
  const cache = join(machine.claudeDir, 'plugins/cache/thedotmack/claude-mem');
  const transcripts = join(machine.claudeDir, 'projects/-home--claude-mem-observer-sessions');
  const logs = [inData('logs/claude-mem-old.log', 30.5)];
  const copies = [
    inData('claude-mem.db.bak-cwd-remap-1780000000000', 14.5),
    inData('backups/claude-mem-pre-12.4.3-2026-07-01T08-00-00-000Z.db-wal', 99),
  ];
  inData('logs/claude-mem-2020-01-01.log', 29.5);
  inData('claude-mem.db.bak-cwd-remap-1790000000000', 13.5);
  for (const mine of ['backups/mine.db', 'claude-mem.db.bak-mine', 'backups/claude-mem-pre-edit.db'])
    inData(mine, 99);
  const oldTranscript = file(join(transcripts, 'old.jsonl'), 31);
  file(join(transcripts, 'new.jsonl'), 1);
  for (const version of ['12.0.0', '13.20.0']) file(join(cache, version, 'bundle.js'), 1);
  machine.health.version = '13.20.0';
  machine.sql('CREATE TABLE filler AS SELECT randomblob(400000); DROP TABLE filler');
  const freePages = machine.inStore((store) => store.pragma('freelist_count', { simple: true }));
  const scrape = machine.exporter();

  const before = await scrape();
  expect(before.by('component', 'disk_reclaimable_bytes')).toEqual({
    logs: du(...logs),
    backups: du(...copies),
    database: freePages * 4096,
    plugin_cache: du(join(cache, '12.0.0')),
    observer_transcripts: du(oldTranscript),
  });
  expect(before.value('external_disk_bytes', { component: 'observer_transcripts' })).toBe(du(transcripts));
});

test.each([
  ['logs', 'logs/0.log'],
  ['backups', 'backups/claude-mem-pre-12.4.3-x.db'],
  ['backups', 'claude-mem.db.bak-cwd-remap-1'],
  ['index', 'chroma'],
])('among many files, %s loses %s on the next scrape', async (component, name) => {
  const machine = await Machine.healthy();
  const logs = Array.from({ length: 150 }, (_, day) => `logs/${day}.log`);
  for (const file of [...logs, 'backups/claude-mem-pre-12.4.3-x.db', 'claude-mem.db.bak-cwd-remap-1'])
    machine.write(join(machine.dataDir, file), 'text');
  const scrape = machine.exporter();
  const before = (await scrape()).value('disk_files', { component });

  fs.rmSync(join(machine.dataDir, name), { recursive: true });
  expect((await scrape()).value('disk_files', { component })).toBe(before - 1);
});

test('among many files, one that grows is measured again after 5 minutes, not by every scrape', async () => {
  const machine = await Machine.healthy();
  const logs = join(machine.dataDir, 'logs');
  for (let day = 0; day < 150; day++) machine.write(join(logs, `${day}.log`), 'text');
  const scrape = machine.exporter();
  const size = async () => (await scrape()).value('disk_bytes', { component: 'logs' });
  const before = await size();

  fs.appendFileSync(join(logs, '0.log'), randomBytes(50_000));
  expect(await size()).toBe(before);
  machine.now += 5 * MINUTE;
  await eventually(async () => expect(await size()).toBe(du(logs)));
});

test('a damaged database hides no size, and leaves the dead weight unknown', async () => {
  const machine = await Machine.healthy();
  fs.writeFileSync(machine.database, 'damaged'.repeat(99));
  const { DiskReclaimable, IndexBloated } = await machine.check();
  expect([DiskReclaimable.status, IndexBloated.status]).toEqual(['unknown', 'ok']);
});

test('a linked database, index and logs are measured where they lie', async () => {
  const machine = await Machine.healthy();
  const inData = (name) => join(machine.dataDir, name);
  machine.write(inData('logs/old.log'), randomBytes(50_000), machine.now - 40 * DAY);
  const [database, chroma, logs] = ['claude-mem.db', 'chroma', 'logs'].map((name) =>
    moveAndLink(machine, inData(name), name),
  );
  machine.write(`${database}-shm`, randomBytes(32_768));
  const scrape = await machine.scrape();
  expect(scrape.by('component', 'disk_bytes')).toMatchObject({
    database: du(database, `${database}-shm`),
    index: du(chroma, inData('chroma-sync-state.json')),
    logs: du(logs),
  });
  expect(scrape.value('disk_reclaimable_bytes', { component: 'logs' })).toBe(du(join(logs, 'old.log')));
});

test('a file that plugin versions share counts once, and is dead only where none of them is in use', async () => {
  const machine = await Machine.healthy();
  const cache = join(machine.claudeDir, 'plugins/cache/thedotmack/claude-mem');
  const [used, old, older] = [CURRENT, '12.1.0', '12.0.0'].map((version) => join(cache, version));
  // The newest two are kept.
  fs.mkdirSync(join(cache, '13.0.0'));
  for (const [name, first, second] of [
    ['live.js', used, old],
    ['dead.js', older, old],
  ]) {
    machine.write(join(first, name), randomBytes(100_000));
    fs.mkdirSync(second, { recursive: true });
    fs.linkSync(join(first, name), join(second, name));
  }
  const measure = async (name) => (await machine.scrape()).value(name, { component: 'plugin_cache' });
  const [size, dead] = [await measure('external_disk_bytes'), await measure('disk_reclaimable_bytes')];
  const before = du(cache);
  expect(size).toBe(before - fs.statSync(cache).blocks * 512);
  for (const folder of [old, older]) fs.rmSync(folder, { recursive: true });
  expect(dead).toBe(before - du(cache));
});

test('an old plugin version is no dead weight while a session that loaded it is open', async () => {
  const machine = await Machine.healthy();
  const old = join(machine.claudeDir, 'plugins/cache/thedotmack/claude-mem/12.0.0');
  const dead = async () =>
    (await machine.scrape()).value('disk_reclaimable_bytes', { component: 'plugin_cache' });
  fs.mkdirSync(join(old, '../13.0.0'));
  // No system gives out a pid this high.
  machine.write(join(old, '.in_use', '2000000000'), '{}');
  expect(await dead()).toBe(du(old));
  machine.write(join(old, '.in_use', String(process.pid)), '{}');
  expect(await dead()).toBe(0);
});

test('a lost+found is counted and passed over, but unreadable logs are no zero', async () => {
  const machine = await Machine.healthy();
  const folders = ['lost+found', 'chroma/lost+found', 'logs'].map((name) => join(machine.dataDir, name));
  for (const folder of folders) fs.mkdirSync(folder);
  const undo = makeUnreadable(...folders.slice(0, 2));
  expect(valuesOf(await machine.scrape(), 'disk_bytes', 'disk_unreadable_folders')).toEqual([
    du(machine.dataDir),
    2,
  ]);
  undo();
  makeUnreadable(folders[2]);
  expect((await machine.scrape()).failed).toEqual(['diagnosis', 'disk']);
});

test.each([
  ['15.6.0', '90', 2],
  ['15.7.0', '90', 1],
  ['15.7.0', '0', 0],
])('%s, told to keep logs for %s days, has %i dead', async (version, days, dead) => {
  const machine = await installOf(version, { LOG_RETENTION_DAYS: days });
  const log = (age) => join(machine.dataDir, `logs/${age}.log`);
  for (const age of [60, 120]) machine.write(log(age), 'text', machine.now - age * DAY);
  expect((await machine.scrape()).value('disk_reclaimable_bytes', { component: 'logs' })).toBe(
    dead * du(log(60)),
  );
});

test('media and automatic backups have their components, and are never dead weight', async () => {
  const machine = await Machine.healthy();
  for (const name of ['media-v1/a.png', 'deliverables/a.pdf', 'backups/auto/claude-mem-1.db'])
    machine.write(join(machine.dataDir, name), 'text', machine.now - 400 * DAY);
  const scrape = await machine.scrape();
  expect(scrape.by('component', 'disk_files')).toMatchObject({ media: 2, backups: 1 });
  expect(scrape.value('disk_reclaimable_bytes')).toBe(0);
});

test.runIf(process.platform === 'linux').each([
  ['Node gives it', true],
  ['Node gives only the transfer size', false],
])('free space is counted in fragments where %s', async (_case, isGiven) => {
  const machine = await Machine.healthy();
  const fragment = Number(execFileSync('stat', ['-f', '-c', '%S', machine.database]));
  const volume = {
    type: 1,
    bsize: 256 * fragment,
    blocks: 1000,
    bavail: 10,
    frsize: isGiven ? fragment : undefined,
  };
  const spy = vi.spyOn(fs, 'statfsSync').mockReturnValue(volume);
  onTestFinished(() => spy.mockRestore());
  expect(valuesOf(await machine.scrape(), 'filesystem_avail_bytes', 'filesystem_size_bytes')).toEqual([
    10 * fragment,
    1000 * fragment,
  ]);
});

test("uv's leftover folders are counted without being opened", async () => {
  const machine = await Machine.healthy();
  const folders = ['builds-v0/.tmpA', 'builds-v0/.tmpB', '.tmpC', 'builds-v0/kept'].map((name) =>
    join(machine.home, '.cache/uv', name),
  );
  for (const folder of folders) fs.mkdirSync(folder, { recursive: true });
  machine.write(join(machine.home, '.cache/uv/.tmpFile'), '');
  makeUnreadable(...folders);
  expect((await machine.scrape()).value('uv_leftover_folders')).toBe(0);
  machine.now += DAY;
  expect((await machine.scrape()).value('uv_leftover_folders')).toBe(3);
  machine.environment.UV_CACHE_DIR = join(machine.home, 'elsewhere');
  expect((await machine.scrape()).value('uv_leftover_folders')).toBe(0);
});
