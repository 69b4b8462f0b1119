// Real scrapes go into a real Prometheus, and its answers through Grafana's own data pipeline.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { capitalised } from '../../exporter/base/text.js';
import { loadConfig } from '../../exporter/commands/config/config.js';
import { workerRoutes } from '../../exporter/demo/made-up-servers.js';
import { rulesFile } from '../../exporter/prometheus/rules-file.js';
import { grafana, pipeline, readPanel } from '../support/grafana.js';
import {
  DASHBOARDS,
  DAY,
  HOUR,
  answersFor,
  ask,
  dashboardsIn,
  prometheusWith,
  stored,
  victoriaMetricsWith,
  workdays,
} from '../support/dashboards.js';
import { CURRENT, Machine } from '../support/machine.js';
import { fillLegend } from '../support/panel-data.js';
import { eventually, forAllTests, scratchFile, scratchFolder, stopServer } from '../support/scratch.js';

const NOW = Math.floor(Date.now() / 1000) - 60;
const PANELS = DASHBOARDS.flatMap(({ panels }) => panels);
const TILES = PANELS.filter(({ options }) => options?.colorMode?.startsWith('background')).map(
  ({ title }) => title,
);
const [OK, UNKNOWN, NOT_APPLICABLE] = ['OK (green)', 'Unknown (grey)', 'Not applicable (grey)'];
const [CRITICAL, WARNING, INFO] = ['Critical (red)', 'Warning (orange)', 'Info (yellow)'];
const ALL_UNKNOWN = Object.fromEntries(TILES.map((title) => [title, { Verdict: UNKNOWN }]));

const panelNamed = (title) => PANELS.find((panel) => panel.title === title);
const eachTile = async (read) =>
  Object.fromEntries(await Promise.all(TILES.map(async (title) => [title, await read(title)])));
const readFrom = async (server, title, instance, time = NOW) =>
  readPanel(panelNamed(title), await answersFor(server, panelNamed(title), { instance, time }));
const read = (title, instance) => readFrom(prometheus, title, instance);
const tiles = (instance, server = prometheus) => eachTile((title) => readFrom(server, title, instance));

/** A scrape with other values for some series, by the start of their lines. */
const edited = ({ text }, values) => ({
  text: Object.entries(values).reduce((before, [series, value]) => {
    const after = before.replace(new RegExp(`^(claude_mem_${series}\\S*) .*`, 'gm'), `$1 ${value}`);
    if (after === before) throw new Error(`${series} is missing, or is ${value} already`);
    return after;
  }, text),
});

/** What the audited install lacks, so that every panel has something to show. */
function addSmallFaults(machine) {
  const { dataDir, now } = machine;
  machine.write(join(machine.claudeFolder('shop'), 'memory', 'MEMORY.md'), 'A note\n'.repeat(201));
  machine.writeSettings({ CLAUDE_MEM_TIER_SIMPLE_MODEL: '$TIER:fast' });
  machine.write(join(dataDir, 'observer-health.json'), { consecutiveFailures: 2, lastErrorAt: now - 60_000 });
  machine.write(join(dataDir, 'state', 'hook-failures.json'), {
    consecutiveFailures: 7,
    lastFailureAt: now - DAY * 1000,
  });
  machine.write(join(dataDir, 'quota-cooldown.json'), [
    { provider: 'claude', armedAtMs: (NOW - 1200) * 1000 },
  ]);
  machine.worker.routes['/api/processing-status'].queueDepth = 12;
}

