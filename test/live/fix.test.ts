// `fix` against the real worker at its worst moments.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../exporter/base/time.js';
import { eventually, startProcess } from '../support/scratch.js';
import { ClaudeCodeInstall, bashCall } from './claude-code.js';
import { BROKEN, NEWEST } from './live-install.js';
import { WorkerOnlyInstall } from './worker-only.js';

const emptyKeywordIndex = (install) =>
  install.sql("INSERT INTO user_prompts_fts(user_prompts_fts) VALUES('delete-all')");

test(`a frozen worker of ${BROKEN}, which claude-mem's own restart waits for in vain, is replaced`, async () => {
  const install = await WorkerOnlyInstall.start(BROKEN);
  const { exporter } = install;
  exporter.setThresholds({ ClaudeMemVersionFaulty: false });
  await install.session('shop', 1);
  const frozen = install.workerPid;
  process.kill(frozen, 'SIGSTOP');
  await exporter.check();
  exporter.setClockAhead(3 * HOUR + 3 * MINUTE);
  await exporter.expectFailing('WorkerHung');

  expect(await exporter.fix('--yes')).toMatch(/SIGKILL.*not answering → ready/s);
  expect(install.workerPid).not.toBe(frozen);
  await install.session('shop', 1);
  await exporter.expectHealthy();
});

test(
  "four sessions' queued work is stored before the worker is stopped",
  { timeout: 8 * MINUTE },
  async () => {
    // Two of them wait for a slot, which an idle observer keeps for three minutes.
    const install = await ClaudeCodeInstall.start({ settings: { CLAUDE_MEM_MAX_CONCURRENT_AGENTS: '2' } });
    const { exporter } = install;
    exporter.setClockAhead(0);
    exporter.setThresholds({ ClaudeMemFullTextGap: { rows: 1 } });
    const terminal = await install.open(await install.repository('shop'));
    for (let session = 0; session < 4; session++) {
      await install.turn(terminal, [bashCall()]);
      if (session < 3) await terminal.clear();
    }
    await terminal.close();
    await emptyKeywordIndex(install);
    const observed = () => install.sql('SELECT DISTINCT memory_session_id FROM observations');
    expect((await observed()).length).toBeLessThan(4);

    // Their items leave the queue with the first answer, which is not yet the observation.
    install.observer.delay = 10_000;
    expect(await exporter.fix('--yes')).toMatch(/Waiting for \d+ queued.*Stopped.*Started.*4 → 0/s);
    expect(await observed()).toHaveLength(4);
  },
);

test('Ctrl-C in the middle of a step leaves a worker that answers, and the step can be repeated', async () => {
  const install = await WorkerOnlyInstall.start(NEWEST);
  const { exporter, home } = install;
  exporter.setThresholds({ ClaudeMemFullTextGap: { rows: 1 } });
  await install.session('shop', 1);
  await emptyKeywordIndex(install);
  const first = install.workerPid;
  const fix = startProcess(exporter.program, ['fix', '--yes', ...exporter.flags], { env: home.environment });
  // From here on it stops the worker.
  await eventually(() => expect(fix.stdout).toContain('Backed up'));
  await eventually(() => expect(install.askWorker('health')).rejects.toThrow());
  fix.child.kill('SIGINT');
  const [code] = await fix.closed;
  expect([code, fix.stdout]).toEqual([1, expect.stringContaining('Started the worker')]);
  expect((await install.askWorker('health')).pid).not.toBe(first);
  await exporter.fix('--yes');
  await exporter.expectHealthy();
});

test('a deleted database is a loss, and its backup brings the memories back', async () => {
  const install = await ClaudeCodeInstall.start();
  const { exporter, home } = install;
  const shop = await install.repository('shop');
  await install.capturedSession(shop, [bashCall(), bashCall(), bashCall()]);
  await exporter.fix('backup');
  const titles = await install.sql('SELECT title FROM observations');
  await install.worker('stop');
  await eventually(() => expect(fs.existsSync(`${home.dataDir}/worker.pid`)).toBe(false));
  for (const suffix of ['', '-wal', '-shm']) fs.rmSync(home.database + suffix, { force: true });
  // The session's hook starts a worker, which makes the database anew.
  await install.ask(shop);

  const { plan } = await exporter.expectFailing('RowsLost');
  expect(plan[0]).toMatchObject({ id: 'restore-backup', note: expect.stringContaining('holds 5 rows') });
  await exporter.fix('restore-backup');
  expect(JSON.stringify(await install.ask(shop))).toContain(titles[0].title);
  await install.capturedSession(shop);
  await exporter.expectHealthy();
});

test('an accepted loss leaves an install that stores and indexes again', async () => {
  const install = await WorkerOnlyInstall.start(NEWEST);
  const { exporter, home } = install;
  const scrape = await exporter.serve();
  const indexed = (count) =>
    eventually(async () => expect((await scrape()).value('indexed_rows')).toBe(count));
  await install.session('shop', 5);
  await indexed(7);
  await install.worker('stop');
  await eventually(() => expect(fs.existsSync(`${home.dataDir}/worker.pid`)).toBe(false));
  for (const suffix of ['', '-wal', '-shm']) fs.rmSync(home.database + suffix, { force: true });
  await install.worker('start');

  await exporter.expectFailing('RowsLost');
  expect(await exporter.fix('accept-loss')).toContain('7 → 0');
  await install.session('shop', 1);
  await indexed(3);
  await exporter.expectHealthy();
});
