import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { asWords, runCli } from '../support/cli.js';
import { changedFiles, done, filesOf, refused } from '../support/fixer.js';
import { killWriter } from '../support/installs.js';
import { scratchFile } from '../support/scratch.js';
import { rowsIn, select, textsIn } from './oracle.js';
import { BACKUP, MIGRATION_COPY, SYNC, TABLES, damagePage, realInstall } from './real-install.js';

const UNSENT =
  'SELECT title FROM observations WHERE synced_at IS NULL AND origin_device_id IS NULL ORDER BY 1';
const together = (...lists) => lists.flat().sort();

/** An install with a backup, whose database was then made anew. */
async function lost(options, prepare = () => undefined) {
  const install = await realInstall(options);
  install.work();
  prepare(install);
  const rows = install.rows();
  install.copyTo(BACKUP);
  install.makeAnew();
  return Object.assign(install, { lostRows: rows });
}

/** By the command, which alone takes `--from`. */
async function restoreFrom({ machine, fixer }, path) {
  fixer.stopWorker();
  const flags = asWords(machine.flags).filter((word) => !word.startsWith('--web.'));
  const words = ['fix', 'restore-backup', `--from=${path}`, ...flags];
  const { code, stdout } = await runCli(words, { HOME: machine.home, PATH: '' });
  return { code, output: stdout };
}