async function takeScrapes() {
  const machine = await Machine.healthy();
  // As many of each kind, since the Index tile may show any of those that are covered alike.
  machine.addRows({ kind: 'prompt', project: 'shop', at: machine.now - HOUR * 1000, count: 10 });
  machine.addRows({ kind: 'summary', project: 'shop', at: machine.now - HOUR * 1000, count: 15 });
  const healthy = await machine.scrape();
  addSmallFaults(machine);
  const faulty = await machine.scrape();
  machine.worker.routes = workerRoutes(CURRENT, '/elsewhere/claude-mem.db', 3600);
  const elsewhere = await machine.scrape();
  stopServer(machine.worker.server);
  fs.rmSync(join(machine.claudeFolder('shop'), 'memory'), { recursive: true });
  machine.writeSettings({});
  const stopped = await machine.scrape();

  const audited = await Machine.audited({ now: NOW * 1000, deadMegabytes: 260 });
  const flags = { 'projects.limit': '6' };
  const broken = await audited.scrape(flags);
  ({ funnel } = await audited.report());
  audited.worker.routes['/api/chroma/status?deep=1'] = { status: 'unhealthy', probe: { ok: false } };
  const probed = await audited.scrape({ ...flags, 'collector.probe': true });
  const indexOff = await audited.scrape({ ...flags, 'collector.index': false });
  audited.write(audited.indexFile, 'not a database');
  return {
    healthy,
    faulty,
    elsewhere,
    stopped,
    broken,
    probed,
    indexOff,
    unreadable: await audited.scrape(flags),
  };
}

const LOSING = `claude_mem_dropped_work{reason="prompts_only",host="codex"} 25
claude_mem_backup_timestamp_seconds ${NOW - 3 * DAY}`;

let scrapes, funnel, lines, prometheus;

beforeAll(() =>
  forAllTests(async () => {
    scrapes = await takeScrapes();
    const { healthy, broken, faulty, stopped, unreadable, indexOff } = scrapes;
    const yesterday = NOW - 23 * HOUR;
    const always = (scrape, until = NOW, days = 1) => workdays(() => scrape, until, days);
    const changed = (before, after, until) =>
      workdays((time) => (time > until - 4 * HOUR ? after : before), until, 1);
    const machines = {
      healthy: always(healthy),
      broken: always(broken, NOW, 3),
      asleep: always(broken, yesterday),
      repaired: changed(broken, healthy, yesterday),
      unreadable: changed(broken, unreadable, NOW),
      'unreadable-asleep': changed(healthy, unreadable, yesterday),
      'index-off': changed(broken, indexOff, yesterday),
      faulty: always(faulty),
      'faulty-asleep': always(faulty, yesterday),
      stopped: changed(faulty, stopped, NOW),
      recovering: always(edited(healthy, { 'check_status{alert="ClaudeMemBackfillStalled"': 2 })),
      gone: always(healthy, NOW - 20 * DAY),
      probed: [[NOW, scrapes.probed]],
      losing: [
        [
          NOW,
          {
            text: `${edited(healthy, { 'lost_rows{kind="prompt"': 12, 'diagnosis{cause="refused_key"': 1 }).text}\n${LOSING}`,
          },
        ],
      ],
      unindexed: [[NOW, indexOff]],
      // The dashboards of 0.1.0 work durations out from the scrapes.
      'scraped-often': Array.from({ length: 61 }, (_, place) => [NOW - 4 * HOUR + place * 240, broken]),
      elsewhere: [[NOW, scrapes.elsewhere]],
      sized: [
        [
          NOW,
          edited(broken, { 'disk_bytes{component="index"': 1e8, 'disk_bytes{component="database"': 2e8 }),
        ],
      ],
      draining: [[NOW, edited(broken, { backfill_rows_per_second: 4 })]],
    };
    lines = Object.fromEntries(Object.entries(machines).map(([name, life]) => [name, stored(name, life)]));
    prometheus = await prometheusWith(Object.values(lines).flat());
  }),
);

