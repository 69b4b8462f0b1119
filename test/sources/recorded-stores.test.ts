import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { STORES, recorded } from '../support/recorded-stores.js';
import { coverageTable } from '../support/scrape.js';

function fingerprints(folder) {
  const files = fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => fs.statSync(join(folder, name)).isFile());
  return Object.fromEntries(
    files.map((name) => [
      name,
      createHash('sha256')
        .update(fs.readFileSync(join(folder, name)))
        .digest('hex'),
    ]),
  );
}

test.each(STORES)('%s gives its known figures, and is left as it was', async (name) => {
  const { machine, expected } = await recorded(name);
  const before = fingerprints(machine.dataDir);
  const scrape = await machine.scrape();

  expect(scrape.failed).toEqual([]);
  expect(coverageTable(scrape)).toEqual(expected);
  expect(scrape.value('index_orphan_rows')).toBe(0);
  expect(scrape.value('fulltext_missing_rows')).toBe(0);
  expect(scrape.value('worker_store_mismatch')).toBe(0);
  expect(scrape.value('version_info', { source: 'running', version: name.split('-')[0] })).toBe(1);
  // SQLite cannot read a copied log without making its index.
  const allowed = 'claude-mem.db-wal' in before ? { 'claude-mem.db-shm': expect.any(String) } : {};
  expect(fingerprints(machine.dataDir)).toEqual({ ...before, ...allowed });
});

test('a logged-out install fails on capture, though its worker and health file say all is well', async () => {
  const { machine } = await recorded('13.25.3-logged-out');
  const { CaptureStalled, ObserverFailing } = await machine.check();
  expect(CaptureStalled).toMatchObject({
    status: 'failing',
    findings: [{ figures: { prompts: 12, sessions: 12 }, settledBy: 'timestamps' }],
  });
  expect(ObserverFailing.status).toBe('ok');
});
