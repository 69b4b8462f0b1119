// The mistakes that Grafana accepts in silence.
import { describe, expect, test } from 'vitest';
import { FAILURES } from '../../exporter/checks/all.js';
import { grafana, pipeline } from '../support/grafana.js';
import { DASHBOARDS } from '../support/dashboards.js';
import { KNOWN_PROPERTIES } from '../support/panel-data.js';

const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };
const isKnownUnit = (unit) => unit.startsWith('suffix:') || unit in grafana.getValueFormatterIndex();
const overlap = (a, b) => a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;

test('the uids are fixed, and the overview opens with the six verdicts', () => {
  expect(DASHBOARDS.map(({ uid }) => uid)).toEqual([
    'claude-mem-overview',
    'claude-mem-index',
    'claude-mem-disk-worker',
  ]);
  expect(DASHBOARDS[0].panels.filter(({ gridPos }) => gridPos.y === 0).map(({ title }) => title)).toEqual([
    'Scope',
    'Index',
    'Routing',
    'Version',
    'Backfill',
    'Disk',
  ]);
});

describe.each(DASHBOARDS)('$uid', (dashboard) => {
  const { panels, templating, annotations } = dashboard;

  test('can be imported and provisioned as it is', () => {
    expect([dashboard.id, dashboard.__inputs]).toEqual([undefined, undefined]);
    const everything = { multi: true, includeAll: true, allValue: '.+', datasource: DATASOURCE };
    expect(templating.list).toMatchObject([
      {
        name: 'datasource',
        type: 'datasource',
        query: 'prometheus',
        current: { text: 'default', value: 'default' },
      },
      { name: 'job', ...everything },
      { name: 'instance', ...everything },
    ]);
    expect(JSON.stringify(dashboard)).not.toMatch(/inControlsMenu|ALERTS/);
  });

  test('gives each panel its own id and its own place', () => {
    expect(new Set(panels.map(({ id }) => id)).size).toBe(panels.length);
    const misplaced = panels.filter(
      (a) => a.gridPos.x + a.gridPos.w > 24 || panels.some((b) => a !== b && overlap(a.gridPos, b.gridPos)),
    );
    expect(misplaced.map(({ title }) => title)).toEqual([]);
  });

  test('narrows every selector to the chosen job and machine', () => {
    const queries = [...panels.flatMap(({ targets }) => targets), ...(annotations?.list ?? [])].map(
      ({ expr }) => expr,
    );
    expect(
      queries.flatMap(
        (query) =>
          query.match(/\b(claude_mem_[\w:]+|up)(?![\w:]|{job=~"\$job", instance=~"\$instance")/g) ?? [],
      ),
    ).toEqual([]);
  });

  test('has no query of more than 800 characters', () => {
    expect(panels.flatMap(({ targets }) => targets).filter(({ expr }) => expr.length > 800)).toEqual([]);
  });

  test.each(panels)(
    '$title is complete',
    ({ type, description, datasource, targets, fieldConfig, transformations = [], options }) => {
      const { defaults, overrides = [] } = fieldConfig;
      const properties = overrides.flatMap((override) => override.properties);
      expect([description.length > 10, datasource]).toEqual([true, DATASOURCE]);
      expect(new Set(targets.map(({ refId }) => refId)).size).toBe(targets.length);
      expect(targets.filter(({ legendFormat }) => !legendFormat)).toEqual([]);
      expect(
        [defaults.unit, ...properties.filter(({ id }) => id === 'unit').map(({ value }) => value)].filter(
          (unit) => !isKnownUnit(unit),
        ),
      ).toEqual([]);
      expect(properties.filter(({ id }) => !KNOWN_PROPERTIES.includes(id))).toEqual([]);
      expect(transformations.filter(({ id }) => !pipeline.transformers.has(id))).toEqual([]);
      expect(defaults.thresholds.steps[0].color).toBe('#6e7079');
      if (['timeseries', 'state-timeline'].includes(type)) expect(options.legend.showLegend).toBe(true);
      else if (type !== 'table') expect(options.reduceOptions.calcs).toHaveLength(1);
    },
  );
});

test('a timeline has no pager, and draws nothing for the time that was not watched', () => {
  const timelines = DASHBOARDS.flatMap(({ panels }) => panels).filter(
    ({ type }) => type === 'state-timeline',
  );
  expect(
    timelines.map(({ options, fieldConfig }) => [
      options.perPage,
      fieldConfig.defaults.mappings.some(({ type }) => type === 'special'),
    ]),
  ).toEqual([
    [undefined, false],
    [undefined, false],
  ]);
});

test('each failure has a tile, which links to a detail that exists and to a runbook', () => {
  const tiles = DASHBOARDS[0].panels.filter(({ options }) => options?.colorMode?.startsWith('background'));
  expect(tiles.map(({ title }) => title.toLowerCase()).sort()).toEqual(
    FAILURES.map(({ name }) => name).sort(),
  );
  for (const { fieldConfig } of tiles) {
    const [detail, runbook] = fieldConfig.defaults.links.map(({ url }) => url);
    const [, uid, panelId] = /^\/d\/([\w-]+)\?(?:viewPanel=(\d+))?/.exec(detail);
    expect(
      DASHBOARDS.find((dashboard) => dashboard.uid === uid).panels.some(
        ({ id }) => !panelId || id === Number(panelId),
      ),
    ).toBe(true);
    expect(runbook).toMatch(/\/runbooks\/ClaudeMem\w+\.html$/);
  }
});
