import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../exporter/base/time.js';
import { makeDatabaseAnew } from '../change/troubles.js';
import { Machine } from '../support/machine.js';

const NONE = { observation: 0, summary: 0, prompt: 0 };
const ALL = { observation: 40, summary: 25, prompt: 30 };
const lostIn = async (machine) => (await machine.scrape()).by('kind', 'lost_rows');
const remove = (machine, ...names) =>
  names.forEach((name) => fs.rmSync(join(machine.dataDir, name), { recursive: true }));

describe('a database that was made anew', () => {
  test.each([
    ['the index', ['chroma-sync-state.json']],
    ['the watermarks', ['chroma']],
  ])('is shown by %s alone', async (_evidence, gone) => {
    const machine = await Machine.healthy();
    remove(machine, ...gone);
    makeDatabaseAnew(machine);
    expect(await lostIn(machine)).toEqual(ALL);
  });

  test('has lost all the old rows, though new ones have taken their ids', async () => {
    const machine = await Machine.healthy();
    makeDatabaseAnew(machine);
    machine.addRows({ kind: 'observation', project: 'shop', at: machine.now, count: 5, isIndexed: false });
    expect(await lostIn(machine)).toEqual(ALL);
  });

  test('is shown by the record alone, also once it has outgrown the old one and weeks have passed', async () => {
    const machine = await Machine.healthy();
    await machine.check();
    remove(machine, 'chroma', 'chroma-sync-state.json');
    makeDatabaseAnew(machine);
    machine.addRows({ kind: 'observation', project: 'shop', at: machine.now, count: 99, isIndexed: false });
    for (let month = 0; month < 3; month++, machine.now += 30 * DAY)
      expect((await machine.check()).RowsLost.findings[0].figures.rows).toBe(95);
  });

  test('or not made at all is a loss, and no missing install', async () => {
    const machine = await Machine.healthy();
    remove(machine, 'claude-mem.db');
    const { sentence, plan } = await machine.report();
    expect([sentence, plan[0].id]).toEqual(['claude-mem is failing: store.', 'restore-backup']);
    remove(machine, 'chroma', 'chroma-sync-state.json');
    expect(await lostIn(machine)).toEqual({});
  });
});

test('a power cut that undoes the last two rows is no loss, and a third row is', async () => {
  const machine = await Machine.healthy();
  const undo = (id) =>
    machine.sql(
      `DELETE FROM observations WHERE id > ${id}; UPDATE sqlite_sequence SET seq = ${id} WHERE name = 'observations'`,
    );
  undo(38);
  expect(await lostIn(machine)).toEqual(NONE);
  undo(37);
  expect(await lostIn(machine)).toEqual({ ...NONE, observation: 3 });
});

/** Twenty sessions of ten observations each, in `client` but for every fifth. */
async function withSessions() {
  const machine = await Machine.empty();
  machine.installPlugin('13.25.3', 'user', machine.now - 100 * DAY);
  for (let session = 0; session < 20; session++) {
    const rows = { project: session % 5 === 0 ? 'shop' : 'client', at: machine.now - (30 - session) * HOUR };
    machine.addRows({ ...rows, kind: 'prompt', count: 2 });
    machine.addRows({ ...rows, kind: 'observation', count: 10, at: rows.at + MINUTE });
  }
  await machine.check();
  return machine;
}

test.each([
  ['a migration keeps one observation of each session', 'DELETE FROM observations WHERE id % 10 != 1', 180],
  ['fewer than half are deleted one by one', 'DELETE FROM observations WHERE id % 3 = 0', 0],
  ['all but the newest observations vanish', 'DELETE FROM observations WHERE id < 196', 195],
  ['every observation vanishes', 'DELETE FROM observations', 200],
  [
    'the oldest sessions are pruned',
    'DELETE FROM observations WHERE id <= 180; DELETE FROM user_prompts WHERE id <= 36',
    0,
  ],
  [
    'the newest sessions are deleted',
    'DELETE FROM observations WHERE id > 20; DELETE FROM user_prompts WHERE id > 4',
    0,
  ],
  ['most prompts are deleted', 'DELETE FROM user_prompts WHERE id % 10 != 1', 0],
  [
    'a project is deleted',
    `DELETE FROM observations WHERE project = 'client';
     DELETE FROM user_prompts WHERE session_db_id IN (SELECT id FROM sdk_sessions WHERE project = 'client')`,
    0,
  ],
])('where %s', async (_case, statement, observation) => {
  const machine = await withSessions();
  machine.sql(statement);
  expect(await lostIn(machine)).toEqual({ ...NONE, observation });
  machine.write(join(machine.dataDir, 'claude-mem-exporter.json'), { lossAcceptedAt: machine.now });
  expect(await lostIn(machine)).toEqual(NONE);
});