describe('the sources', () => {
  test('of each sort are all read and left as they are, and a second run adds nothing', async () => {
    const install = await realInstall();
    install.removeIndex();
    const names = [
      BACKUP,
      MIGRATION_COPY,
      'claude-mem.db.bak-cwd-remap-1780000000000',
      'backups/mine.db',
      'backups/exporter/replaced-2026-01-01T00-00-00-000Z.db',
      ...[1, 2, 3].map((day) => `backups/exporter/claude-mem-2026-01-0${day}T00-00-00-000Z-13.25.3.db`),
    ];
    const wanted = [];
    for (const name of names) {
      install.work(2, { isIndexed: false });
      const path = install.copyTo(name);
      if (name.includes('replaced')) killWriter(path, "UPDATE user_prompts SET prompt_text = 'in the log'");
      wanted.push(...rowsIn(path));
      install.makeAnew();
    }
    const before = filesOf(install.machine);
    expect(await install.restore()).toEqual(done(`Added ${wanted.length} rows`));
    expect(install.rows()).toEqual(wanted.sort());
    const after = filesOf(install.machine);
    expect(changedFiles(before, after)).toEqual([
      '.claude-mem/backups/exporter/claude-mem-TIME-13.25.3.db',
      '.claude-mem/claude-mem-exporter.json',
      '.claude-mem/claude-mem.db',
    ]);
    expect(await install.restore()).toEqual(done(/No source holds a row to add.*such rows would come back/));
    expect(changedFiles(after, filesOf(install.machine))).toEqual([]);
  });

  test.each([
    ['13.25.3-reset', 'chroma'],
    ['13.15.0-clean', 'chroma.replaced-2026-01-01T00-00-00-000Z'],
    ['13.4.0-restarted', 'vector-db'],
  ])('the index of %s in %s/ alone gives back every text that it holds', async (name, folder) => {
    const install = await realInstall({ name });
    const [texts, rows] = [textsIn(install.machine.indexFile), install.rows()];
    fs.renameSync(install.path('chroma'), install.path(folder));
    install.makeAnew();
    expect((await install.restore()).code).toBe(0);
    expect(texts.size).toBeGreaterThan(15);
    expect([...textsIn(install.database)]).toEqual(expect.arrayContaining([...texts]));
    expect(rows).toEqual(expect.arrayContaining(install.rows()));
  });

  test("a copy's row wins over the index's, keyword search finds it, and the loss is over", async () => {
    const install = await lost();
    install.machine.write(install.path('state/context-cache/shop.md'), 'no memory');
    expect((await install.machine.report()).plan[0].id).toBe('restore-backup');
    expect((await install.restore()).code).toBe(0);
    const found = `SELECT generated_by_model FROM observations
      WHERE id IN (SELECT rowid FROM observations_fts('turn1'))`;
    expect([install.rows(), install.column(found)]).toEqual([install.lostRows, ['haiku']]);
    expect([install.column('PRAGMA foreign_key_check'), install.has('state/context-cache')]).toEqual([
      [],
      false,
    ]);
    expect((await install.machine.check()).RowsLost.verdict).toBe('ok');
  });

  test("a field that only a copy's rows have gets its default in the index's", async () => {
    const install = await realInstall();
    install.sql('UPDATE observations SET discovery_tokens = 7');
    install.copyTo(BACKUP);
    install.work(2);
    install.makeAnew();
    await install.restore();
    const tokens = 'SELECT DISTINCT discovery_tokens FROM observations ORDER BY id';
    expect(select(install.database, tokens)).toEqual([[7], [0]]);
  });

  test('a row is the same under another id, project and session', async () => {
    const install = await realInstall();
    install.copyTo(MIGRATION_COPY);
    install.removeIndex();
    install.sql(`UPDATE sdk_sessions SET memory_session_id = 'new' || id;
      UPDATE observations SET id = id + 100, project = 'renamed'`);
    expect(await install.restore()).toEqual(done('No source holds'));
  });

  test('one that is partly unreadable gives the rest, and is named', async () => {
    const install = await lost({}, (one) => one.work(60, { isIndexed: false }));
    damagePage(install.path(BACKUP), 'observations');
    damagePage(install.path(BACKUP), 'sync_launch_exclusions');
    install.machine.write(install.path('backups/torn.db'), 'no database');
    const readable = textsIn(install.path(BACKUP));
    const { output } = await install.restore();
    expect(output).toMatch(/Not all of \S+daily.db could be read: .*table observations is damaged/);
    expect(output).toMatch(/Not all of \S+torn.db could be read/);
    expect(install.rows().length).toBeLessThan(install.lostRows.length);
    expect([...textsIn(install.database)]).toEqual(expect.arrayContaining([...readable]));
  });

  test.each([
    ['a copy', BACKUP, 'claude-mem.db'],
    ['an index that is read later', 'chroma.replaced-2026-01-01/chroma.sqlite3', 'chroma/chroma.sqlite3'],
    ['nothing', 'unread', 'claude-mem.db'],
  ])('a fragment that the index kept of a row which %s holds whole', async (holder, to, from) => {
    const install = await realInstall();
    install.makeAnew();
    install.machine.inIndex((index) => index.exec('DELETE FROM embedding_metadata; DELETE FROM embeddings'));
    install.work(1, { facts: 3 });
    install.machine.write(install.path(to), fs.readFileSync(install.path(from)));
    install.makeAnew();
    install.work(1);
    await install.restore();
    const facts = install.column(
      "SELECT json_array_length(facts) FROM observations WHERE title = 's1 turn0'",
    );
    expect(facts).toEqual([holder === 'nothing' ? 2 : 3]);
  });

  test('of a newer release give an older one all that it has a table for', async () => {
    const [install, newer] = [await realInstall({ name: '13.4.0-restarted' }), await realInstall()];
    const wanted = together(install.rows(), newer.rows());
    newer.addToolCall('call');
    install.machine.write(install.path('backups/laptop.db'), fs.readFileSync(newer.database));
    expect([await install.restore(), install.rows()]).toEqual([done('Raw tool calls are left out'), wanted]);
  });

  test('raw tool calls come back, and point at their observation under its new id', async () => {
    const install = await lost({}, (one) => one.addToolCall('call'));
    install.work(20, { isIndexed: false });
    await install.restore();
    const sql = 'SELECT title FROM tool_uses t JOIN observations o ON o.id = t.observation_id';
    expect(install.column(sql)).toEqual(['s1 turn2']);
  });
});

