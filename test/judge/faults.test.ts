import { expect, test } from 'vitest';
import { BLIND, faultsIn, hasEnded, noteFaults, shownKey } from '../../exporter/judge/faults.js';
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
  expect(faults.map(({ describe }) => / Since 2\d{3}-/.test(describe()))).toEqual([true, true, false]);
});

test('severity counts before a date, and a date before none', () => {
  const snapshot = look('SettingsIgnored RowsStranded StoreDamaged', {
    settings_parsable: 0,
    ...stranded('a', 10),
    'store_damaged{part="log"}': 1,
  });
  expect(faultsIn(snapshot, blindFor(0)).map(({ name }) => name)).toEqual([
    'StoreDamaged',
    'RowsStranded',
    'SettingsIgnored',
  ]);
});

test('a look notes whether it was blind, and forgets the shown faults that have ended', () => {
  function noted(values) {
    const calls = [];
    noteFaults(look('SettingsIgnored StoreDamaged TokenBudgetExceeded', values), {
      spans: (key) => (key === shownKey('TokenBudgetExceeded') ? [] : [{}]),
      lastEnded: (_key, isBlind) => calls.push(isBlind),
      forget: (key) => calls.push(key),
    });
    return calls;
  }
  expect(noted({ settings_parsable: 0 })).toEqual([false, shownKey('StoreDamaged')]);
  expect(noted(unreadable('integrity'))).toEqual([true, shownKey('SettingsIgnored')]);
});

test('a machine with no claude-mem is not blind', () => {
  let isBlind;
  const notes = { spans: () => [], lastEnded: (_key, holds) => (isBlind = holds) };
  noteFaults(look('RowsUnrecalled', unreadable('store')), notes, true);
  expect(isBlind).toBe(false);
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
