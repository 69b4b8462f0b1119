import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { openDatabase } from '../../exporter/base/sqlite-driver.js';
import { eventually } from '../support/scratch.js';
import { BROKEN, SOUND } from './live-install.js';
import { WorkerOnlyInstall } from './worker-only.js';

const TOOL_CALLS = 60;

/** Repeats `step` without pause for as long as `work` takes. */
async function meanwhile(step, work) {
  let isDone = false;
  const repeating = (async () => {
    while (!isDone) await step();
  })();
  await Promise.all([work().finally(() => (isDone = true)), repeating]);
}

async function observationsLostBeside(install, read) {
  const { useTool } = await install.beginSession('shop');
  await meanwhile(read, async () => {
    for (let call = 0; call < TOOL_CALLS; call++) {
      await useTool();
      await sleep(170);
    }
    await sleep(2000);
  });
  return TOOL_CALLS - (await install.stored()).observations;
}

test(`scraped without pause, ${BROKEN} loses no observation and no scrape fails`, async () => {
  const install = await WorkerOnlyInstall.start(BROKEN);
  expect(fs.readFileSync(install.home.database)[18], 'the header says rollback journal').toBe(1);
  await install.session('warm-up', 0);
  const scrape = await install.exporter.serve();
  const [failures, counts] = [[], new Set()];
  const lost = await observationsLostBeside(install, async () => {
    const found = await scrape();
    failures.push(...found.failed);
    counts.add(found.value('stored_rows', { kind: 'observation' }));
  });
  expect({ lost, failures }).toEqual({ lost: 0, failures: [] });
  expect(counts.size).toBeGreaterThan(TOOL_CALLS / 2);
});

test(`beside a reader that takes locks, ${BROKEN} does lose observations`, async () => {
  const install = await WorkerOnlyInstall.start(BROKEN);
  const reader = openDatabase(install.home.database, { readonly: true });
  const lost = await observationsLostBeside(install, async () => {
    reader.exec('BEGIN; SELECT count(*) FROM observations');
    await sleep(20);
    reader.exec('COMMIT');
    await sleep(80);
  });
  reader.close();
  console.log(`A locking reader cost ${lost} of ${TOOL_CALLS} observations.`);
  expect(lost).toBeGreaterThan(0);
});

/** Worked out the slow and obvious way, once nothing runs. */
function truth({ database, dataDir }) {
  const store = openDatabase(database);
  store.prepare('ATTACH ? AS chroma').run(join(dataDir, 'chroma/chroma.sqlite3'));
  const counts = store
    .prepare(
      `SELECT count(*) AS stored, count(*) FILTER (WHERE id IN (
         SELECT int_value FROM embedding_metadata WHERE key = 'sqlite_id' AND id IN (
           SELECT id FROM embedding_metadata WHERE key = 'doc_type' AND string_value = 'observation'))) AS indexed
       FROM observations`,
    )
    .get();
  store.close();
  return counts;
}

test.each([BROKEN, ...SOUND])(
  'with %s and its Chroma killed mid-write, no figure is wrong and the exporter recovers alone',
  async (version) => {
    const install = await WorkerOnlyInstall.start(version);
    const { home } = install;
    await install.session('shop', 1);
    const scrape = await install.exporter.serve();
    const figures = (found) => ({
      stored: found.value('stored_rows', { kind: 'observation' }),
      indexed: found.value('indexed_rows', { kind: 'observation' }),
    });
    const highest = { stored: 0, indexed: 0 };

    // Nothing is ever deleted here, so a figure that falls, now or by the end, was wrong.
    const watch = async () => {
      const found = await scrape();
      for (const [name, value] of Object.entries(figures(found)).filter(([, known]) => known !== undefined)) {
        expect(value, name).toBeGreaterThanOrEqual(highest[name]);
        highest[name] = value;
      }
      expect(found.value('index_orphan_rows') ?? 0).toBe(0);
    };
    await meanwhile(watch, async () => {
      for (let round = 0; round < 6; round++) {
        const indexedPrompts = async () => (await scrape()).value('indexed_rows', { kind: 'prompt' });
        const before = await eventually(async () => (await indexedPrompts()) ?? expect.unreachable());
        const { useTool } = await install.beginSession('shop');
        await eventually(async () => expect(await indexedPrompts()).toBeGreaterThan(before));
        const pids = [install.workerPid, Number(fs.readFileSync(join(home.path, 'chroma.pid')))];
        const made = install.observationsMade;
        await Promise.all(Array.from({ length: 40 }, useTool));
        while (install.observationsMade < made + 10 + 3 * round) await sleep(1);
        for (const pid of pids) process.kill(pid, 'SIGKILL');
        await sleep(500);
        await install.worker('start');
        // Chroma starts on first use, and only it may roll back its own journal.
        await install.askWorker('chroma/status?deep=1');
      }
    });
    await install.worker('stop');

    await eventually(async () => expect((await scrape()).failed).toEqual([]));
    await watch();
    expect(highest).toEqual(truth(home));
    expect(highest.stored).toBeGreaterThan(50);
  },
);