describe('--from', () => {
  test("adds another machine's rows, of an older release, whose ids a note of ours names", async () => {
    const [install, other] = [
      await realInstall({ settings: SYNC }),
      await realInstall({ name: '13.9.3-clean' }),
    ];
    install.sql(`UPDATE observations SET synced_at = 1; INSERT INTO sync_content_outbox
      VALUES (1, 'e', 'observation', '2', '2', '', '', 1, ${install.machine.now})`);
    const wanted = together(install.rows(), other.rows());
    expect(await restoreFrom(install, other.database)).toEqual(done(`From ${other.database}`));
    expect([install.rows(), install.column(UNSENT)]).toEqual([wanted, []]);
  });

  test('refuses a file that is no claude-mem database, by its name', async () => {
    const install = await realInstall();
    for (const path of [scratchFile('notes.db', 'text'), install.machine.indexFile])
      expect(await restoreFrom(install, path)).toEqual(refused(`${path} is no claude-mem database`));
  });
});

describe('what was removed on purpose stays removed:', () => {
  test("a session that 16 notes as deleted, but not what followed it, past 16's own triggers", async () => {
    const install = await realInstall({ release: '16.0.1' });
    const name = install.work();
    install.addToolCall('early');
    install.copyTo(BACKUP);
    install.deleteSession(name);
    install.work(2, { name });
    install.addToolCall('late');
    const wanted = install.rows();
    install.copyTo('backups/later.db');
    install.makeAnew();
    expect(await install.restore()).toEqual(done('removed on purpose: 10 rows'));
    expect(install.rows()).toEqual(wanted);
    expect(install.column("SELECT count(*) FROM observation_files WHERE path = 'a.ts'")).toEqual([2]);
  });

  test.each([
    ['its outbox', "sync_content_outbox VALUES (1, 'e', 'observation', '2', '2', '', '', 1, 2e12)"],
    ['its heads', "sync_entity_heads VALUES ('e', 'observation', 'me', '2', '2', '', 1, 2e12)"],
  ])('a row that sync notes as deleted in %s', async (_where, note) => {
    const install = await realInstall({ settings: { ...SYNC, CLOUD_SYNC_DEVICE_ID: 'me' } });
    install.copyTo('backups/mine.db');
    install.sql(`DELETE FROM observations WHERE id IN (1, 2); INSERT INTO ${note}`);
    await install.restore();
    expect(install.column('SELECT id FROM observations WHERE id <= 2')).toEqual([1]);
  });

  test("the observer's own sessions, and duplicates, which migrations purged", async () => {
    const install = await realInstall();
    const wanted = install.rows();
    install.copyTo(BACKUP);
    install.work(2, { project: 'observer-sessions' });
    install.sql(`INSERT INTO observations (memory_session_id, project, type, title, narrative, created_at, created_at_epoch)
      SELECT memory_session_id, project, type, title, narrative, '', created_at_epoch + 1 FROM observations WHERE id = 1`);
    install.copyTo(MIGRATION_COPY);
    install.makeAnew();
    await install.restore();
    expect(install.rows()).toEqual(wanted);
  });

  test('a duplicate whose twin the database still holds', async () => {
    const install = await realInstall();
    const wanted = install.rows();
    install.sql(`INSERT INTO observations (memory_session_id, project, type, title, narrative, created_at, created_at_epoch)
      SELECT memory_session_id, project, type, title, narrative, '', created_at_epoch + 1 FROM observations WHERE id = 1`);
    install.copyTo(MIGRATION_COPY);
    install.sql('DELETE FROM observations WHERE content_hash IS NULL');
    expect(await install.restore()).toEqual(done('removed on purpose: 1 row'));
    expect(install.rows()).toEqual(wanted);
  });

  test('a duplicate that comes back together with the row that it repeats', async () => {
    const install = await realInstall();
    const wanted = install.rows();
    install.sql(`INSERT INTO observations (memory_session_id, project, type, title, narrative, created_at, created_at_epoch)
      SELECT memory_session_id, project, type, title, narrative, '', created_at_epoch + 1 FROM observations WHERE id = 1`);
    install.copyTo(MIGRATION_COPY);
    install.makeAnew();
    expect(await install.restore()).toEqual(done('removed on purpose: 1 row'));
    expect(install.rows()).toEqual(wanted);
  });
});

