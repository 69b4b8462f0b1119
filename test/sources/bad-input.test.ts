import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOUR } from '../../exporter/base/time.js';
import { Machine } from '../support/machine.js';

const DAMAGE = {
  garbage: (path) => fs.writeFileSync(path, 'SECRET and no more'.repeat(500)),
  'cut in half': (path) => fs.truncateSync(path, Math.floor(fs.statSync(path).size / 2)),
  'a folder': (path) => (fs.rmSync(path), fs.mkdirSync(path)),
  'a named pipe': (path) => (fs.rmSync(path), execFileSync('mkfifo', [path])),
  'a link to itself': (path) => (fs.rmSync(path), fs.symlinkSync(path, path)),
  'a link to nothing': (path) => (fs.rmSync(path), fs.symlinkSync(`${path}.gone`, path)),
  'huge and sparse': (path) => (fs.writeFileSync(path, ''), fs.truncateSync(path, 9e9)),
};

const FILES = [
  ['.claude-mem/claude-mem.db', 'store', 'stored_rows'],
  ['.claude-mem/chroma/chroma.sqlite3', 'index', 'indexed_rows'],
  ['.claude-mem/chroma-sync-state.json', 'watermarks', 'backlog_idle_seconds'],
  ['.claude-mem/settings.json', 'routing', 'routing_expected'],
  ['.claude-mem/observer-health.json', 'observer', 'observer_consecutive_failures'],
  ['.claude/settings.json', 'scope', 'plugin_enabled_globally'],
  ['.claude/plugins/installed_plugins.json', 'version', 'version_info'],
];

// Settings that do not parse are a finding of their own, since claude-mem and Claude Code go on without them.
const CASES = FILES.flatMap(([file, ...more]) =>
  Object.keys(DAMAGE).map((damage) => [file, damage, ...more]),
).filter(
  ([file, damage]) => !(file.endsWith('/settings.json') && ['garbage', 'cut in half'].includes(damage)),
);

test.each(CASES)(
  '%s, when %s, fails its collector, is logged once, and recovers',
  async (file, damage, collector, metric) => {
    const machine = await Machine.healthy();
    machine.write(join(machine.dataDir, 'observer-health.json'), { consecutiveFailures: 0 });
    machine.addRows({ kind: 'summary', project: 'shop', at: machine.now - HOUR, isIndexed: false });
    const path = join(machine.home, file);
    const whole = fs.readFileSync(path);
    const scrape = machine.exporter();
    const before = await scrape();

    DAMAGE[damage](path);
    await scrape();
    const during = await scrape();
    expect(during.failed).toContain(collector);
    expect(during.value(metric)).toBeUndefined();
    expect(during.failed).not.toContain('worker');
    expect(machine.logged.filter((line) => line.collector === collector)).toEqual([
      {
        level: 'warn',
        message: 'collector failed',
        collector,
        cause: expect.stringContaining(path),
        fix: expect.stringMatching(/\w.*\.$/),
      },
    ]);
    expect(JSON.stringify(machine.logged)).not.toContain('SECRET');

    fs.rmSync(path, { recursive: true });
    fs.writeFileSync(path, whole);
    const after = await scrape();
    expect(after.failed).toEqual([]);
    expect(after.all(metric)).toEqual(before.all(metric));
  },
);

test('with no install yet, nothing reads as zero and nothing is created; an install is then picked up', async () => {
  const machine = await Machine.empty();
  const scrape = machine.exporter();
  const before = await scrape();
  expect(before.failed).toEqual([
    'capture',
    'disk',
    'dropped',
    'excess',
    'fulltext',
    'index',
    'loss',
    'observations',
    'routing',
    'store',
    'tokens',
    'watermarks',
    'integrity',
  ]);
  expect(before.errors.get('store').fix).toContain('Install claude-mem');
  expect(before.text).not.toMatch(/_rows|disk_bytes/);
  expect(fs.existsSync(machine.home)).toBe(false);

  machine.sql('SELECT 1');
  const after = await scrape();
  expect(after.failed).toEqual([]);
  expect(after.by('kind', 'stored_rows')).toEqual({ observation: 0, summary: 0, prompt: 0 });
});

test.each([
  ['ALTER TABLE observations RENAME COLUMN project TO workspace', 'observations has no column project'],
  ['DROP TABLE user_prompts', 'it has no table user_prompts'],
  ['DROP TABLE sdk_sessions', 'not understood'],
])('an unknown schema is named: %s', async (change, cause) => {
  const machine = await Machine.healthy();
  machine.sql(change);
  expect((await machine.scrape()).errors.get('store')).toMatchObject({
    message: expect.stringContaining(cause),
    fix: expect.stringContaining('Upgrade'),
  });
});

test.each([
  'ALTER TABLE embeddings RENAME TO vectors',
  "UPDATE segments SET scope = 'RECORD'",
  "UPDATE embeddings SET embedding_id = 'v2:' || embedding_id",
])('an index that is not understood is an error and not an empty index: %s', async (change) => {
  const machine = await Machine.healthy();
  machine.inIndex((index) => index.exec(change));
  expect((await machine.scrape()).failed).toEqual(['index', 'watermarks']);
});

test('a home with spaces, accents and URI characters is read like any other', async () => {
  const scrape = await (await Machine.healthy('Zoë #1 ?100% $&')).scrape();
  expect([scrape.failed, scrape.value('indexed_rows')]).toEqual([[], 95]);
});

test('projects keep awkward names, and their own watermarks', async () => {
  const machine = await Machine.empty();
  const names = ['__proto__', 'constructor', 'say "hi"', 'a,kind="b"', 'two\nlines', 'back\\slash', '日本語'];
  for (const project of names) {
    machine.addRows({ kind: 'observation', project, at: 1, isIndexed: false });
    machine.addRows({ kind: 'observation', project, at: 1 });
  }
  const stranded = (await machine.scrape()).all('unindexed_rows', { state: 'stranded', kind: 'observation' });
  expect(stranded.map(({ labels, value }) => [labels.project, value])).toEqual(
    names.map((name) => [name, 1]),
  );
});

test('settings with a BOM, CRLF, nesting and unquoted numbers read like clean ones', async () => {
  const machine = await Machine.healthy();
  machine.write(
    join(machine.dataDir, 'settings.json'),
    '\uFEFF{\r\n"CLAUDE_MEM_MODEL": "ignored", "env": {\r\n"CLAUDE_MEM_MODEL": "opus", "CLAUDE_MEM_MAX_CONCURRENT_AGENTS": 5}}\r\n',
  );
  const scrape = await machine.scrape();
  expect([
    scrape.value('routing_info', { default_model: 'opus' }),
    scrape.value('observers_allowed'),
  ]).toEqual([1, 5]);
});
