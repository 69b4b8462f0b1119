import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../exporter/base/time.js';
import { Machine } from '../support/machine.js';

function addPrompts(machine, sessions, count, more) {
  for (let session = 0; session < sessions; session++)
    machine.addRows({ kind: 'prompt', project: 'shop', at: machine.now, count, ...more });
}

async function verdictLater(machine) {
  machine.now += 2 * HOUR;
  return (await machine.check()).CaptureStalled.status;
}

test('a new install that never stored an observation is stalled, once an hour has passed', async () => {
  const machine = await Machine.empty();
  addPrompts(machine, 3, 4);
  expect((await machine.check()).CaptureStalled.status).toBe('unknown');
  expect(await verdictLater(machine)).toBe('failing');
});

test('a conversation without tools is quiet, since it is still summarised', async () => {
  const machine = await Machine.healthy();
  addPrompts(machine, 4, 5);
  machine.addRows({ kind: 'summary', project: 'shop', at: machine.now + MINUTE });
  const scrape = await machine.scrape();
  expect(
    ['prompts_since_last_observation', 'sessions_since_last_observation', 'unanswered_prompts'].map((name) =>
      scrape.value(name),
    ),
  ).toEqual([20, 4, 0]);
  expect(await verdictLater(machine)).toBe('ok');
});

test("another device's rows neither hide a stall nor cause one", async () => {
  const machine = await Machine.healthy();
  addPrompts(machine, 9, 9, { device: 'desktop' });
  expect(await verdictLater(machine)).toBe('ok');
  addPrompts(machine, 3, 4);
  for (const kind of ['observation', 'summary'])
    machine.addRows({ kind, project: 'shop', at: machine.now + MINUTE, device: 'desktop' });
  expect(await verdictLater(machine)).toBe('failing');
});

test('the health files give counts and times, and nothing where the release has none', async () => {
  const machine = await Machine.healthy();
  const scrape = machine.exporter();
  const health = async () =>
    Object.fromEntries(
      (await scrape()).samples
        .filter(({ name }) => /^(observer|hook|quota)_/.test(name))
        .map(({ name, value }) => [name, value]),
    );
  expect(await health()).toEqual({});

  machine.write(join(machine.dataDir, 'observer-health.json'), {
    consecutiveFailures: 4,
    lastErrorAt: 5000,
    lastSuccessAt: null,
    quotaCooldown: { until: 9000 },
  });
  machine.write(join(machine.dataDir, 'state/hook-failures.json'), {
    consecutiveFailures: 3,
    lastFailureAt: 7000,
  });
  machine.write(join(machine.dataDir, 'quota-cooldown.json'), [{ armedAtMs: 60_000 }]);
  expect(await health()).toEqual({
    observer_consecutive_failures: 4,
    observer_last_failure_timestamp_seconds: 5,
    hook_consecutive_failures: 3,
    hook_last_failure_timestamp_seconds: 7,
    quota_cooldown_end_timestamp_seconds: 1860,
  });
});

test('rows written without the keyword trigger are missing until the index is rebuilt', async () => {
  const machine = await Machine.healthy();
  const scrape = machine.exporter();
  machine.sql(
    'DROP TRIGGER observations_ai; DROP TRIGGER user_prompts_ai; DROP TRIGGER user_prompts_ad; DROP TABLE user_prompts_fts',
  );
  machine.addRows({ kind: 'observation', project: 'shop', at: 1, count: 6 });
  expect((await scrape()).by('kind', 'fulltext_missing_rows')).toEqual({ observation: 6, summary: 0 });
  machine.sql("INSERT INTO observations_fts (observations_fts) VALUES ('rebuild')");
  expect((await scrape()).value('fulltext_missing_rows')).toBe(0);
});