describe('ids', () => {
  test('are kept where they are free, and none is given twice', async () => {
    const install = await lost();
    install.machine.setMarks('shop', { observations: 500 });
    const all = 'SELECT title, id FROM observations';
    const old = select(install.path(BACKUP), all);
    install.work(2, { isIndexed: false });
    await install.restore();
    const expected = old.map(([title, id]) => [title, id > 2 ? id : 500 + id]);
    expect(select(install.database, all)).toEqual(expect.arrayContaining(expected));
  });

  test.each([
    ['is deleted once every row is in', {}, undefined, false],
    ['stays where a new one costs money', { CHROMA_EMBEDDING_FUNCTION: 'openai' }, undefined, true],
    ['goes once the user agrees to pay', { CHROMA_EMBEDDING_FUNCTION: 'openai' }, [true, true], false],
  ])('an index that points at wrong rows %s', async (_case, settings, answers, stays) => {
    const install = await lost({ settings });
    install.work(2, { isIndexed: false });
    const wanted = together(install.lostRows, install.rows());
    let rowsAtStop;
    install.fixer.onEvent = (event) => event.endsWith(' stop') && (rowsAtStop ??= install.rows());
    expect((await install.restore(answers)).code).toBe(0);
    expect([rowsAtStop, install.has('chroma/chroma.sqlite3')]).toEqual([wanted, stays]);
  });
});

test('with sync on, only a row that waited under its own id is still sent', async () => {
  const install = await lost({ settings: SYNC }, (one) =>
    one.sql(`UPDATE observations SET synced_at = 1 WHERE id NOT IN (1, 2, 3);
      INSERT INTO sync_launch_exclusions VALUES ('observation', '3', '1')`),
  );
  install.work(1, { isIndexed: false });
  // A row that only the index holds.
  install.sql("UPDATE sqlite_sequence SET seq = 50 WHERE name = 'observations'");
  install.work(1);
  install.sql('DELETE FROM observations WHERE id = 51');
  await install.restore();
  expect(install.column(UNSENT)).toEqual(['s2 turn0', 't2']);
  const excluded = `SELECT title FROM observations WHERE CAST(id AS TEXT) IN
    (SELECT origin_local_id FROM sync_launch_exclusions WHERE kind = 'observation') ORDER BY 1`;
  expect(install.column(excluded)).toEqual(['s3 turn0', 't1', 't3']);
});

test.each([
  ['a required column kind', 'ALTER TABLE observations ADD kind TEXT NOT NULL'],
  ['a foreign key from team to teams', 'ALTER TABLE sdk_sessions ADD team REFERENCES teams (id)'],
  [
    'a trigger prune',
    'CREATE TRIGGER prune AFTER INSERT ON user_prompts BEGIN DELETE FROM observations; END',
  ],
])('a layout with %s is not written to', async (words, statement) => {
  const install = await lost();
  install.sql(statement);
  const before = filesOf(install.machine);
  expect(await install.restore()).toEqual(refused(words));
  expect(changedFiles(before, filesOf(install.machine))).toEqual([]);
});

test('it shows the rows by source, project and date, and changes nothing without consent', async () => {
  const install = await lost();
  const before = filesOf(install.machine);
  const shown =
    /From \S+daily.db:\n.*alpha.*\n.*\n.*\n +shop: 3 observations, 3 summaries and 3 prompts, 2026-12-2\d\n/;
  const declined = await install.restore([false]);
  expect(declined).toEqual(done(shown));
  expect(declined.output).toMatch(/would come back.*Restore\?.*Left/s);
  expect(declined.output).not.toContain('turn0');
  expect(await install.fixer.fix({ step: 'restore-backup', dryRun: true })).toEqual(done(shown));
  expect(await install.fixer.fix({ yes: true })).toEqual(done(/your choice.*fix restore-backup/));
  expect(changedFiles(before, filesOf(install.machine))).toEqual([]);
});

