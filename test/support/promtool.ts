import { expect } from 'vitest';
import { rulesFile } from '../../exporter/prometheus/rules-file.js';
import { loadConfig } from '../../exporter/commands/config/config.js';
import { program } from './programs.js';
import { runProcess, scratchFile } from './scratch.js';
import { sampleLives, seriesName } from './timeline.js';

export const DEFAULTS = loadConfig({}, {});

const notation = (values, marksStale) =>
  values
    .map((value, place) => value ?? (marksStale && values[place - 1] !== undefined ? 'stale' : '_'))
    .join(' ');

/** Runs `promtool test rules` on the shipped rules for the named alerts. Times are in seconds. */
export async function testRules({
  alerts,
  lives,
  until,
  scrape = 120,
  evaluate = 120,
  marksStale = true,
  queries = [],
  notifications = [],
}) {
  const rules = rulesFile(
    DEFAULTS.alerts.filter(({ name }) => alerts.includes(name)),
    DEFAULTS.rules,
  );
  const times = Array.from({ length: until / scrape + 1 }, (_, place) => place * scrape);
  const series = sampleLives(lives, times).filter(({ name }) => rules.includes(name));
  const test = {
    interval: `${scrape}s`,
    input_series: series.map((one) => ({
      series: seriesName(one),
      values: notation(one.values(), marksStale),
    })),
    promql_expr_test: queries.map(({ at, query, expected }) => ({
      expr: query,
      eval_time: `${at}s`,
      exp_samples: expected.map(([labels, value]) => ({
        labels: seriesName({ name: '', labels }) || '{}',
        value,
      })),
    })),
    alert_rule_test: notifications.map(({ at, alert, expected }) => ({
      eval_time: `${at}s`,
      alertname: alert,
      exp_alerts: expected,
    })),
  };
  const file = {
    rule_files: [scratchFile('rules.yml', rules)],
    evaluation_interval: `${evaluate}s`,
    tests: [test],
  };
  const { code, stdout, stderr } = await runProcess(program('promtool'), [
    'test',
    'rules',
    scratchFile('test.json', JSON.stringify(file)),
  ]);
  expect(code, stdout + stderr).toBe(0);
}
