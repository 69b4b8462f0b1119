import { expect, test } from 'vitest';
import { defineAlert, failing, lasting, notApplicable, unknown } from '../../exporter/checks/alert.js';
import { native, worker } from '../../exporter/checks/series.js';
import { judge, verdictMetrics, verdictReading, worst } from '../../exporter/judge/verdicts.js';
import { View } from '../../exporter/metrics/expression.js';
import {
  DAY,
  HOUR,
  NOW,
  judged,
  scrapeOf,
  switchedOff,
  unreadable,
  withDefaults,
} from '../checks/scrapes.js';
import { byMetric } from '../support/scrape.js';
import { BACKFILLING, alertNamed, look, stranded } from './looks.js';

const verdictOf = (...given) => look(...given).verdicts[0];
const projectsOf = ({ subjects }) => subjects.map(({ labels }) => labels.project);

test('nothing unknown hides behind an ok', () => {
  expect([worst([]), worst(['ok', 'unknown', 'recovering']), worst(['failing', 'unknown'])]).toEqual([
    'not_applicable',
    'unknown',
    'failing',
  ]);
});

test('the worst subjects make the verdict, and the earliest of them its date', () => {
  const waiting = {
    ...BACKFILLING,
    ...stranded('filling', 10, 0),
    ...stranded('waiting', 10, 900, NOW - 9 * DAY),
  };
  expect(projectsOf(verdictOf('RowsStranded', waiting))).toEqual(['waiting']);
  const verdict = verdictOf('RowsStranded', {
    ...waiting,
    ...stranded('a', 10),
    ...stranded('b', 10, HOUR, NOW - DAY),
  });
  expect([projectsOf(verdict), verdict.since]).toEqual([['a', 'b'], NOW - DAY]);
});

test('a verdict says why there is none, but not why all is well', () => {
  const rows = { rows_since_last_index_write: 20, rows_since_last_index_write_span_seconds: DAY };
  expect(verdictOf('IndexingDead', { ...rows, worker_last_launch_timestamp_seconds: NOW }).reason).toMatch(
    /just started/,
  );
  expect(verdictOf('IndexingDead', {}).reason).toMatch(/turned off/);
  expect(verdictOf('RowsStranded', { ...BACKFILLING, ...stranded('a', 10, 0) }).reason).toBeUndefined();
});

test('an alert that is off, or whose collector is, does not apply', () => {
  const scrape = scrapeOf({ settings_parsable: 0 });
  expect(judged([alertNamed('SettingsIgnored', { isOn: false })], scrape).verdicts[0].status).toBe(
    'not_applicable',
  );
  expect(verdictOf('SettingsIgnored', switchedOff('settings'))).toMatchObject({
    status: 'not_applicable',
    isUnseen: true,
  });
});

test('a source that is needed and unreadable gives unknown, unless the alert is ruled out anyway', () => {
  expect(verdictOf('WorkerUnreachable', unreadable('hooks')).status).toBe('unknown');
  expect(verdictOf('WorkerUnreachable', unreadable('disk')).status).toBe('ok');
  expect(verdictOf('WorkerUnreachable', { ...unreadable('hooks'), capture_local: 0 }).status).toBe(
    'not_applicable',
  );
});

test('an outcome above the fault spares only the subjects for which it holds', () => {
  const alert = withDefaults(
    defineAlert({
      outcomes: () => [
        notApplicable([native.bytes.is(0), 'it is empty']),
        unknown([worker.ready.is(0), 'it is starting']),
        failing([native.lines.above(1), 'it is long']),
      ],
      repairs: [],
    }),
  );
  const verdict = (values) => judged([alert], scrapeOf(values)).verdicts[0];
  const empty = { 'native_memory_lines{project="a"}': 2, 'native_memory_bytes{project="a"}': 0 };
  const both = { ...empty, 'native_memory_lines{project="b"}': 2 };
  expect(projectsOf(verdict(both))).toEqual(['b']);
  expect([verdict(empty).status, verdict({ ...both, worker_ready: 0 }).status]).toEqual(['ok', 'unknown']);
});

test('each fault of an alert waits out its `for`, and one that has is enough', () => {
  const alert = alertNamed('CaptureStalled');
  const patient = alertNamed('CaptureStalled', { limits: { ...alert.limits, for: 2 * DAY * 1000 } });
  const overADay = {
    unanswered_prompts: 20,
    first_unanswered_prompt_timestamp_seconds: NOW - DAY,
    'last_stored_timestamp_seconds{kind="prompt"}': NOW,
    'last_stored_timestamp_seconds{kind="summary"}': NOW - 3 * DAY,
  };
  const subjectOf = (values) => judged([patient], scrapeOf(values)).verdicts[0].subjects[0];
  expect(subjectOf(overADay)).toMatchObject({ status: 'too_early', timing: { lasted: DAY * 1000 } });
  const unobserved = {
    prompts_since_last_observation: 50,
    first_prompt_since_last_observation_timestamp_seconds: NOW - 3 * DAY,
  };
  expect(subjectOf({ ...overADay, ...unobserved })).toMatchObject({
    status: 'failing',
    timing: { lasted: 3 * DAY * 1000 },
  });
});

test('the record does not time a subject that is excused, and times a fault beside one that it need not', () => {
  const alert = withDefaults(
    defineAlert({
      outcomes: () => [
        notApplicable([native.bytes.is(0), 'it is empty']),
        failing([native.lines.above(9), 'it is very long']),
        failing([native.lines.above(1), 'it is long'], lasting(1000)),
      ],
      repairs: [],
    }),
  );
  const scrape = scrapeOf({
    'native_memory_lines{project="a"}': 2,
    'native_memory_bytes{project="a"}': 0,
    'native_memory_lines{project="b"}': 2,
  });
  let told;
  judge([alert], new View(byMetric(scrape), 0), new Map(), (_alert, subjects) => ((told = subjects), []));
  expect(told).toEqual(['b']);
});

test('the record times only what no series does, and the verdicts become samples', () => {
  const told = [];
  const timer = (...given) => (told.push(given), []);
  const alerts = [
    alertNamed('CollectorFailing'),
    alertNamed('SearchProbeFailing'),
    alertNamed('RowsStranded'),
  ];
  const view = new View(byMetric(scrapeOf({ search_probe_success: 0, ...stranded('a', 10) })), NOW * 1000);
  const { samples } = verdictReading(judge(alerts, view, new Map(), timer));
  expect(told).toEqual([
    ['ClaudeMemCollectorFailing', []],
    ['ClaudeMemSearchProbeFailing', ['']],
  ]);
  const valuesOf = (wanted) => samples.get(wanted).map(({ value }) => value);
  expect([valuesOf(verdictMetrics.status), valuesOf(verdictMetrics.since)]).toEqual([
    [1, 3, 5],
    [NOW - HOUR],
  ]);
});

test('a stall dates from the last observation, or else from the first prompt', () => {
  const stalled = {
    prompts_since_last_observation: 50,
    first_prompt_since_last_observation_timestamp_seconds: NOW - DAY,
  };
  expect(verdictOf('CaptureStalled', stalled).since).toBe(NOW - DAY);
  expect(verdictOf('CaptureStalled', { ...stalled, last_observation_timestamp_seconds: 5 }).since).toBe(5);
});
