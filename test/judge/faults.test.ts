import { describe, expect, test } from 'vitest';
import { ALERTS } from '../../exporter/checks/all.js';
import { jsonReport } from '../../exporter/commands/check-json.js';
import { loadConfig } from '../../exporter/commands/config/config.js';
import { createMonitor } from '../../exporter/judge/monitor.js';
import { judge } from '../../exporter/judge/verdicts.js';
import { FAULTS } from '../support/faults.js';
import { Machine } from '../support/machine.js';

test('every alert has its fault here', () => {
  // Only Prometheus can tell that an exporter is unseen.
  expect([...Object.keys(FAULTS), 'ExporterUnseen']).toEqual(
    ALERTS.map(({ name }) => name.replace('ClaudeMem', '')),
  );
});

describe.each(Object.entries(FAULTS))('%s', (name, { make, fails, quiet, says, verdict = 'failing' }) => {
  async function judged(size) {
    const machine = await Machine.healthy();
    await make(machine, size);
    const json = jsonReport(await machine.report());
    return { json, own: json.checks.find(({ alert }) => alert === `ClaudeMem${name}`) };
  }

  test('is found, with what to do and no secret', async () => {
    const { json, own } = await judged(fails);
    expect(own).toMatchObject({ verdict, fix: expect.stringMatching(/\w/) });
    expect(own.findings[0].text).toContain(says);
    expect(JSON.stringify(json)).not.toMatch(/SECRET|Made-up text|undefined|NaN/);
  });

  test('is quiet on a near miss', async () => {
    for (const size of quiet) expect(['failing', 'unknown']).not.toContain((await judged(size)).own.verdict);
  });
});

test('on a healthy install every alert is ok or does not apply, and there is nothing to do', async () => {
  const { checks, plan } = await (await Machine.healthy()).report();
  expect([new Set(checks.map(({ status }) => status)), plan]).toEqual([
    new Set(['ok', 'not_applicable']),
    [],
  ]);
});

test('no alert is judged without a collector that it needs', async () => {
  const machine = await Machine.healthy();
  const config = loadConfig({ ...machine.flags, 'collector.probe': true }, {});
  const { view } = await createMonitor(config, machine.surroundings).look({ total: 30_000, network: 10_000 });
  for (const alert of config.alerts) {
    expect(alert.needs.length > 0 || alert.failure === 'exporter', alert.name).toBe(true);
    for (const collector of alert.needs)
      expect(judge([alert], view, new Map([[collector, new Error()]]))[0].status, alert.name).toBe('unknown');
  }
});