describe('the worker', () => {
  test('goes on writing where it waits for a lock, and a row that it stores meanwhile is not doubled', async () => {
    const install = await realInstall();
    const wanted = install.rows();
    install.sql('CREATE TABLE late AS SELECT * FROM observations WHERE id = 1');
    install.sql('DELETE FROM observations WHERE id IN (1, 2)');
    install.fixer.onEvent = (event) =>
      /Backed up/.test(event) && install.sql('INSERT INTO observations SELECT * FROM late');
    expect(await install.restore()).toEqual(done('Added 1 row'));
    expect([install.rows(), install.fixer.verbs]).toEqual([wanted, '']);
  });

  test('gets the lock between the transactions of a large restore', async () => {
    const install = await lost({}, (whole) => whole.work(1597));
    const counts = new Set();
    install.fixer.onEvent = (event) => {
      if (event !== 'pause') return;
      install.sql('UPDATE sdk_sessions SET status = status');
      counts.add(install.column("SELECT count(*) FROM observations WHERE project = 'shop'")[0]);
    };
    expect(await install.restore()).toEqual(done('Added'));
    expect([...counts]).toEqual([expect.toSatisfy((count) => count > 0 && count < 1600), 1600]);
    expect(install.rows()).toEqual(install.lostRows);
  });

  test('of a release that does not wait is stopped, and again where a hook starts one', async () => {
    const install = await realInstall({ name: '13.9.3-clean', settings: { CHROMA_ENABLED: 'false' } });
    const [{ fixer }, wanted] = [install, install.rows()];
    install.copyTo(BACKUP);
    install.makeAnew();
    const rowsAtStops = [];
    fixer.onEvent = (event) => {
      if (event.endsWith(' stop')) rowsAtStops.push(install.rows().length);
      if (/Stopped/.test(event) && rowsAtStops.length === 1) fixer.startWorker();
    };
    expect((await install.restore()).code).toBe(0);
    expect([rowsAtStops, install.rows(), fixer.verbs]).toEqual([[0, 0], wanted, 'stop,stop,start']);
  });
});

