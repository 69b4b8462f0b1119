import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../exporter/base/time.js';
import { addClaudeSettings, installOf, prefixed, valuesOf } from '../support/installs.js';
import { Machine } from '../support/machine.js';

const SERVER = { RUNTIME: 'server', SERVER_API_KEY: 'key', SERVER_PROJECT_ID: 'id' };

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
        .filter(({ name }) => /^(observer_(?!tokens|provider)|hook_|quota_cooldown_end)/.test(name))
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
    observer_failure_age_seconds: (machine.now - 5000) / 1000,
    hook_consecutive_failures: 3,
    hook_last_failure_timestamp_seconds: 7,
    hook_failure_age_seconds: (machine.now - 7000) / 1000,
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

test('headless questions are owed nothing unless they used a tool', async () => {
  const machine = await Machine.healthy();
  for (let run = 0; run < 10; run++)
    addPrompts(machine, 1, 1, {
      session: machine.addTranscript('shop', machine.now, { entrypoint: 'sdk-cli' }),
    });
  const figures = async () => valuesOf(await machine.scrape(), 'unanswered_prompts', 'unsummarised_sessions');
  expect(await figures()).toEqual([0, 0]);
  machine.sql(
    'CREATE TABLE tool_uses AS SELECT content_session_id, 1 AS created_at_epoch FROM sdk_sessions WHERE id > 7',
  );
  expect(await figures()).toEqual([4, 0]);
  addPrompts(machine, 1, 1, { session: machine.addTranscript('shop', machine.now, { entrypoint: 'cli' }) });
  expect(await figures()).toEqual([5, 1]);
});

test('imported prompts are stored, but are owed neither an observation nor a document', async () => {
  const machine = await Machine.healthy();
  addPrompts(machine, 3, 5, { at: machine.now - 30 * MINUTE, isIndexed: false });
  addPrompts(machine, 1, 1, { session: machine.addTranscript('shop', machine.now) });
  const figures = async () => {
    const scrape = await machine.scrape();
    return [
      ...valuesOf(scrape, 'stored_rows', 'unanswered_prompts'),
      scrape.value('unindexed_rows', { state: 'stranded' }),
    ];
  };
  machine.sql('ALTER TABLE user_prompts ADD native_prompt_id TEXT');
  expect(await figures()).toEqual([111, 16, 15]);
  machine.sql("UPDATE user_prompts SET native_prompt_id = 'transcript:' || id WHERE id BETWEEN 31 AND 45");
  expect(await figures()).toEqual([111, 1, 0]);
});

test.each([
  ['15.10.0', { OBSERVER_ENABLED: 'false' }, {}, 0, 0],
  ['15.10.0', { OBSERVER_ENABLED: false }, {}, 0, 0],
  ['15.9.0', { OBSERVER_ENABLED: 'false' }, {}, 1, 1],
  ['15.9.0', { WORKER_URL: 'http://127.0.0.1:1' }, {}, 0, 0],
  ['15.8.3', { WORKER_URL: 'http://127.0.0.1:1' }, {}, 1, 1],
  ['15.10.0', {}, { CLAUDE_MEM_OBSERVER_ENABLED: 'false' }, 0, 0],
  ['13.25.3', SERVER, {}, 0, 0],
  ['13.25.3', { ...SERVER, RUNTIME: ' Server-Beta' }, {}, 0, 0],
  ['13.25.3', { ...SERVER, SERVER_PROJECT_ID: '' }, {}, 1, 1],
  ['13.25.3', { RUNTIME: 'server' }, {}, 1, 1],
  ['13.29.0', {}, { CLAUDE_MEM_DISABLE_OBSERVATION: '1' }, 0, 1],
  ['13.29.0', {}, { CLAUDE_MEM_DISABLE_TOOL_HOOKS: 1 }, 0, 1],
  ['13.29.0', { DISABLE_OBSERVATION: '1' }, {}, 1, 1],
  ['13.38.0', {}, { CLAUDE_MEM_DISABLE_SUMMARY: '1' }, 1, 0],
  ['13.37.0', {}, { CLAUDE_MEM_DISABLE_SUMMARY: '1' }, 1, 1],
])('what %s is owed with %j, and %j for its hooks', async (version, settings, env, observation, summary) => {
  const machine = await installOf(version, settings);
  addClaudeSettings(machine, { env });
  addPrompts(machine, 1, 3);
  const scrape = await machine.scrape();
  expect(scrape.by('kind', 'capture_expected')).toEqual({ observation, summary });
  expect(scrape.value('unanswered_prompts')).toBe(observation && summary ? 3 : undefined);
});