const HEALTHY = {
  Scope: { Verdict: OK, 'Sessions missed': '0' },
  Index: { Verdict: OK, '40 of 40': '100%' },
  Routing: { Verdict: OK },
  Version: { Verdict: OK, Behind: '0 releases' },
  Backfill: { Verdict: OK, 'Rows waiting': '0' },
  Disk: { Verdict: OK, 'Dead weight': '0 B' },
  Capture: { Verdict: OK, 'Prompts waiting': '0' },
  Worker: { Verdict: OK, Queued: '0' },
  Store: { Verdict: OK, Lost: '0 rows', 'Never recalled': '0 rows' },
  Recall: { Verdict: OK, 'Sessions without': '0' },
  Settings: { Verdict: OK, 'Without effect': '0' },
  Native: { Verdict: NOT_APPLICABLE },
  Exporter: { Verdict: OK, 'Sources unread': '0' },
};
const BROKEN = {
  ...HEALTHY,
  Scope: { Verdict: WARNING, 'Sessions missed': '117', Since: 'a month ago' },
  Index: { Verdict: CRITICAL, '0 of 47,498': '0%', Since: '4 months ago' },
  Routing: { Verdict: WARNING, 'Cheap model': '2.56%' },
  Version: { Verdict: CRITICAL, Behind: '12 releases', Since: 'a month ago' },
  Backfill: { Verdict: WARNING, 'Rows waiting': '59,966', Since: '4 months ago' },
  Disk: { Verdict: WARNING, 'Dead weight': expect.stringMatching(/^26\d MB$/) },
};
const UNREADABLE = {
  ...BROKEN,
  Index: { Verdict: UNKNOWN },
  Backfill: { Verdict: UNKNOWN },
  Store: { ...HEALTHY.Store, Verdict: CRITICAL },
  Exporter: { Verdict: UNKNOWN, 'Sources unread': '2' },
};
const FAULTY = {
  ...HEALTHY,
  Capture: { ...HEALTHY.Capture, Verdict: WARNING },
  Worker: { Verdict: 'Too early to tell (grey)', Queued: '12' },
  Settings: { Verdict: INFO, 'Without effect': '1' },
  Native: { Verdict: INFO, Longest: '201 lines' },
};
const TILES_OF = [
  ['healthy', HEALTHY],
  ['broken', BROKEN],
  ['asleep', BROKEN],
  ['repaired', HEALTHY],
  ['unreadable', UNREADABLE],
  ['unreadable-asleep', UNREADABLE],
  ['index-off', { ...BROKEN, Index: { Verdict: NOT_APPLICABLE }, Backfill: { Verdict: NOT_APPLICABLE } }],
  ['faulty', FAULTY],
  ['faulty-asleep', FAULTY],
  ['stopped', { ...HEALTHY, Capture: FAULTY.Capture, Worker: { Verdict: OK } }],
  ['recovering', { ...HEALTHY, Backfill: { ...HEALTHY.Backfill, Verdict: 'Recovering (blue)' } }],
  ['gone', ALL_UNKNOWN],
  ['never-seen', ALL_UNKNOWN],
  ['healthy|broken', BROKEN],
];
/** Between them, these give every query something to answer. */
const EVERYTHING = { instance: 'broken|faulty|probed|unindexed|losing|scraped-often', time: NOW };

const verdictsOf = (shown) => Object.fromEntries(TILES.map((title) => [title, shown[title].Verdict]));

async function queriesWithoutData(server, dashboards) {
  const empty = [];
  for (const panel of dashboards.flatMap(({ panels }) => panels)) {
    const { results } = await answersFor(server, panel, EVERYTHING);
    results.forEach(
      (result, place) =>
        result.length > 0 || empty.push(`${panel.title}: ${panel.targets[place].legendFormat}`),
    );
  }
  return empty;
}
/** These machines have no such fault, or none with a date. */
const NEVER_DATED = ['Capture: Since', 'Worker: Since', 'Store: Since', 'Recall: Since'];

describe('the tiles', () => {
  test.each(TILES_OF)('of %s', async (instance, expected) => {
    expect(await tiles(instance)).toEqual(expected);
  });

  test('are not green while one of the machines is gone', async () => {
    expect(verdictsOf(await tiles('healthy|gone'))).toEqual(verdictsOf(ALL_UNKNOWN));
  });

  test('follow the alerts where the rules are loaded, with thresholds that the exporter does not have', async () => {
    const file = scratchFile('config.yml', 'alerts: { ClaudeMemDiskReclaimable: { size: 1GB } }');
    const { alerts, rules } = loadConfig({ 'config.file': file }, {});
    const now = Math.floor(Date.now() / 1000) - 1;
    const cluttered = edited(scrapes.healthy, { 'disk_reclaimable_bytes{component="logs"': 2e9 });
    const server = await prometheusWith(
      [...stored('broken', [[now, scrapes.broken]]), ...stored('cluttered', [[now, cluttered]])],
      rulesFile(alerts, { ...rules, interval: 1000, pending: 1000 }),
    );
    const verdicts = async (instance) =>
      verdictsOf(await eachTile((title) => readFrom(server, title, instance, Date.now() / 1000)));
    await eventually(async () => {
      expect(await verdicts('cluttered')).toEqual({ ...verdictsOf(HEALTHY), Disk: WARNING });
      expect(await verdicts('broken')).toEqual({ ...verdictsOf(BROKEN), Disk: 'Failing, no alert (purple)' });
    });
  });
});

