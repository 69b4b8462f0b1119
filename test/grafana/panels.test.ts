import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { verdictWords } from '../../exporter/grafana/verdict.js';
import { grafana, pipeline, readPanel } from '../support/grafana.js';
import { DASHBOARDS, answersFor, ask, prometheusWith } from '../support/dashboards.js';
import { Machine } from '../support/machine.js';
import { fillLegend } from '../support/panel-data.js';
import { DEFAULTS } from '../support/promtool.js';
import { SCENARIOS, ago } from '../support/scenarios.js';
import { forAllTests } from '../support/scratch.js';
import { healthyState, stateOf, withFailed } from '../support/timeline.js';

const HOUR = 3600;
const DAY = 24 * HOUR;
const NOW = Date.parse('2026-06-03T07:00:00Z') / 1000;
const PANELS = DASHBOARDS.flatMap(({ panels }) => panels);
const TILES = ['Scope', 'Index', 'Routing', 'Version', 'Backfill', 'Disk', 'Capture'];
const [OK, UNKNOWN, NOT_APPLICABLE] = ['OK (green)', 'Unknown (grey)', 'Not applicable (grey)'];
const HEALTHY = [OK, OK, NOT_APPLICABLE, OK, OK, OK, OK];
const BROKEN = [
  'Missing projects (red)',
  'Not searchable (red)',
  'Not routing (red)',
  'Upgrade (red)',
  'Stalled (red)',
  'Clean up (red)',
  OK,
];
const BACKLOG = 'unindexed_rows{project="shop",kind="summary",state="backlog"}';

const workdays =
  (stateAt, { from = NOW - 3 * DAY, until = NOW } = {}) =>
  (time) =>
    time >= from && time <= until && time % DAY < 8 * HOUR ? stateAt(time) : undefined;
const panelNamed = (title) => PANELS.find((panel) => panel.title === title);
const reader = (server, time) => async (title, instance) =>
  readPanel(panelNamed(title), await answersFor(server(), panelNamed(title), { instance, time }));