test('a server that takes no capture shows in the prompts that still arrive here', async () => {
  const machine = await installOf('13.25.3', SERVER);
  machine.now += MINUTE;
  addPrompts(machine, 3, 3);
  expect(await verdictLater(machine)).toBe('not_applicable');
  addPrompts(machine, 1, 2);
  expect(await verdictLater(machine)).toBe('failing');
  expect((await machine.check()).SettingIneffective.findings[0].labels.problem).toBe('no_server');
  machine.write(join(machine.dataDir, 'settings.json'), prefixed(SERVER), machine.now);
  expect(await verdictLater(machine)).toBe('not_applicable');
});

test('a machine that sends capture elsewhere needs no database', async () => {
  const machine = await installOf('13.25.3', SERVER);
  fs.rmSync(machine.database);
  fs.rmSync(join(machine.dataDir, 'chroma'), { recursive: true });
  expect((await machine.report()).status).toBe('ok');
});

test('a question that kept no transcript counts as headless, where other sessions keep theirs', async () => {
  const machine = await Machine.healthy();
  addPrompts(machine, 10, 1);
  expect(await verdictLater(machine)).toBe('ok');
  fs.rmSync(join(machine.claudeDir, 'projects'), { recursive: true });
  expect(await verdictLater(machine)).toBe('failing');
});

test("sessions are owed nothing where their repository's settings turn summaries off", async () => {
  const machine = await installOf('16.0.1');
  const cwd = join(machine.home, 'quiet');
  addPrompts(machine, 1, 4, { session: machine.addTranscript('quiet', machine.now, { cwd }) });
  const owed = async () => (await machine.scrape()).value('unsummarised_prompts');
  expect(await owed()).toBe(4);
  machine.write(join(cwd, '.claude/settings.local.json'), { env: { CLAUDE_MEM_DISABLE_SUMMARY: '1' } });
  expect(await owed()).toBe(0);
});

test.each([
  [19, 25 * HOUR, 'ok'],
  [20, 23 * HOUR, 'ok'],
  [20, 25 * HOUR, 'failing'],
])('one session with %i prompts over %i ms and nothing else is %s', async (prompts, span, status) => {
  const machine = await Machine.healthy();
  const session = machine.addTranscript('shop', machine.now);
  addPrompts(machine, 1, prompts - 1, { session });
  machine.now += span;
  addPrompts(machine, 1, 1, { session });
  expect(await verdictLater(machine)).toBe(status);
});

test.each([
  [19, 'ok'],
  [20, 'failing'],
])('one session with %i prompts, observations and no summary is %s', async (prompts, status) => {
  const machine = await Machine.healthy();
  addPrompts(machine, 1, prompts);
  machine.addRows({ kind: 'observation', project: 'shop', at: machine.now + 1, count: 20 });
  machine.now += 2 * HOUR;
  expect((await machine.check()).SummariesMissing.status).toBe(status);
});

test('a session is stalled only where others were observed meanwhile, and only for a day', async () => {
  const machine = await Machine.healthy();
  const at = Array.from({ length: 12 }, (_, minute) => machine.now - minute * MINUTE);
  machine.addRows({ kind: 'prompt', project: 'blog', at });
  const stalled = async () => (await machine.scrape()).value('stalled_session_prompts');
  expect(await stalled()).toBe(0);
  machine.addRows({ kind: 'observation', project: 'shop', at: at[5] });
  expect(await stalled()).toBe(12);
  machine.now += DAY + MINUTE;
  expect(await stalled()).toBe(0);
});

