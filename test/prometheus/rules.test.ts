import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { remarksOn } from '../../exporter/judge/findings.js';
import { FAILURE_STATUS, UNALERTED } from '../../exporter/prometheus/failure-status.js';
import { RULES_FILE, rulesFile } from '../../exporter/prometheus/rules-file.js';
import { Machine } from '../support/machine.js';
import { program } from '../support/programs.js';
import { DEFAULTS, STEP, testRules, withRules } from '../support/promtool.js';
import { eventually, forAllTests, runProcess, scratchFile, startServer } from '../support/scratch.js';
import { scrapeJob, startPrometheus, startVictoriaMetrics, startVmalert } from '../support/stack.js';
import { blinded, edited, everyFault, failingIn, lookAt } from './faults.js';

const HOUR = 3600;
const DAY = 24 * HOUR;
const SHIPPED = join(PACKAGE_ROOT, RULES_FILE);
const RELEASED = execFileSync(
  'tar',
  ['xzOf', join(PACKAGE_ROOT, 'test/fixtures/release-0.1.0/monitoring.tar.gz'), RULES_FILE],
  { encoding: 'utf8' },
);
const rulesIn = (text) => parse(text).groups.flatMap(({ rules }) => rules);

let looks;
let start;
beforeAll(() =>
  forAllTests(async () => {
    looks = await everyFault();
    start = looks.healthy.view.now;
  }),
);

test.each([
  ['promtool', ['check', 'rules', '--lint-fatal', SHIPPED]],
  ['vmalert', ['-dryRun', `-rule=${SHIPPED}`]],
])('%s accepts the rules', async (name, words) => {
  const { code, stdout, stderr } = await runProcess(program(name), words);
  expect(code, stdout + stderr).toBe(0);
});

test('no rule or annotation has a subquery', () => {
  const subquery = /\[\w+:\w*\]/;
  expect(RELEASED).toMatch(subquery);
  expect(fs.readFileSync(SHIPPED, 'utf8')).not.toMatch(subquery);
});

test('every released alert keeps its name and its labels', () => {
  const identities = (text) => rulesIn(text).map(({ alert, labels }) => ({ alert, labels }));
  expect(identities(fs.readFileSync(SHIPPED, 'utf8'))).toEqual(expect.arrayContaining(identities(RELEASED)));
});

test('the faults cover every alert that one scrape can show', () => {
  const covered = failingIn(looks).map(({ alert }) => alert.name);
  expect(DEFAULTS.alerts.map(({ name }) => name).filter((name) => !covered.includes(name))).toEqual([
    'ClaudeMemCollectorFailing',
    'ClaudeMemExporterUnseen',
    'ClaudeMemExporterNeverAnswered',
  ]);
  expect(failingIn({ healthy: looks.healthy })).toEqual([]);
});

/** What `check` says, but for sizes and times, which Prometheus can write only in its own way. */
function sentence({ alert, view, subject }) {
  const remarks = remarksOn(view, subject.labels);
  return alert.describe({
    ...remarks,
    time: (_key, expression) =>
      `${new Date(remarks.value(expression) * 1000).toISOString().slice(0, 16).replace('T', ' ')} UTC`,
    bytes(_key, expression) {
      const value = remarks.value(expression);
      const power = Math.floor(Math.log10(value || 1) / 3);
      return `${Number((value / 1000 ** power).toPrecision(4))}${['', 'k', 'M', 'G'][power]}B`;
    },
  });
}

const dayOf = (seconds) => (seconds === undefined ? '' : new Date(seconds * 1000).toISOString().slice(0, 10));
const keyOf = (labels) =>
  JSON.stringify(
    Object.entries(labels)
      .filter(([name]) => name !== 'alertgroup')
      .sort(),
  );

