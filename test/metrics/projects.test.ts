import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../exporter/base/time.js';
import { Machine } from '../support/machine.js';

const projectsIn = ({ samples }) => new Set(samples.flatMap(({ labels }) => labels.project ?? []));

function strand(machine, project, count) {
  machine.addRows({ kind: 'observation', project, at: 1, count, isIndexed: false });
  machine.addRows({ kind: 'observation', project, at: 1 });
}

test('5,000 projects give 50 label values and exact totals: faulty ones first, then the active', async () => {
  const machine = await Machine.healthy();
  machine.sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
    INSERT INTO observations (project, created_at_epoch) SELECT 'p' || i, 1000 + i FROM n`);
  strand(machine, 'old and stranded', 12);
  const scrape = await machine.scrape();
  const projects = projectsIn(scrape);

  expect(projects.size).toBe(50);
  expect(['old and stranded', 'shop', 'p5000', '(other)', 'p1'].map((name) => projects.has(name))).toEqual([
    true,
    true,
    true,
    true,
    false,
  ]);
  expect(scrape.value('stored_rows')).toBe(95 + 5000 + 13);
  expect(scrape.samples.length).toBeLessThan(2500);
});

test('many faults of one sort hide no other sort, and figures that do not add up take their maximum', async () => {
  const machine = await Machine.healthy();
  for (let project = 0; project < 9; project++) {
    for (let session = 0; session < 4; session++)
      machine.addTranscript(`missed-${project}`, machine.now - HOUR);
  }
  strand(machine, 'stranded', 10);
  machine.write(join(machine.claudeFolder('shop'), 'memory/MEMORY.md'), 'line\n'.repeat(300));
  const scrape = await machine.scrape({ 'projects.limit': '4' });

  expect([...projectsIn(scrape)].sort()).toEqual([
    '(other)',
    expect.stringMatching(/^missed-/),
    'shop',
    'stranded',
  ]);
  expect(scrape.value('sessions_7d', { project: '(other)', state: 'missed' })).toBe(32);
  expect(scrape.value('sessions_missed_in_a_row', { project: '(other)' })).toBe(4);
});

test('hashed names are stable, and depend on the salt', async () => {
  const machine = await Machine.healthy();
  const hashed = async (salt) => [
    ...projectsIn(await machine.scrape({ 'projects.names': 'hash', 'projects.salt': salt })),
  ];
  expect(await hashed('one')).toEqual([expect.stringMatching(/^[\da-f]{12}$/)]);
  expect(await hashed('one')).toEqual(await hashed('one'));
  expect(await hashed('one')).not.toEqual(await hashed('two'));
});

test('with names dropped, the worst project still stands apart, so that its alert can fire', async () => {
  const machine = await Machine.healthy();
  strand(machine, 'acme', 30);
  strand(machine, 'globex', 4);
  const scrape = await machine.scrape({ 'projects.names': 'drop' });
  expect(scrape.by('project', 'unindexed_rows', { state: 'stranded' })).toEqual({
    '(worst in index)': 30,
    '(other)': 4,
  });
  expect(scrape.text).not.toMatch(/acme|globex|shop/);
});

test('a failing project keeps its label against backlogs, newer projects and other failures', async () => {
  const machine = await Machine.healthy();
  strand(machine, 'worst', 90);
  strand(machine, 'failing', 10);
  const scrape = machine.exporter({ 'projects.limit': '3' });
  const named = async () => [...projectsIn(await scrape())].sort();
  for (const project of ['a', 'b', 'c'])
    machine.addRows({ kind: 'observation', project, at: machine.now - HOUR, isIndexed: false });
  expect(await named()).toEqual(['(other)', 'failing', 'worst']);
  strand(machine, 'worse', 50);
  expect(await named()).toEqual(['(other)', 'failing', 'worst']);
});

test('ignored projects stay in the totals, and raise no alert', async () => {
  const machine = await Machine.healthy();
  for (const project of ['tmp.1', 'tmp.2', 'tmpx1']) strand(machine, project, 12);
  const flags = { 'config.file': join(machine.home, 'config.yml') };
  machine.write(flags['config.file'], 'projects: { ignore: ["tmp.*", "sho"] }');
  machine.now += 2 * DAY;
  expect((await machine.scrape(flags)).by('project', 'stored_rows')).toEqual({
    shop: 95,
    tmpx1: 13,
    '(other)': 26,
  });
  expect((await machine.check(flags)).RowsStranded.findings).toMatchObject([
    { labels: { project: 'tmpx1' } },
  ]);
});

test('long project and model names are cut between characters, and give no series twice', async () => {
  const machine = await Machine.empty();
  const stem = 'x'.repeat(199);
  for (const name of ['😀a', '😀b', '😁'].map((end) => stem + end))
    machine.addRows({ kind: 'observation', project: name, model: name, at: machine.now, tokens: 1 });
  const scrape = await machine.scrape();
  const expected = { [`${stem}😀`]: 2, [`${stem}😁`]: 1 };
  expect(scrape.by('project', 'stored_rows')).toEqual(expected);
  expect(scrape.by('model', 'model_observations_7d')).toEqual(expected);
  const series = scrape.samples.map(({ name, labels }) => JSON.stringify([name, labels]));
  expect(new Set(series).size).toBe(series.length);
});
