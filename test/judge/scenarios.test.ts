// rules.test.ts holds the rules to these scenarios; here `check` is held to the same ones.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { CheckRecord } from '../../exporter/sources/record/record.js';
import { runChecks } from '../../exporter/judge/verdicts.js';
import { COLLECTORS } from '../../exporter/collectors/all.js';
import { DEFAULTS } from '../support/promtool.js';
import { SCENARIOS } from '../support/scenarios.js';
import { forAllTests, scratchFolder } from '../support/scratch.js';
import { healthyState, scrapeAt, withFailed } from '../support/timeline.js';

let healthy;
beforeAll(() => forAllTests(async () => (healthy = await healthyState())));

/** The verdict of the last of these runs, which share a record. Times are in seconds. */
async function verdictAfter(name, state, times) {
  const file = join(scratchFolder(), 'record.json');
  let verdicts;
  for (const time of times) {
    const record = new CheckRecord(file, time * 1000, expect.unreachable);
    verdicts = await runChecks({
      alerts: DEFAULTS.alerts.filter((alert) => alert.name === name),
      collectors: COLLECTORS.map((collector) => collector.name),
      scrape: async () => scrapeAt(state, time),
      record,
      folders: { data: 'data', state: 'state' },
      clock: () => time * 1000,
      timeLimit: 60_000,
      wait: 1,
    });
    record.save();
  }
  return verdicts[0];
}

const everyFourMinutes = Array.from({ length: 46 }, (_, run) => run * 240);

describe.each(Object.entries(SCENARIOS))(
  '%s',
  (name, { fires, alsoFires = {}, quiet, tooEarlyToTell = [], labels = {} }) => {
    const faults = [
      ...Object.entries(fires).map(([fault, edits]) => [fault, [labels, edits]]),
      ...Object.entries(alsoFires),
    ];

    test.each(faults)('check finds: %s', async (_fault, [expectedLabels, edits]) => {
      const { status, findings } = await verdictAfter(name, { ...healthy, ...edits }, everyFourMinutes);
      expect(status).toBe(name === 'ClaudeMemCollectorFailing' ? 'unknown' : 'failing');
      expect(findings.map((finding) => finding.labels)).toEqual([expectedLabels]);
    });

    test.each([...Object.entries(quiet), ['healthy', {}]])(
      'check is quiet for: %s',
      async (scenario, edits) => {
        const { status } = await verdictAfter(name, { ...healthy, ...edits }, everyFourMinutes);
        // While a rule counts towards its duration it is silent, where check says that it cannot tell yet.
        expect(tooEarlyToTell.includes(scenario) ? ['unknown'] : ['ok', 'not_applicable']).toContain(status);
      },
    );
  },
);

test.each(DEFAULTS.alerts.flatMap(({ name, needs }) => needs.map((collector) => [name, collector])))(
  '%s is unknown without the %s collector',
  async (name, collector) => {
    expect((await verdictAfter(name, withFailed(healthy, collector), [0])).status).toBe('unknown');
  },
);