describe('a database that SQLite cannot use', () => {
  const SCHEMA = 'SELECT name FROM sqlite_schema ORDER BY 1';

  test.each(['observations', 'idx_observations_project', 'sdk_sessions'])(
    'for a damaged page of %s is rebuilt with every table, and the old file is kept',
    async (damaged) => {
      const install = await realInstall({ release: '16.0.1' });
      install.work(60);
      install.sql("INSERT INTO work_state_entries VALUES (7, 'to do')");
      const [rows, schema] = [install.rows(), install.column(SCHEMA)];
      damagePage(install.database, damaged);
      const old = fs.readFileSync(install.database);
      expect((await install.machine.check()).StoreDamaged.verdict).toBe('failing');
      expect(await install.restore()).toEqual(done('Rebuilt the database'));
      expect([install.rows(), install.column(SCHEMA)]).toEqual([rows, schema]);
      expect(install.column('SELECT * FROM work_state_entries')).toEqual([7, 'to do']);
      expect(install.column('PRAGMA integrity_check')).toEqual(['ok']);
      expect(install.column('PRAGMA foreign_key_check')).toEqual([]);
      const kept = install.filesLike(/db\.re[^/]*Z$/).map((name) => fs.readFileSync(install.path(name)));
      expect(kept.map((content) => content.equals(old))).toEqual([true]);
    },
  );

  test('keeps a table of more columns than a statement for a whole page could take', async () => {
    const install = await realInstall();
    install.work(60);
    const columns = Array.from({ length: 70 }, (_, index) => `i + ${index} AS c${index}`);
    install.sql(`CREATE TABLE wide AS
      WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 600) SELECT ${columns} FROM n`);
    const values = install.column('SELECT * FROM wide');
    damagePage(install.database, 'observations');
    expect(await install.restore()).toEqual(done('Rebuilt the database'));
    expect(install.column('SELECT * FROM wide')).toEqual(values);
  });

  test('keeps what a worker stores, and leaves none on the old file, though a hook starts one', async () => {
    const install = await realInstall();
    const { fixer, machine } = install;
    damagePage(install.database, 'sync_state');
    let stops = 0;
    fixer.onEvent = (event) => {
      // It began between the last look and the swap.
      if (/Rebuilt the database/.test(event)) fixer.startWorker();
      if (!event.endsWith(' stop')) return;
      // The second worker has the old file open.
      if (++stops === 2) machine.database = install.path(install.filesLike(/db\.replaced.*Z$/)[0]);
      if (stops <= 2) install.work(1, { isIndexed: false });
      machine.database = install.database;
    };
    expect((await install.restore()).code).toBe(0);
    expect(install.column("SELECT title FROM observations WHERE title LIKE 's%' ORDER BY id")).toEqual([
      's1 turn0',
      's2 turn0',
    ]);
    expect([fixer.verbs, fixer.isRunning]).toEqual(['stop,stop,start', true]);
  });

  test('for a damaged log keeps the rows that only the log holds, also under --yes', async () => {
    const install = await realInstall();
    const spoil = "UPDATE sqlite_schema SET rootpage = 2 WHERE name = 'observations_fts_docsize'";
    const store = install.machine.inStore((one) => new one.constructor(install.database));
    store.unsafeMode().exec(`UPDATE user_prompts SET prompt_text = 'in the log' WHERE id = 1;
      PRAGMA writable_schema = ON; ${spoil}`);
    const files = ['', '-wal'].map((end) => [
      install.database + end,
      fs.readFileSync(install.database + end),
    ]);
    store.close();
    for (const [path, content] of files) fs.writeFileSync(path, content);
    expect(await install.fixer.fix({ yes: true })).toEqual(done('Rebuilt the database'));
    expect(install.column('SELECT prompt_text FROM user_prompts WHERE id = 1')).toEqual(['in the log']);
  });

  test('or that is gone takes its tables from a copy, and with no copy says how to get them', async () => {
    const install = await realInstall();
    const rows = install.rows();
    install.fixer.stopWorker();
    fs.renameSync(install.database, join(install.machine.home, 'away.db'));
    expect(await install.restore()).toEqual(refused('claude-mem@13.25.3 start.*before you send a prompt'));
    install.machine.write(install.path(BACKUP), fs.readFileSync(join(install.machine.home, 'away.db')));
    expect([(await install.restore()).code, install.rows()]).toEqual([0, rows]);
    expect(fs.statSync(install.database).mode & 0o777).toBe(0o600);
  });

  test('for a hot journal is rolled back, and not rebuilt', async () => {
    const install = await realInstall({ name: '13.9.3-clean' });
    const rows = install.rows();
    const deletes = TABLES.map((table) => `DELETE FROM ${table};`).join('');
    const spill = 'CREATE TABLE large AS SELECT zeroblob(1e6)';
    killWriter(
      install.database,
      `PRAGMA journal_mode = DELETE; PRAGMA cache_size = 1; BEGIN; ${deletes} ${spill}`,
    );
    fs.utimesSync(`${install.database}-journal`, 1, 1);
    expect(await install.restore()).toEqual(refused('roll-back-journal first'));
    expect(await install.fixer.fix({ step: 'roll-back-journal' })).toEqual(done('Rolled the journal back'));
    expect([install.rows(), install.filesLike(/journal|replaced/)]).toEqual([rows, []]);
  });
});