describe.each([
  ['Prometheus', (scrapes, rules) => startPrometheus({ ...scrapes, rule_files: [rules] })],
  [
    'vmalert',
    async (scrapes, rules) =>
      startVmalert(
        await startVictoriaMetrics(scrapes),
        rules,
        (await startServer((_request, response) => response.end())).url,
      ),
  ],
])('%s', (_name, startJudge) => {
  test("raises exactly what the exporter finds failing, machine by machine, in check's words", async () => {
    const { url } = await startServer((request, response) =>
      response
        .setHeader('content-type', 'text/plain; version=0.0.4')
        .end(looks[request.url.slice(1)].scrape.text),
    );
    const targets = Object.keys(looks).map((instance) => ({
      targets: [new URL(url).host],
      labels: { instance, __metrics_path__: `/${instance}` },
    }));
    const server = await startJudge(
      { scrape_configs: [scrapeJob(url, { static_configs: targets })] },
      scratchFile(
        'rules.yml',
        withRules((rule) => ({ ...rule, for: undefined }), undefined, '2s'),
      ),
    );
    const expected = failingIn(looks).map((failing) => [
      keyOf(failing.labels),
      {
        state: 'firing',
        finding: `On ${failing.labels.instance}: ${sentence(failing)}`,
        fix: expect.stringMatching(/^[A-Z](?!.*(\{\{|%!|<no value>|rror expanding))/s),
        since: dayOf(failing.since),
        runbook: `http://127.0.0.1:19777/runbooks/${failing.alert.name}.html`,
      },
    ]);
    await eventually(async () => {
      const raised = (await server.api('alerts')).alerts.map(({ state, labels, annotations }) => {
        const [finding, fix] = annotations.description.split(' Fix: ');
        return [
          keyOf(labels),
          { state, finding, fix, since: annotations.since ?? '', runbook: annotations.runbook_url },
        ];
      });
      expect(Object.fromEntries(raised)).toEqual(Object.fromEntries(expected));
    });
  });
});

/** Annotations take most of an evaluation's time. */
const bare = (names, text) =>
  withRules(
    (rule) => (rule.record || !names || names.includes(rule.alert)) && { ...rule, annotations: undefined },
    text,
  );

/** Fires at every evaluation of the span, and nothing else does at any. A gap would be a second notification. */
const firingThroughout = (from, to, failing, only = '') => ({
  at: to,
  query: `sum without (alertstate) (count_over_time(ALERTS{alertstate="firing"${only}}[${to - from + 1}s]))`,
  expected: failing.map(({ labels }) => [labels, (to - from) / STEP + 1]),
});
const BUT_THE_EXPORTER = ', failure!="exporter"';

test('every alert holds through sleep and unreadable sources, and resolves on the first healthy scrape', async () => {
  const lives = {};
  for (const [instance, look] of Object.entries(looks)) {
    const unreadable = (await blinded(look)).scrape;
    lives[instance] = [
      [0, look.scrape],
      [HOUR],
      [2 * HOUR, unreadable],
      [3 * HOUR, look.scrape],
      [4 * HOUR, looks.healthy.scrape],
      [5 * HOUR],
    ];
  }
  await testRules({
    rules: withRules((rule) => rule.record !== FAILURE_STATUS && rule, bare()),
    start,
    lives,
    queries: [
      firingThroughout(4 * STEP, 4 * HOUR - STEP, failingIn(looks), BUT_THE_EXPORTER),
      firingThroughout(4 * HOUR, 6 * HOUR, []),
      {
        at: 6 * HOUR,
        query: 'count_over_time(ALERTS{instance="healthy", failure!="exporter"}[1d])',
        expected: [],
      },
      ...[
        [2 * HOUR + 7 * STEP, []],
        [2 * HOUR + 8 * STEP, [[{ alertname: 'ClaudeMemCollectorFailing' }, 1]]],
      ].map(([at, expected]) => ({
        at,
        query: 'group by (alertname) (ALERTS{alertstate="firing", instance="healthy", collector="store"})',
        expected,
      })),
    ],
  });
});

test.each([
  [
    'a worker that has only just started',
    'audited',
    () => ({ worker_last_launch_timestamp_seconds: start / 1000 + HOUR }),
    'ClaudeMemBackfillStalled',
  ],
  [
    'a scrape that lacks its figure',
    'ClaudeMemWorkerStoreMismatch',
    () => ({ worker_store_mismatch: undefined }),
    'ClaudeMemWorkerStoreMismatch',
  ],
])('a firing alert is not resolved by %s', async (_doubt, instance, edits, name) => {
  const doubtful = await edited(looks[instance], edits());
  expect(doubtful.verdicts.find(({ alert }) => alert.name === name).status).toMatch(/too_early|unknown/);
  const failing = failingIn({ [instance]: looks[instance] }).filter(({ alert }) => alert.name === name);
  await testRules({
    rules: bare([name]),
    start,
    lives: {
      [instance]: [
        [0, looks[instance].scrape],
        [HOUR, doubtful.scrape],
      ],
      fresh: [[0, doubtful.scrape]],
    },
    queries: [firingThroughout(2 * STEP, HOUR + STEP, failing)],
  });
});

test("the audited install's alerts hold through a night, a weekend and a week's holiday", async () => {
  const machine = await Machine.audited({ now: start });
  const look = lookAt(machine);
  const life = [];
  const labelsOf = (failing) => failing.map(({ labels }) => keyOf(labels)).sort();
  const lasting = ({ alert }) => alert.name !== 'ClaudeMemRoutingIneffective';
  const first = failingIn({ laptop: looks.audited });
  for (const day of [0, 1, 4, 11]) {
    machine.now = start + day * DAY * 1000;
    const morning = await look();
    expect(labelsOf(failingIn({ laptop: morning }).filter(lasting))).toEqual(labelsOf(first.filter(lasting)));
    life.push([day * DAY, morning.scrape], [day * DAY + HOUR]);
  }
  // Weeks are slow to evaluate: one alert that is judged afresh each morning, and the one whose evidence ages out.
  const failing = first.filter((one) => one.alert.name === 'ClaudeMemBackfillStalled' || !lasting(one));
  const unseen = [
    {
      labels: {
        alertname: 'ClaudeMemExporterUnseen',
        severity: 'info',
        failure: 'exporter',
        job: 'laptops',
        instance: 'laptop',
      },
    },
  ];
  const ofExporter = ', failure="exporter"';
  await testRules({
    rules: withRules(
      (rule) => !rule.record?.includes('status') && rule,
      bare([...failing, ...unseen].map(({ labels }) => labels.alertname)),
    ),
    start,
    lives: { laptop: life },
    queries: [
      firingThroughout(2 * STEP, 11 * DAY + 2 * HOUR, failing, BUT_THE_EXPORTER),
      firingThroughout(0, 9 * DAY, [], ofExporter),
      firingThroughout(9 * DAY + 2 * HOUR, 11 * DAY - STEP, unseen, ofExporter),
      firingThroughout(11 * DAY, 11 * DAY + 2 * HOUR, [], ofExporter),
    ],
  });
});

const notification = (failing, finding, fix) => ({
  exp_labels: { ...failing.labels, alertname: undefined },
  exp_annotations: {
    summary: failing.alert.summary,
    description: `On ${failing.labels.instance}: ${finding} Fix: ${fix}`,
    ...(failing.alert.since && { since: dayOf(failing.since) }),
    runbook_url: `http://127.0.0.1:19777/runbooks/${failing.alert.name}.html`,
  },
});
const only = (name) => withRules((rule) => (rule.record || rule.alert === name) && rule);

test('a sleeping machine keeps its figures and its date, until the hold ends', async () => {
  const alert = 'ClaudeMemBackfillStalled';
  const failing = failingIn({ audited: looks.audited }).filter(({ labels }) => labels.alertname === alert);
  const words = { summary: '2,104 of 7,000 summary', prompt: '5,482 of 13,000 prompt' };
  const expected = failing.map((one) =>
    notification(
      one,
      `${words[one.labels.kind] ?? '47,498 of 47,498 observation'} rows wait to be indexed.`,
      'Restart the worker: `claude-mem-exporter fix restart-worker`. It restarts the worker.',
    ),
  );
  await testRules({
    rules: only(alert).replaceAll('[14d]', '[3h]'),
    start,
    lives: { audited: [[0, looks.audited.scrape], [HOUR]] },
    notifications: [
      { at: 3 * HOUR, alert, expected },
      { at: 5 * HOUR, alert, expected: [] },
    ],
  });
});

test.each([
  [
    'ClaudeMemVersionFaulty',
    'audited',
    { 'version_fault_info{version="13.9.1",fault="is another"}': 1 },
    'Upgrade claude-mem: `claude-mem-exporter fix upgrade`. It backs up the database, updates the plugin, repairs its packages and restarts the worker.',
  ],
  [
    'ClaudeMemTokenBudgetExceeded',
    'ClaudeMemTokenBudgetExceeded',
    { 'observer_tokens_7d{model="retired"}': 5000 },
    'Have the observer read less. `claude-mem-exporter check --verbose` names the projects that spend most. Add those that need no memory to CLAUDE_MEM_EXCLUDED_PROJECTS, or raise the budget.',
  ],
])(
  '%s quotes the present series while awake, and the last while asleep',
  async (alert, instance, earlier, fix) => {
    const look = looks[instance];
    const expected = failingIn({ changed: look, asleep: look })
      .filter(({ labels }) => labels.alertname === alert)
      .map((failing) => notification(failing, sentence(failing), fix));
    await testRules({
      rules: only(alert),
      start,
      lives: {
        changed: [
          [0, (await edited(look, earlier)).scrape],
          [HOUR, look.scrape],
        ],
        asleep: [[0, look.scrape], [HOUR]],
      },
      notifications: [{ at: 2 * HOUR, alert, expected }],
    });
  },
);

test("the released rules raise the audited install's alerts from this exporter, with the same labels", async () => {
  const failing = failingIn({ audited: looks.audited });
  expect(failing.length).toBeGreaterThan(40);
  await testRules({
    rules: bare(undefined, RELEASED),
    start,
    lives: { audited: [[0, looks.audited.scrape]], healthy: [[0, looks.healthy.scrape]] },
    queries: [firingThroughout(3 * HOUR - STEP, 3 * HOUR, failing)],
  });
});

test('an ignored project raises nothing, and the others still do', async () => {
  const name = 'ClaudeMemSessionsNotCaptured';
  const rules = rulesFile(DEFAULTS.alerts, { ...DEFAULTS.rules, ignoredProjects: ['repo-0*', 'repo-1.'] });
  const failing = failingIn({ audited: looks.audited }).filter(
    ({ labels }) => labels.alertname === name && !labels.project.startsWith('repo-0'),
  );
  await testRules({
    rules: bare([name], rules),
    start,
    lives: { audited: [[0, looks.audited.scrape]] },
    queries: [firingThroughout(2 * STEP, 3 * STEP, failing)],
  });
});

test("the exporter's failing is never recorded as ok where no alert fires", () =>
  testRules({
    rules: bare([]),
    start,
    lives: { audited: [[0, looks.audited.scrape]] },
    queries: [{ at: STEP, query: `max(${FAILURE_STATUS}{failure="index"})`, expected: [[{}, UNALERTED]] }],
  }));

test("a failure's recorded status follows its alerts, and stands while the machine sleeps", async () => {
  const unreadable = (await blinded(looks.healthy)).scrape;
  const lives = { audited: looks.audited.scrape, healthy: looks.healthy.scrape, unreadable };
  const statuses = (at, failure, expected) => ({
    at,
    query: `max by (instance) (${FAILURE_STATUS}{failure="${failure}"})`,
    expected: Object.keys(lives).map((instance, place) => [{ instance }, expected[place]]),
  });
  await testRules({
    rules: bare(),
    start,
    lives: Object.fromEntries(Object.entries(lives).map(([name, scrape]) => [name, [[0, scrape], [HOUR]]])),
    queries: [
      statuses(STEP, 'index', [3, 1, 4]),
      ...[HOUR - STEP, 2 * HOUR].flatMap((at) => [
        statuses(at, 'index', [5.2, 1, 4]),
        statuses(at, 'backfill', [5.1, 1, 4]),
      ]),
    ],
  });
});
