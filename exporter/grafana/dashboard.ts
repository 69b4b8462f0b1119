import type { Builder } from '@grafana/grafana-foundation-sdk/cog';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import type { Alert } from '../checks/alert.js';
import type { RuleOptions } from '../prometheus/rules-file.js';
import { ownMetrics } from '../collectors/scraper.js';
import { DATASOURCE, inPlainSight } from './panels.js';

export const UIDS = {
  overview: 'claude-mem-overview',
  index: 'claude-mem-index',
  cost: 'claude-mem-disk-worker',
};
const TAG = 'claude-mem';

export interface Context extends RuleOptions {
  alerts: Alert[];
}

export function limitOf({ alerts }: Context, alert: Alert['name'], threshold: string): number {
  const limit = alerts.find(({ name }) => name === alert)?.limits[threshold];
  if (limit === undefined) throw new Error(`${alert} has no threshold ${threshold}`);
  return limit;
}

function labelVariable(name: string, label: string, matchers = '') {
  const query = `label_values(${ownMetrics.build.name}${matchers}, ${name})`;
  return new dashboard.QueryVariableBuilder(name)
    .label(label)
    .datasource(DATASOURCE)
    .query(query)
    .definition(query)
    .refresh(dashboard.VariableRefresh.OnTimeRangeChanged)
    .sort(dashboard.VariableSort.AlphabeticalAsc)
    .current({ text: 'All', value: '$__all' })
    .multi(true)
    .includeAll(true)
    .allValue('.+');
}

export interface Page {
  uid: string;
  title: string;
  description: string;
  panels: Builder<dashboard.Panel>[];
  annotations?: dashboard.AnnotationQueryBuilder[];
}

export function buildDashboard(page: Page): dashboard.Dashboard {
  const { uid, title, description, panels, annotations = [] } = page;
  const siblings = new dashboard.DashboardLinkBuilder('claude-mem')
    .type(dashboard.DashboardLinkType.Dashboards)
    .tags([TAG]);
  const builder = new dashboard.DashboardBuilder(`claude-mem: ${title}`)
    .uid(uid)
    .description(description)
    .tags([TAG])
    .timezone('browser')
    .time({ from: 'now-7d', to: 'now' })
    .refresh('5m')
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .link(inPlainSight(siblings.includeVars(true).keepTime(true)))
    .annotations(
      annotations.map((annotation) => inPlainSight(annotation.datasource(DATASOURCE).enable(true))),
    )
    .withVariable(
      new dashboard.DatasourceVariableBuilder('datasource')
        .label('Data source')
        .type('prometheus')
        // Without this, Grafana takes the first in its list.
        .current({ text: 'default', value: 'default' }),
    )
    .withVariable(labelVariable('job', 'Job'))
    .withVariable(labelVariable('instance', 'Machine', '{job=~"$job"}'));
  for (const panel of panels) builder.withPanel(panel);
  return builder.build();
}
