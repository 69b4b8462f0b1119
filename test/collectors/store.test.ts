import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { DAY } from '../../exporter/base/time.js';
import { installOf, killWriter, valuesOf } from '../support/installs.js';
import { CURRENT, Machine } from '../support/machine.js';

const SYNC = { CLOUD_SYNC_HUB_URL: 'hub', CLOUD_SYNC_TOKEN: 'token', CLOUD_SYNC_USER_ID: 'me' };

describe('damage', () => {
  const garble = (path) => fs.writeFileSync(path, fs.readFileSync(path).fill('garbage', 4096));
  const inLog = (machine, sql) => expect(killWriter(machine.database, sql)).toBe('');

  /** A log whose checksums hold, and whose pages belong to another database. */
  function foreignLog(machine) {
    const whole = fs.readFileSync(machine.database);
    machine.sql('CREATE TABLE filler AS SELECT randomblob(400000)');
    machine.addRows({ kind: 'observation', project: 'shop', at: 1, count: 2000, isIndexed: false });
    inLog(machine, 'INSERT INTO observations (narrative) SELECT zeroblob(300) FROM observations LIMIT 50');
    fs.writeFileSync(machine.database, whole);
  }

  test.each([
    ['nothing', () => undefined, { database: 0, log: 0, index: 0 }],
    ['the database', (machine) => garble(machine.database), { database: 1, log: 0 }],
    [
      'the database under a sound log',
      (machine) => (inLog(machine, 'PRAGMA user_version = 1'), garble(machine.database)),
      { database: 1, log: 0 },
    ],
    ['only the log', foreignLog, { database: 0, log: 1 }],
    ['the index', (machine) => garble(machine.indexFile), { database: 0, log: 0, index: 1 }],
  ])('to %s is placed rightly', async (_part, damage, expected) => {
    const machine = await Machine.healthy();
    damage(machine);
    expect((await machine.scrape()).by('part', 'store_damaged')).toEqual(expected);
  });

  test('is not claimed for a layout that is merely unknown', async () => {
    const machine = await Machine.healthy();
    machine.sql('DROP TABLE user_prompts');
    const scrape = await machine.scrape();
    expect([
      scrape.value('collector_success', { collector: 'integrity' }),
      scrape.value('store_damaged'),
    ]).toEqual([0, undefined]);
  });
});

test('both outboxes count, from their oldest change, and only where sync is set up', async () => {
  const machine = await installOf(CURRENT, SYNC);
  const outbox = async () =>
    valuesOf(await machine.scrape(), 'sync_outbox_rows', 'sync_outbox_oldest_timestamp_seconds');
  expect(await outbox()).toEqual([0, undefined]);
  machine.sql(`CREATE TABLE sync_outbox (created_at_epoch); INSERT INTO sync_outbox VALUES (5000), (9000);
    CREATE TABLE sync_content_outbox AS SELECT 7000 AS created_at_epoch`);
  expect(await outbox()).toEqual([3, 5]);
  machine.sql('DELETE FROM sync_outbox');
  expect(await outbox()).toEqual([1, 7]);
  machine.writeSettings({});
  expect(await outbox()).toEqual([undefined, undefined]);
});

describe('excess', () => {
  const FILL = `CREATE TABLE pending_messages (status, body);
    INSERT INTO pending_messages VALUES ('failed', zeroblob(4e6)), ('pending', zeroblob(3e6));
    CREATE TABLE tool_uses AS SELECT zeroblob(6e6) AS body, 1 AS observation_id;
    CREATE TABLE sync_outbox AS SELECT zeroblob(5e6) AS body, 1 AS created_at_epoch;
    INSERT INTO observations_fts_data VALUES (1e15, zeroblob(8e6))`;
  const megabytes = (scrape) =>
    Object.fromEntries(
      Object.entries(scrape.by('part', 'database_excess_bytes')).map(([part, bytes]) => [
        part,
        Math.round(bytes / 1e6),
      ]),
    );
  const ALL = { keyword_index: 8, queue: 7, tool_calls: 6, sync_outbox: 5 };

  async function bloated(version, settings) {
    const machine = await installOf(version, settings);
    machine.inStore((store) => store.unsafeMode().exec(FILL));
    return machine;
  }

  test.each([
    ['13.3.0', {}, { queue: 4 }],
    [CURRENT, SYNC, { sync_outbox: 0 }],
    ['13.36.0', { TOOL_USES_RETENTION_DAYS: '30' }, { tool_calls: 0 }],
  ])('leaves out what %s with %j still uses', async (version, settings, differences) => {
    expect(megabytes(await (await bloated(version, settings)).scrape())).toEqual({ ...ALL, ...differences });
  });

  test('is 0 as soon as a clean-up leaves a size that the rows explain', async () => {
    const machine = await bloated(CURRENT);
    const scrape = machine.exporter();
    expect(megabytes(await scrape())).toEqual(ALL);
    machine.sql('DELETE FROM pending_messages');
    expect((await scrape()).value('database_excess_bytes')).toBe(0);
  });
});

test.each([
  [{}, 2],
  [{ PROJECT_NAME_SOURCE: 'git-remote' }, 0],
])(
  'with %j, %i rows have a doubled name; adopted rows and prompts are not lost',
  async (settings, doubled) => {
    const machine = await installOf('13.29.0', settings);
    for (const project of ['', 'app/app', 'app/apple'])
      for (const kind of ['observation', 'summary', 'prompt']) machine.addRows({ kind, project, at: 1 });
    machine.sql("UPDATE observations SET merged_into_project = 'shop' WHERE project = ''");
    expect((await machine.scrape()).by('reason', 'unrecalled_rows')).toEqual({
      no_project: 1,
      doubled_name: doubled,
    });
  },
);

test("a name's unrecalled observations and summaries are counted together", async () => {
  const machine = await Machine.healthy();
  for (const kind of ['observation', 'summary'])
    machine.addRows({ kind, project: 'app/app', at: machine.now, count: 6 });
  expect((await machine.scrape()).by('project', 'project_unrecalled_rows')).toEqual({ 'app/app': 12 });
  expect((await machine.check()).RowsUnrecalled.findings[0].text).toMatch(/such as app\/app\.$/);
});

test('every page is checked again after a day where the database has changed, and else after a week', async () => {
  const machine = await Machine.healthy();
  const [scrape, start] = [machine.exporter(), machine.now];
  async function checkedAfter(wait, isWritten) {
    machine.now += wait;
    if (isWritten) killWriter(machine.database, 'UPDATE observations SET discovery_tokens = random() % 99');
    return Math.round((await scrape()).value('store_checked_timestamp_seconds') * 1000 - start);
  }
  expect(await checkedAfter(0, false)).toBe(0);
  expect(await checkedAfter(DAY - 1000, true)).toBe(0);
  expect(await checkedAfter(1000, false)).toBe(DAY);
  expect(await checkedAfter(2 * DAY, false)).toBe(DAY);
  expect(await checkedAfter(0, true)).toBe(3 * DAY);
  expect(await checkedAfter(7 * DAY - 1000, false)).toBe(3 * DAY);
  expect(await checkedAfter(1000, false)).toBe(10 * DAY);
});
