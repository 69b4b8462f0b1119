import { beforeAll, describe, expect, test } from 'vitest';
import { usualFix } from '../../exporter/prometheus/annotation.js';
import { DEFAULTS, testRules } from '../support/promtool.js';
import { SCENARIOS } from '../support/scenarios.js';
import { forAllTests } from '../support/scratch.js';
import { healthyState, withFailed } from '../support/timeline.js';

const MINUTE = 60;
const HOUR = 3600;
const DAY = 24 * HOUR;
const WORKDAY = 8 * HOUR;

let healthy;
beforeAll(() => forAllTests(async () => (healthy = await healthyState())));

const awakeOn = (days, stateAt) => (time) =>
  days.includes(Math.floor(time / DAY)) && time % DAY < WORKDAY ? stateAt(time) : undefined;
const firing = (range) => `count_over_time(ALERTS{alertstate="firing"}[${range}s])`;
/** The ranges start between two evaluations, so their counts do not depend on how Prometheus treats the edge. */
const firingThroughout = (from, to, expected, evaluate = 120) => ({
  at: to,
  query: `sum without (alertname, alertstate, severity, failure, job) (${firing(to - from + 1)})`,
  expected: expected.map((labels) => [labels, (to - from) / evaluate + 1]),
});
const quietThroughout = (from, to) => firingThroughout(from, to, []);
const everFired = (to, instances) => ({
  at: to,
  query: `group by (instance) (${firing(to + 1)})`,
  expected: instances.map((instance) => [{ instance }, 1]),
});

test('every alert has a scenario', () => {
  expect([...Object.keys(SCENARIOS), 'ClaudeMemExporterUnseen'].sort()).toEqual(
    DEFAULTS.alerts.map(({ name }) => name).sort(),
  );
});

describe.each(Object.entries(SCENARIOS))('%s', (name, { fires, alsoFires = {}, quiet, labels, text }) => {
  const alert = DEFAULTS.alerts.find((known) => known.name === name);
  const [audited] = Object.values(fires);

  test('fires within a working day, holds through the night and a 3-day weekend, and resolves after the repair', async () => {
    const evaluate = 4 * MINUTE;
    const repairedAt = 5 * DAY + HOUR;
    const until = 5 * DAY + WORKDAY + HOUR;
    const broken = { ...healthy, ...audited };
    const notification = {
      exp_labels: {
        job: 'laptops',
        instance: 'broken',
        severity: alert.severity,
        failure: alert.failure,
        ...labels,
      },
      exp_annotations: {
        summary: alert.summary,
        description: `On broken: ${text} Fix: ${usualFix(alert)}`,
        runbook_url: `http://127.0.0.1:19777/runbooks/${name}.html`,
      },
    };
    await testRules({
      alerts: [name],
      lives: {
        broken: awakeOn([0, 1, 5], (time) => (time < repairedAt ? broken : healthy)),
        healthy: awakeOn([0, 1, 5], () => healthy),
      },
      until,
      evaluate,
      queries: [
        firingThroughout(
          WORKDAY - HOUR,
          repairedAt - evaluate,
          [{ instance: 'broken', ...labels }],
          evaluate,
        ),
        quietThroughout(repairedAt + 20 * MINUTE, until),
        everFired(until, ['broken']),
      ],
      // The figures must be right by day, and still there by night.
      notifications: [WORKDAY - HOUR, WORKDAY + 4 * HOUR].map((at) => ({
        at,
        alert: name,
        expected: [notification],
      })),
    });
  });

  test.each([15, 120])('tells faults from near misses at a scrape every %i s', async (scrape) => {
    const faults = [
      ...Object.entries(fires).map(([instance, edits]) => [instance, [labels, edits]]),
      ...Object.entries(alsoFires),
    ];
    const states = [
      ...faults.map(([instance, [, edits]]) => [`fault: ${instance}`, edits]),
      ...Object.entries(quiet),
    ];
    const lives = Object.fromEntries(
      states
        .map(([instance, edits]) => [instance, { ...healthy, ...edits }])
        .map(([instance, state]) => [instance, awakeOn([0, 1], () => state)]),
    );
    const until = scrape === 15 ? WORKDAY + HOUR : DAY + 3 * HOUR;
    await testRules({
      alerts: [name],
      lives,
      scrape,
      until,
      // Without stale markers, as where Prometheus sleeps too.
      marksStale: scrape === 15,
      queries: [
        firingThroughout(
          WORKDAY - HOUR,
          until,
          faults.map(([instance, [own]]) => ({ instance: `fault: ${instance}`, ...own })),
        ),
        everFired(
          until,
          faults.map(([instance]) => `fault: ${instance}`),
        ),
      ],
    });
  });
});