describe('with days of healthy, broken and absent data', () => {
  let prometheus;
  const read = reader(() => prometheus, NOW);
  const only = async (title, instance) => Object.values(await read(title, instance));
  const tiles = async (instance) => (await Promise.all(TILES.map((title) => only(title, instance)))).flat();

  beforeAll(() =>
    forAllTests(async () => {
      const healthy = await healthyState();
      const machine = await Machine.audited();
      const broken = {
        ...stateOf(await machine.scrape({ 'projects.limit': '6' }), machine.now),
        ...SCENARIOS.ClaudeMemDiskReclaimable.fires.audited,
        ...SCENARIOS.ClaudeMemNativeMemoryTruncated.fires.long,
        ...SCENARIOS.ClaudeMemSearchProbeFailing.fires.failing,
        'disk_bytes{component="backups"}': 0,
        'disk_reclaimable_bytes{component="database"}': 0,
        filesystem_avail_bytes: 80e9,
        search_probe_duration_seconds: 2.5,
        quota_cooldown_end_timestamp_seconds: ago(-600),
        observer_consecutive_failures: 2,
        observer_last_failure_timestamp_seconds: ago(60),
        hook_consecutive_failures: 7,
        hook_last_failure_timestamp_seconds: ago(DAY),
      };
      const unreadable = DEFAULTS.collectors.reduce((state, { name }) => withFailed(state, name), healthy);
      const off = {
        ...withFailed(broken, 'index'),
        'collector_success{collector="index"}': 1,
        index_enabled: 0,
        search_probe_success: undefined,
      };
      const newGap = { ...healthy, [BACKLOG]: (time) => (time > NOW - HOUR ? 30 : 0) };
      const draining = {
        ...healthy,
        [BACKLOG]: (time) => 12_900 + (Math.min(NOW - time, 5 * HOUR) / 60) * 215,
        'indexed_rows{project="shop",kind="summary"}': 9000,
      };
      const blip = {
        ...healthy,
        search_probe_success: (time) => Number(time < NOW),
        worker_store_mismatch: 1,
      };
      const restarted = { ...healthy, worker_start_time_seconds: NOW - 2 * DAY };
      const yesterday = { until: NOW - 23 * HOUR - 120 };
      const lives = {
        healthy: workdays(() => healthy),
        broken: workdays(() => broken),
        asleep: workdays(() => broken, yesterday),
        repaired: workdays((time) => (time < NOW - 2 * DAY ? broken : restarted), yesterday),
        unreadable: workdays(() => unreadable),
        'unreadable-asleep': workdays((time) => (time < NOW - 2 * DAY ? healthy : unreadable), yesterday),
        'index-off': workdays((time) => (time < NOW - 2 * DAY ? broken : off), yesterday),
        'new-gap': workdays(() => newGap),
        draining: workdays(() => draining),
        blip: workdays(() => blip),
        gone: workdays(() => healthy, { from: 0, until: NOW - 8 * DAY }),
      };
      prometheus = await prometheusWith(lives, NOW - 9 * DAY, NOW);
    }),
  );

  test.each([
    ['healthy', HEALTHY],
    ['broken', BROKEN],
    ['asleep', BROKEN],
    ['repaired', HEALTHY],
    ['unreadable', TILES.map(() => UNKNOWN)],
    ['unreadable-asleep', TILES.map(() => UNKNOWN)],
    ['index-off', BROKEN.with(1, NOT_APPLICABLE).with(4, NOT_APPLICABLE)],
    ['new-gap', HEALTHY.with(4, 'Too early to tell (grey)')],
    ['draining', HEALTHY.with(4, 'Catching up (blue)')],
    ['blip', HEALTHY.with(1, 'Too early to tell (grey)')],
    ['gone', TILES.map(() => UNKNOWN)],
    ['never-seen', TILES.map(() => UNKNOWN)],
    ['healthy|gone', TILES.map(() => UNKNOWN)],
    ['healthy|broken', BROKEN],
  ])('the tiles of %s', async (instance, expected) => {
    expect(await tiles(instance)).toEqual(expected);
  });

  test('each machine has a row, and a sleeping one says when it was last seen', async () => {
    vi.useFakeTimers({ toFake: ['Date'], now: NOW * 1000 });
    onTestFinished(() => vi.useRealTimers());
    const rows = (await read('Machines', 'healthy|asleep')).map(Object.values);
    expect(rows.sort()).toEqual([
      ['asleep', 'a day ago', ...BROKEN],
      ['healthy', 'a few seconds ago', ...HEALTHY],
    ]);
    expect(await read('Last seen', 'asleep')).toEqual({ asleep: 'a day ago' });
    expect((await read("The exporter's collectors", 'broken'))[0]).toEqual({
      Machine: 'broken',
      Collector: expect.any(String),
      State: 'Works (green)',
      'Last success': 'a few seconds ago',
    });
    expect((await read("The exporter's collectors", 'healthy|unreadable'))[0].State).toBe('Failing (red)');
  });

  test.each([
    ['Running', 'asleep', { '13.9.2': '1' }],
    ['Installed', 'repaired', { '13.25.3': '1' }],
    ['Latest', 'broken', { '13.15.0': '1' }],
    ['Releases behind', 'broken', { broken: '12' }],
    [
      'Models, last 7 days',
      'broken',
      { 'broken: claude-sonnet-4-6': '97.4% (blue)', 'broken: haiku': '2.6% (blue)' },
    ],
    [
      'Tiers, last 7 days',
      'broken',
      { 'broken: default': '97.4% (blue)', 'broken: simple': '2.6% (blue)', 'broken: other': '0.0% (blue)' },
    ],
    [
      'Configured tiers',
      'broken',
      [
        {
          Machine: 'broken',
          Provider: 'claude',
          Default: 'claude-sonnet-4-6',
          Simple: 'haiku',
          Summary: 'haiku',
        },
      ],
    ],
    [
      "Claude Code's own MEMORY.md",
      'broken',
      [{ Machine: 'broken', Project: 'shop', Lines: '201 (red)', Size: '9 kB' }],
    ],
    [
      'Coverage by kind',
      'asleep',
      {
        'asleep: observation': '0.0% (red)',
        'asleep: summary': '69.9% (blue)',
        'asleep: prompt': '20.3% (blue)',
      },
    ],
    [
      'Drain rate',
      'draining|broken',
      { draining: expect.stringMatching(/^(172|215|258) rows a minute$/), broken: '0 rows a minute' },
    ],
    [
      'Time to catch up',
      'draining|broken|healthy',
      {
        draining: expect.stringMatching(/hour|minutes/),
        broken: 'Not draining (orange)',
        healthy: 'No backlog',
      },
    ],
    [
      'Other gaps',
      'healthy',
      ['observation', 'prompt', 'summary'].map((Kind) => ({
        Machine: 'healthy',
        Kind,
        'Not in keyword search': '0',
        'Orphans in Chroma': '0',
      })),
    ],
    ['Search probe', 'broken', { broken: 'Failed (red)' }],
    ['Search time', 'broken', { broken: '2.50 s' }],
    ['On disk', 'broken', { broken: '981 MB' }],
    ['Dead weight', 'broken|healthy', { broken: '550 MB (red)', healthy: '0 B' }],
    ['Index to database', 'broken', { broken: '0.8 ×' }],
    ['Free space', 'broken', { broken: '80 GB' }],
    ['Worker state now', 'broken|blip', { broken: 'Ready (green)', blip: 'Other data dir (red)' }],
    ['Quota cooldown', 'broken', { broken: '10 minutes (orange)' }],
  ])('%s on %s', async (title, instance, expected) => {
    const found = await read(title, instance);
    expect(Array.isArray(found) ? found.toSorted((a, b) => a.Kind?.localeCompare(b.Kind)) : found).toEqual(
      expected,
    );
  });

  test('projects are listed worst first with their fix, also while the machine sleeps', async () => {
    expect((await read('Projects, worst first', 'asleep')).slice(0, 3).map(Object.values)).toEqual([
      ['asleep', 'storefront', '60,682', '7,294', '50,984', '50,984', '0', 'Restart the worker (orange)'],
      [
        'asleep',
        'billing',
        '9,015',
        '183',
        '8,832',
        '4,000',
        '4,832',
        'Stop, delete the state file, start (red)',
      ],
      ['asleep', 'dotfiles', '205', '55', '150', '100', '50', 'Stop, delete the state file, start (red)'],
    ]);
    expect(await read('Projects, worst first', 'repaired')).toMatchObject([
      { Project: 'shop', Fix: 'None needed' },
    ]);
    expect(
      (await read('Projects, worst first', 'healthy|index-off')).find(({ Project }) => Project === 'billing'),
    ).toMatchObject({ Stranded: 'Unknown', Fix: UNKNOWN });
  });

  test('sessions and components are listed worst first', async () => {
    const sessions = await read('Sessions by project', 'broken');
    expect([sessions[0]['In a row'], sessions.at(-1)]).toEqual([
      '3 (red)',
      { Machine: 'broken', Project: 'storefront', Captured: '3', Missed: '0', 'In a row': '0' },
    ]);
    expect((await read('Components', 'broken'))[0]).toEqual({
      Machine: 'broken',
      Component: 'logs',
      Size: '550 MB',
      'Dead weight': '400 MB',
      'Growth in a day': '0 B',
    });
  });

  test('a frozen gap is flat, and an old failure count is not drawn', async () => {
    const lines = async (title) => {
      const { results } = await answersFor(prometheus, panelNamed(title), { instance: 'broken', time: NOW });
      return results.map(([{ values }]) => [...new Set(values.map(([, value]) => value))].join());
    };
    expect(await lines('Unindexed rows by state')).toEqual(['4882', '55084', '0', '0']);
    expect(await lines('Failures in a row')).toEqual(['2', '0']);
  });

  test.each(PANELS.map(({ title }) => title))(
    '%s has data for each query, and every override matches a field',
    async (title) => {
      const panel = panelNamed(title);
      const answers = await answersFor(prometheus, panel, { instance: 'broken', time: NOW });
      expect(answers.results.filter((result) => result.length === 0)).toEqual([]);
      expect(answers.results.flat().filter(({ metric }) => '__name__' in metric)).toEqual([]);
      const frames = await pipeline.frames(panel, answers);
      const matchesNothing = ({ matcher }) =>
        !frames.some((frame) =>
          frame.fields.some((field) => grafana.getFieldMatcher(matcher)(field, frame, frames)),
        );
      expect((panel.fieldConfig.overrides ?? []).filter(matchesNothing)).toEqual([]);
    },
  );

  test.each(PANELS.filter(({ type }) => ['stat', 'bargauge'].includes(type)).map(({ title }) => title))(
    '%s is grey words without data',
    async (title) => {
      expect(await only(title, 'never-seen')).toEqual([
        expect.stringMatching(/^(Unknown|No\w+ \w+) \(grey\)$/),
      ]);
    },
  );

  test('restarts and upgrades are annotated', async () => {
    const [starts, upgrades] = await Promise.all(
      DASHBOARDS[2].annotations.list.map((annotation) =>
        ask(prometheus, annotation, { instance: 'repaired', time: NOW }),
      ),
    );
    expect(starts[0].values.at(-1)[1]).toBe(String((NOW - 2 * DAY) * 1000));
    expect(
      upgrades.map(({ metric, values }) => [
        fillLegend(DASHBOARDS[2].annotations.list[1].titleFormat, metric),
        values.length,
      ]),
    ).toEqual([['13.25.3 installed on repaired', 1]]);
  });
});

