// No one scrape shows this fault, so its cases are lives of a machine.
import { expect, test } from 'vitest';
import { exporterUnseen } from '../../../exporter/checks/exporter/ClaudeMemExporterUnseen.js';
import { rulesFile } from '../../../exporter/prometheus/rules-file.js';
import { STEP, testRules, withRules } from '../../support/promtool.js';
import { RULE_OPTIONS } from '../harness.js';
import { HOUR, judged, scrapeOf, withDefaults } from '../scrapes.js';

const alert = withDefaults(exporterUnseen, { limits: { after: HOUR * 1000, forget_after: 2 * HOUR * 1000 } });

test('the judge leaves it to Prometheus', () => {
  expect(judged([alert], scrapeOf({})).verdicts[0].status).toBe('not_applicable');
});

test('the rule fires once the gap is long enough, and ends when the machine is forgotten', async () => {
  const scrape = { samples: [{ name: 'exporter_build_info', labels: {}, value: 1 }] };
  const firing = (at, instances) => ({
    at,
    query: 'count by (instance) (ALERTS{alertstate="firing"})',
    expected: instances.map((instance) => [{ instance }, 1]),
  });
  await testRules({
    rules: withRules((rule) => rule.alert && rule, rulesFile([alert], RULE_OPTIONS)),
    start: 0,
    lives: { gone: [[0, scrape], [STEP]], present: [[0, scrape]] },
    queries: [
      firing(HOUR - STEP, []),
      firing(HOUR + STEP, ['gone']),
      firing(3 * HOUR - STEP, ['gone']),
      firing(3 * HOUR + STEP, []),
    ],
  });
});