test('what was written while the clock was ahead hides no stall, and is no failure', async () => {
  const machine = await Machine.healthy();
  const ahead = machine.now + 400 * DAY;
  machine.addRows({ kind: 'observation', project: 'shop', at: ahead });
  machine.write(join(machine.dataDir, 'observer-health.json'), {
    consecutiveFailures: 9,
    lastErrorAt: ahead,
  });
  machine.write(join(machine.dataDir, 'quota-cooldown.json'), [{ armedAtMs: ahead }]);
  machine.write(join(machine.dataDir, 'CAPTURE_BROKEN'), '', ahead);
  addPrompts(machine, 2, 3);
  expect(
    valuesOf(
      await machine.scrape(),
      'unanswered_prompts',
      'observer_failure_age_seconds',
      'quota_wait_end_timestamp_seconds',
      'hook_input_loss_age_seconds',
    ),
  ).toEqual([6, undefined, 0, undefined]);
});

test("a hook's loss of input is dated by its marker", async () => {
  const machine = await Machine.healthy();
  machine.write(join(machine.dataDir, 'CAPTURE_BROKEN'), 'no input', machine.now - HOUR);
  expect((await machine.scrape()).value('hook_input_loss_age_seconds')).toBeCloseTo(3600, 1);
});

test('with the observer off, its old failures are not served', async () => {
  const machine = await installOf('15.10.0', { OBSERVER_ENABLED: 'false' });
  machine.write(join(machine.dataDir, 'observer-health.json'), { consecutiveFailures: 9 });
  const scrape = await machine.scrape();
  expect([scrape.failed, scrape.value('observer_consecutive_failures')]).toEqual([[], undefined]);
});

// Times are in minutes from now.
test.each([
  ['is running', { armed: -10 }, 20, undefined],
  ['ends before its window resets', { armed: -10, resets: 120 }, 120, undefined],
  ['is renewed after its window reset', { armed: -10, resets: -60 }, undefined, -60],
  ['lapsed hours ago', { armed: -200, observed: -300 }, undefined, undefined],
  ['is for another provider', { armed: -10, provider: 'gemini' }, undefined, undefined],
  ['observations go on through', { armed: -10, observed: -2 }, undefined, undefined],
])(
  'a cooldown that %s',
  async (_case, { armed, resets, observed = -60, provider = 'claude' }, ...expected) => {
    const machine = await Machine.empty();
    machine.now -= machine.now % 1000;
    const time = (minutes) => (minutes === undefined ? 0 : machine.now + minutes * MINUTE);
    machine.addRows({ kind: 'observation', project: 'shop', at: time(observed) });
    machine.write(join(machine.dataDir, 'quota-cooldown.json'), [
      { provider, window: 'five_hour', armedAtMs: time(armed) },
    ]);
    if (resets) machine.health.rateLimits = { five_hour: { resetsAt: time(resets) / 1000 } };
    expect(
      valuesOf(
        await machine.scrape(),
        'quota_wait_end_timestamp_seconds',
        'quota_cooldown_stale_timestamp_seconds',
      ),
    ).toEqual(expected.map((minutes) => time(minutes) / 1000));
  },
);

test.each([
  ['names no window, and every window has reset', undefined, { five_hour: -HOUR }, HOUR, -HOUR],
  [
    'names no window, and one is still open',
    undefined,
    { five_hour: -HOUR, seven_day: DAY },
    HOUR,
    undefined,
  ],
  ['has outlasted its five hours by over a day', 'five_hour', {}, 30 * HOUR, -25 * HOUR],
  ['has outlasted its five hours by less', 'five_hour', {}, 28 * HOUR, undefined],
  ['is within its week', 'seven_day', {}, 6 * DAY, undefined],
])('whether a cooldown is stale that %s', async (_case, window, resets, failingFor, staleSince) => {
  const machine = await Machine.empty();
  machine.now -= machine.now % 1000;
  const { now, health } = machine;
  machine.write(join(machine.dataDir, 'quota-cooldown.json'), [
    { provider: 'claude', window, armedAtMs: now },
  ]);
  machine.write(join(machine.dataDir, 'observer-health.json'), {
    consecutiveFailures: 9,
    failingSinceAt: now - failingFor,
    lastErrorAt: now,
    lastErrorKind: 'quota_exhausted',
  });
  health.uptime = (7 * DAY) / 1000;
  health.rateLimits = Object.fromEntries(
    Object.entries(resets).map(([name, after]) => [name, { resetsAt: now + after }]),
  );
  expect((await machine.scrape()).value('quota_cooldown_stale_timestamp_seconds')).toBe(
    staleSince ? (now + staleSince) / 1000 : 0,
  );
});
