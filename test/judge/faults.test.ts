import { expect, test } from 'vitest';
import { BLIND, faultsIn, hasEnded } from '../../exporter/judge/faults.js';
import { DAY, HOUR, NOW, switchedOff, unreadable } from '../checks/scrapes.js';
import { BACKFILLING, look, stranded } from './looks.js';

const blindFor = (seconds) => ({ spans: () => [{ from: (NOW - seconds) * 1000 }] });

test('the most severe fault comes first, and a cause before its effect', () => {
  const snapshot = look('UvLeftovers CaptureStalled CooldownStale SettingsIgnored', {
    uv_leftover_folders: 25,
    prompts_since_last_observation: 50,
    first_prompt_since_last_observation_timestamp_seconds: NOW - DAY,
    quota_cooldown_stale_timestamp_seconds: NOW - HOUR,
  });
  const faults = faultsIn(snapshot, blindFor(0));
  expect(faults.map(({ name }) => name)).toEqual(['CooldownStale', 'CaptureStalled', 'UvLeftovers']);
  expect(faults.map(({ describe }) => / Since \d{4}-/.test(describe()))).toEqual([true, true, false]);
});

test('a source that has been unreadable for two days is a fault', () => {
  const faults = (values, seconds) =>
    faultsIn(look('RowsUnrecalled CollectorFailing', values), blindFor(seconds)).map(
      ({ failure }) => failure,
    );
  expect([
    faults(unreadable('store'), 2 * DAY),
    faults(unreadable('store'), 2 * DAY - 1),
    faults({}, 2 * DAY),
  ]).toEqual([['exporter'], [], []]);
});

test.each([
  ['RowsStranded', stranded('a', 0), true],
  ['RowsStranded', { ...stranded('a', 10, 0), ...BACKFILLING }, true],
  ['RowsStranded', { index_enabled: 0 }, true],
  ['RowsStranded', stranded('a', 10), false],
  ['RowsStranded', unreadable('index'), false],
  ['RowsStranded', switchedOff('index'), false],
  ['NoLongerAnAlert', {}, true],
  [BLIND, unreadable('registry'), true],
  [BLIND, unreadable('store'), false],
])('whether %s has ended with %j', (name, values, expected) => {
  expect(hasEnded(name, look('WorkerHung RowsStranded', { worker_hung_seconds: HOUR, ...values }))).toBe(
    expected,
  );
});
