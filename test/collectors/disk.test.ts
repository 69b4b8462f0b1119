import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY, MINUTE } from '../../exporter/base/time.js';
import { Machine } from '../support/machine.js';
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
    other: 3,
  });
  expect(scrape.value('filesystem_avail_bytes')).toBeLessThan(scrape.value('filesystem_size_bytes'));
});

test("only what nothing will read again is dead weight, and the fix's own commands delete just that", async () => {
  const machine = await Machine.healthy('with space');
  const file = (path, days) => (machine.write(path, randomBytes(20_000), machine.now - days * DAY), path);
  const inData = (name, days) => file(join(machine.dataDir, name), days);
  const cache = join(machine.claudeDir, 'plugins/cache/thedotmack/claude-mem');
  const transcripts = join(machine.claudeDir, 'projects/-home--claude-mem-observer-sessions');
  const logs = [inData('logs/claude-mem-old.log', 30.5)];
  const copies = [
    inData('claude-mem.db.bak-cwd-remap-1', 14.5),
    inData('backups/claude-mem-pre-12.4.3-x.db-wal', 99),
  ];
  const kept = [
    inData('logs/claude-mem-2020-01-01.log', 29.5),
    inData('claude-mem.db.bak-cwd-remap-2', 13.5),
    inData('backups/mine.db', 99),
  ];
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

  machine.write(join(machine.home, 'config.yml'), 'alerts: { ClaudeMemDiskReclaimable: { size: 1kB } }');
  const { fix } = (await machine.check({ 'config.file': join(machine.home, 'config.yml') })).DiskReclaimable;
  for (const [, command] of fix.matchAll(/`(.*?)`/g)) execFileSync('sh', ['-c', command]);
  expect([...logs, ...copies, ...kept].filter(fs.existsSync)).toEqual(kept);
  expect((await scrape()).by('component', 'disk_reclaimable_bytes')).toMatchObject({ logs: 0, backups: 0 });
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
