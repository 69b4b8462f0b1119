import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { rulesFile } from '../../exporter/prometheus/rules-file.js';
import { RULES_FILE } from '../../exporter/commands/generate.js';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { DASHBOARDS, ask } from '../support/dashboards.js';
import { Machine } from '../support/machine.js';
import { program } from '../support/programs.js';
import { DEFAULTS } from '../support/promtool.js';
import { SCENARIOS } from '../support/scenarios.js';
import { eventually, runProcess } from '../support/scratch.js';
import { scrapeJob, startVictoriaMetrics } from '../support/stack.js';
import { healthyState, sampleLives, seriesName } from '../support/timeline.js';

const RULES = parse(rulesFile(DEFAULTS.alerts, DEFAULTS.rules)).groups.flatMap(({ rules }) => rules);

test('vmalert accepts the rules', async () => {
  const { code, stderr } = await runProcess(program('vmalert'), [
    '-dryRun',
    `-rule=${join(PACKAGE_ROOT, RULES_FILE)}`,
  ]);
  expect(code, stderr).toBe(0);
});

test("VictoriaMetrics scrapes the exporter, and answers every rule's and panel's query", async () => {
  const { url } = await (await Machine.audited()).serve();
  const server = await startVictoriaMetrics({ scrape_configs: [scrapeJob(url)] });
  const tile = DASHBOARDS[0].panels.find(({ title }) => title === 'Index').targets[0];
  await eventually(async () =>
    expect((await ask(server, tile, { time: Date.now() / 1000 }))[0].value[1]).toBe('5'),
  );

  const queries = DASHBOARDS.flatMap(({ panels, annotations }) => [
    ...panels.flatMap(({ targets }) => targets),
    ...(annotations?.list ?? []),
  ]);
  for (const target of queries) await ask(server, target, { time: Date.now() / 1000 });
  const met = [];
  for (const { alert, expr } of RULES)
    if ((await server.query(expr)).length > 0) met.push(alert.replace('ClaudeMem', ''));
  expect(met).toEqual([
    'NotEnabledGlobally',
    'SessionsNotCaptured',
    'IndexEmpty',
    'RoutingIneffective',
    'VersionBehind',
    'VersionFaulty',
  ]);
});

test('VictoriaMetrics tells a frozen backlog from a draining one', async () => {
  const server = await startVictoriaMetrics({ scrape_configs: [] });
  const { fires, quiet } = SCENARIOS.ClaudeMemBackfillStalled;
  const healthy = await healthyState();
  const states = Object.entries({ frozen: fires.audited, ...quiet }).map(([instance, edits]) => [
    instance,
    { ...healthy, ...edits },
  ]);
  const times = Array.from({ length: 240 }, (_, minute) => minute * 60);
  const start = Math.floor(Date.now() / 1000) - 5 * 3600;
  const body = sampleLives(
    Object.fromEntries(states.map(([instance, state]) => [instance, () => state])),
    times,
  )
    .flatMap((series) =>
      series
        .values()
        .map((value, place) => `${seriesName(series)} ${value} ${(start + times[place]) * 1000}\n`),
    )
    .join('');
  await fetch(`${server.url}/api/v1/import/prometheus`, { method: 'POST', body });
  const { expr } = RULES.find(({ alert }) => alert === 'ClaudeMemBackfillStalled');
  const stalledAfter = async (hours) =>
    (
      await server.api('query', { query: expr, time: start + Math.round(hours * 3600), nocache: 1 })
    ).result.map(({ metric }) => metric.instance);
  await eventually(async () => expect(await stalledAfter(3.5)).toEqual(['frozen']));
  // Up to the last sample, and at each place between two steps: VictoriaMetrics puts a subquery's end in the future.
  for (let minute = 228; minute < 240; minute++) expect(await stalledAfter(minute / 60)).toEqual(['frozen']);
  expect(await stalledAfter(1.5)).toEqual([]);
});
