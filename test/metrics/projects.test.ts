import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOUR } from '../../exporter/base/time.js';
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
  machine.write(join(machine.claudeFolder('shop'), 'memory/MEMORY.md'), '\n'.repeat(300));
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