describe('the tiles agree with the alerts', () => {
  let prometheus;
  const read = reader(() => prometheus, 3 * HOUR);
  const cases = Object.entries(SCENARIOS).flatMap(([name, { fires, quiet }]) => {
    const { failure } = DEFAULTS.alerts.find((alert) => alert.name === name);
    const title = TILES.find((tile) => tile.toLowerCase() === failure);
    // This near miss is another alert's fault under the same tile.
    const quietHere = Object.entries(quiet).filter(([scenario]) => scenario !== 'only behind');
    const each = (scenarios, isFailing) =>
      scenarios.map(([scenario, edits]) => ({
        instance: `${name} ${isFailing} ${scenario}`,
        title,
        failure,
        edits,
        isFailing,
      }));
    return title ? [...each(Object.entries(fires), true), ...each(quietHere, false)] : [];
  });

  beforeAll(() =>
    forAllTests(async () => {
      const healthy = await healthyState();
      const states = cases.map(({ instance, edits }) => [instance, { ...healthy, ...edits }]);
      prometheus = await prometheusWith(
        Object.fromEntries(states.map(([instance, state]) => [instance, () => state])),
        0,
        3 * HOUR,
      );
    }),
  );

  test.each(cases)('$instance', async ({ instance, title, failure, isFailing }) => {
    const [shown] = Object.values(await read(title, instance));
    expect(shown === `${verdictWords(failure)[5][0]} (red)`).toBe(isFailing);
  });
});