test('each machine has a row, and a sleeping one says when it was last seen', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: NOW * 1000 });
  onTestFinished(() => vi.useRealTimers());
  expect(
    (await read('Machines', 'healthy|asleep')).toSorted((a, b) => a.Machine.localeCompare(b.Machine)),
  ).toEqual([
    { Machine: 'asleep', ...verdictsOf(BROKEN) },
    { Machine: 'healthy', ...verdictsOf(HEALTHY) },
  ]);
  expect(await read('Last seen', 'healthy|asleep')).toEqual({
    asleep: 'a day ago',
    healthy: 'a few seconds ago',
  });
});

test.each([
  [
    'Versions',
    'asleep',
    [{ Machine: 'asleep', Running: '13.9.2', Installed: '13.9.2', Latest: '13.15.0', Behind: '12' }],
  ],
  [
    'Versions',
    'repaired',
    [{ Machine: 'repaired', Running: CURRENT, Installed: CURRENT, Latest: CURRENT, Behind: '0' }],
  ],
  [
    'Tiers',
    'broken',
    [
      {
        Machine: 'broken',
        Provider: 'claude',
        Default: 'claude-sonnet-4-6',
        Simple: 'haiku',
        Summary: 'haiku',
        'Simple share': '2.6%',
      },
    ],
  ],
  [
    'Models, last 7 days',
    'broken',
    { 'broken: claude-sonnet-4-6': '97.4% (blue)', 'broken: haiku': '2.6% (blue)' },
  ],
  ['Models, last 7 days', 'healthy', { 'healthy: claude-haiku-4-5': '100.0% (blue)' }],
  [
    "Claude Code's own MEMORY.md",
    'faulty',
    [{ Machine: 'faulty', Project: 'shop', Lines: '201 (red)', Characters: '1,406' }],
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
  ['Drain rate', 'draining|broken', { draining: '240 rows a minute', broken: '0 rows a minute' }],
  [
    'Time to catch up',
    'draining|broken|healthy',
    { draining: '3 hours, 49 minutes', broken: 'Not draining (orange)', healthy: 'No backlog' },
  ],
  ['Size once complete', 'sized', { sized: '1 GB' }],
  ['Index to database', 'sized', { sized: '0.5 ×' }],
  ['Search probe', 'probed', { probed: 'Failed (red)' }],
  [
    'Dead weight',
    'broken|healthy',
    { broken: expect.stringMatching(/^26\d MB \(orange\)$/), healthy: '0 B' },
  ],
  [
    'Worker state now',
    'broken|elsewhere|stopped|asleep',
    { broken: 'Ready (green)', elsewhere: 'Other data dir (red)', stopped: 'Stopped (grey)' },
  ],
  ['Quota cooldown', 'faulty', { faulty: '10 minutes (orange)' }],
])('%s on %s', async (title, instance, expected) => {
  expect(await read(title, instance)).toEqual(expected);
});

test('tables list the worst first, also while the machine sleeps, and drop what was repaired', async () => {
  expect((await read('Projects, worst first', 'asleep')).map((row) => Object.values(row).slice(2))).toEqual([
    ['60,682', '7,294', '50,984', '50,984 (orange)', '0'],
    ['9,015', '183', '8,832', '4,000 (orange)', '4,832 (red)'],
    ['205', '55', '150', '100 (orange)', '50 (red)'],
  ]);
  expect(await read('Projects, worst first', 'repaired')).toMatchObject([{ Project: 'shop', Missing: '0' }]);
  const sessions = await read('Sessions by project', 'asleep|healthy');
  expect([sessions[0]['In a row'], sessions.at(-1)['In a row']]).toEqual(['3 (red)', '0']);
  expect((await read('Components', 'broken'))[0]).toMatchObject({
    Component: 'logs',
    'Growth in a day': '0 B',
  });
  expect((await read("The exporter's collectors", 'healthy|unreadable'))[0]).toMatchObject({
    Collector: 'index',
    State: 'Failing (red)',
  });
});

test("the funnel gives check's figures, also of a sleeping machine, and never a zero for what was not seen", async () => {
  const shown = async (instance) => ({
    ...(await read('From session to memory and back, in 7 days', instance)),
    ...(await read('Cost, in 7 days', instance)),
  });
  const { stages, costs } = funnel;
  const expected = Object.fromEntries(
    [...stages, ...costs].map(({ label, value }) => [
      capitalised(label.replace('sessions given', 'given')),
      value.toLocaleString('en'),
    ]),
  );
  expect([await shown('broken'), await shown('asleep')]).toEqual([expected, expected]);
  expect(await shown('repaired')).toEqual(await shown('healthy'));
  expect(await shown('unreadable-asleep')).toEqual({ ...expected, Indexed: 'Not seen (grey)' });
});

test('what was lost, dropped or not given back has its row', async () => {
  const kept = await read('Memory kept', 'losing|healthy');
  expect(Object.fromEntries(kept.map(({ Machine, ...row }) => [Machine, row]))).toMatchObject({
    losing: {
      Cause: 'refused_key',
      'Lost rows': '12 (red)',
      'Dropped work': '25',
      'Last backup': '3 days ago',
    },
    healthy: { Cause: 'None known', 'Lost rows': '0', 'Last backup': 'None known' },
  });
  expect(await read('Memory given back', 'asleep')).toMatchObject([
    {
      'No context': '0',
      'No search': '0',
      'Never injected': '0',
      'Start hook': expect.stringMatching(/\d m?s$/),
    },
  ]);
});

test('a tier with no model says so', async () => {
  const tiers = await read('Tiers', 'healthy|broken');
  expect(tiers.find(({ Machine }) => Machine === 'healthy').Summary).toBe('Not set');
});

/** Each line of a chart, with the values that it goes through. */
async function chart(title, instance, view) {
  const panel = panelNamed(title);
  const frames = await pipeline.frames(
    panel,
    await answersFor(prometheus, panel, { instance, time: NOW, ...view }),
  );
  return Object.fromEntries(
    frames.map(({ fields: [, line] }) => [
      line.config.displayNameFromDS,
      [...new Set(line.values.map((value) => line.display(value).text))].join(' > '),
    ]),
  );
}

test('the timelines show what changed, in words', async () => {
  expect(await chart('Verdicts over time', 'repaired|unreadable')).toMatchObject({
    'repaired: index': 'Critical > OK',
    'repaired: disk': 'Warning > OK',
    'unreadable: index': 'Critical > Unknown',
  });
  expect(await chart('Worker state', 'stopped')).toEqual({ stopped: 'Ready > Stopped' });
});

test('a trend finds samples that lie between its points, as loaded history does', async () => {
  expect(await chart('Summaries in the index', 'probed', { time: NOW + 600, step: HOUR })).toEqual({
    'probed: indexable': '7,000',
    'probed: indexed': '4,896',
  });
});

test('rows with nothing to index leave no gap, and a machine with no index shows what it stores', async () => {
  expect(
    await chart('Observations in the index', 'probed|unindexed', { time: NOW + 600, step: HOUR }),
  ).toEqual({
    'probed: indexable': '47,498',
    'probed: indexed': '0',
    'unindexed: stored': '49,902',
  });
});

test('a frozen gap is flat, and an old failure count is not drawn', async () => {
  expect(await chart('Unindexed rows by state', 'broken')).toMatchObject({
    'broken: stranded': '4,882',
    'broken: backlog': '55,084',
  });
  expect(await chart('Failures in a row', 'faulty')).toEqual({
    'faulty: observer': '2',
    'faulty: hooks': '0',
  });
});

test('restarts and upgrades are annotated', async () => {
  const { list } = DASHBOARDS[2].annotations;
  const [starts, upgrades] = await Promise.all(
    list.map((one) => ask(prometheus, one, { instance: 'repaired', time: NOW })),
  );
  expect(starts[0].values.at(-1)[1] / 1000).toBeCloseTo(scrapes.healthy.value('worker_start_time_seconds'));
  expect(
    upgrades.map(({ metric, values }) => [fillLegend(list[1].titleFormat, metric), values.length]),
  ).toEqual([[`${CURRENT} installed on repaired`, 1]]);
});

test('every query has data', async () => {
  expect(await queriesWithoutData(prometheus, DASHBOARDS)).toEqual(NEVER_DATED);
});

test.each(PANELS.map(({ title }) => title))('in %s, every override matches a field', async (title) => {
  const panel = panelNamed(title);
  const answers = await answersFor(prometheus, panel, EVERYTHING);
  // A metric's name would stop the rows of a table from joining.
  expect(answers.results.flat().filter(({ metric }) => '__name__' in metric)).toEqual([]);
  const frames = await pipeline.frames(panel, answers);
  const unanswered = panel.targets
    .filter((_target, place) => answers.results[place].length === 0)
    .map(({ refId }) => refId);
  const matchesNothing = ({ matcher }) =>
    !unanswered.includes(matcher.options) &&
    !frames.some((frame) =>
      frame.fields.some((field) => grafana.getFieldMatcher(matcher)(field, frame, frames)),
    );
  expect((panel.fieldConfig.overrides ?? []).filter(matchesNothing)).toEqual([]);
});

test.each(PANELS.filter(({ type }) => ['stat', 'bargauge'].includes(type)).map(({ title }) => title))(
  '%s is grey words without data',
  async (title) => {
    expect([...new Set(Object.values(await read(title, 'never-seen')))]).toEqual([
      expect.stringMatching(/^(Unknown|No[\w ]+) \(grey\)$/),
    ]);
  },
);

test('VictoriaMetrics answers every query, and shows the same tiles', async () => {
  const names = [
    'healthy',
    'broken',
    'asleep',
    'repaired',
    'faulty',
    'unreadable',
    'gone',
    'probed',
    'unindexed',
    'losing',
  ];
  const server = await victoriaMetricsWith(names.flatMap((name) => lines[name]));
  expect(await queriesWithoutData(server, DASHBOARDS)).toEqual(NEVER_DATED);
  for (const [instance, expected] of TILES_OF.filter(([name]) => names.includes(name)))
    expect(await tiles(instance, server), instance).toEqual(expected);
  for (const annotation of DASHBOARDS[2].annotations.list)
    expect(await ask(server, annotation, { instance: 'repaired', time: NOW })).not.toEqual([]);
});

test('the dashboards of 0.1.0 keep their uids, and work with this exporter', async () => {
  const folder = scratchFolder();
  execFileSync('tar', [
    '-xzf',
    join(PACKAGE_ROOT, 'test/fixtures/release-0.1.0/monitoring.tar.gz'),
    '-C',
    folder,
  ]);
  const released = dashboardsIn(folder);
  expect(DASHBOARDS.map(({ uid }) => uid)).toEqual(released.map(({ uid }) => uid));
  expect(await queriesWithoutData(prometheus, released)).toEqual([]);
  const shown = [];
  for (const panel of released[0].panels.slice(0, 7))
    shown.push(
      ...Object.values(
        await readPanel(panel, await answersFor(prometheus, panel, { instance: 'scraped-often', time: NOW })),
      ),
    );
  expect(shown).toEqual([
    ...['Missing projects', 'Not searchable', 'Not routing', 'Upgrade', 'Stalled', 'Clean up'].map(
      (words) => `${words} (red)`,
    ),
    OK,
  ]);
});