describe('a gap that does not shrink', () => {
  const alerts = ['ClaudeMemBackfillStalled'];
  const stalled = () => ({ ...healthy, ...SCENARIOS.ClaudeMemBackfillStalled.fires.audited });
  const labels = { instance: 'laptop', kind: 'summary' };

  test('counts only watched time, and adds up short sittings', async () => {
    const state = stalled();
    await testRules({
      alerts,
      lives: { laptop: (time) => (time % (4 * HOUR) < 45 * MINUTE ? state : undefined) },
      until: 12 * HOUR,
      queries: [
        quietThroughout(0, 8 * HOUR + 10 * MINUTE),
        firingThroughout(8 * HOUR + 44 * MINUTE, 12 * HOUR, [labels]),
      ],
    });
  });

  test('starts its clock when the drain stops, and resolves when it resumes', async () => {
    const backlog = (time) => 90_000 - Math.min(time, HOUR) - Math.max(0, time - 5 * HOUR);
    const state = { ...healthy, 'unindexed_rows{project="shop",kind="summary",state="backlog"}': backlog };
    await testRules({
      alerts,
      lives: { laptop: () => state },
      until: 6 * HOUR,
      queries: [
        quietThroughout(0, 3 * HOUR),
        firingThroughout(3 * HOUR + 10 * MINUTE, 5 * HOUR, [labels]),
        quietThroughout(5 * HOUR + 10 * MINUTE, 6 * HOUR),
      ],
    });
  });

  test("does not count an earlier gap's hours towards a new one", async () => {
    const backlog = (time) => (time < 3 * HOUR || time > 4 * HOUR ? 50 : 0);
    const state = { ...healthy, 'unindexed_rows{project="shop",kind="summary",state="backlog"}': backlog };
    await testRules({
      alerts,
      lives: { laptop: () => state },
      until: 7 * HOUR,
      queries: [
        quietThroughout(3 * HOUR, 6 * HOUR),
        firingThroughout(6 * HOUR + 10 * MINUTE, 7 * HOUR, [labels]),
      ],
    });
  });

  test('keeps firing while its collector fails', async () => {
    const [state, unreadable] = [stalled(), withFailed(stalled(), 'index')];
    await testRules({
      alerts,
      lives: { laptop: (time) => (time < 3 * HOUR ? state : unreadable) },
      until: 6 * HOUR,
      queries: [firingThroughout(3 * HOUR, 6 * HOUR, [labels])],
    });
  });

  test.each([
    ['Chroma is turned off', { 'collector_success{collector="index"}': 1, index_enabled: 0 }],
    ['its collector is turned off', { 'collector_success{collector="index"}': undefined }],
  ])('ends for good when %s', async (_reason, edits) => {
    const [state, without] = [stalled(), { ...withFailed(stalled(), 'index'), ...edits }];
    await testRules({
      alerts,
      lives: { laptop: awakeOn([0], (time) => (time < 3 * HOUR ? state : without)) },
      until: 12 * HOUR,
      queries: [everFired(3 * HOUR, ['laptop']), quietThroughout(3 * HOUR + 4 * MINUTE, 12 * HOUR)],
    });
  });
});

test('a firing alert is not resolved by a scrape that lacks its figure', async () => {
  const other = { ...healthy, worker_store_mismatch: (time) => (time < HOUR ? 1 : undefined) };
  await testRules({
    alerts: ['ClaudeMemWorkerStoreMismatch'],
    lives: { laptop: () => other },
    until: 2 * HOUR,
    queries: [firingThroughout(HOUR / 2, 2 * HOUR, [{ instance: 'laptop' }])],
  });
});

test('a healthy install raises nothing, by day or by night', async () => {
  await testRules({
    alerts: DEFAULTS.alerts.map(({ name }) => name),
    lives: { laptop: awakeOn([0, 1], () => healthy) },
    until: DAY + 3 * HOUR,
    queries: [{ at: DAY + 3 * HOUR, query: 'count_over_time(ALERTS[2d])', expected: [] }],
  });
});

test('ClaudeMemExporterUnseen is quiet over a long weekend, fires after 5 days, and takes over from the verdicts', async () => {
  const broken = { ...healthy, plugin_enabled_globally: 0 };
  const names = (at, expected) => ({
    at,
    query: 'group by (alertname, instance) (ALERTS{alertstate="firing"})',
    expected: expected.map((labels) => [labels, 1]),
  });
  const [unseen, scope] = ['ClaudeMemExporterUnseen', 'ClaudeMemNotEnabledGlobally'].map((alertname) => ({
    alertname,
    instance: 'gone',
  }));
  await testRules({
    alerts: [unseen.alertname, scope.alertname],
    lives: {
      gone: awakeOn([0, 8], (time) => (time < DAY ? broken : healthy)),
      weekend: awakeOn([0, 4, 8], () => healthy),
    },
    until: 8 * DAY + HOUR,
    queries: [
      names(5 * DAY, [scope]),
      names(5 * DAY + WORKDAY + HOUR, [scope, unseen]),
      names(7 * DAY + WORKDAY + HOUR, [unseen]),
      names(8 * DAY + 10 * MINUTE, []),
      everFired(8 * DAY + HOUR, ['gone']),
    ],
  });
});
