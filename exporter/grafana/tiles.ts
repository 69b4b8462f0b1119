// One tile for each failure: its verdict, its figure, and since when.
import { capitalised } from '../base/text.js';
import type { AlertName } from '../checks/alert.js';
import { FAILURES } from '../checks/all.js';
import * as series from '../checks/series.js';
import { codeOf, verdictMetrics } from '../judge/verdicts.js';
import { type Expression, machineAnd, select } from '../metrics/expression.js';
import { runbookLink } from '../prometheus/rules-file.js';
import { type Context, UIDS } from './dashboard.js';
import { type Line, panelId, tile } from './panels.js';
import { ON_MACHINE, lastKnown, lastValue } from './queries.js';
import { VERDICT_WORDS, worstVerdict } from './verdict.js';

export const DETAIL_PANELS = {
  scope: 'Sessions by project',
  routing: 'Tiers',
  version: 'Versions',
  capture: 'Prompts since the last observation',
  recall: 'Memory given back',
  store: 'Memory kept',
  native: "Claude Code's own MEMORY.md",
};

function detailsOf(failure: string): string {
  const panel = new Map(Object.entries(DETAIL_PANELS)).get(failure);
  if (panel) return `${UIDS.overview}?viewPanel=${panelId(panel)}&`;
  return `${['index', 'backfill'].includes(failure) ? UIDS.index : UIDS.cost}?`;
}

function figuresFor(hold: number): Partial<Record<string, Line | Line[]>> {
  const { capture, disk, exporter, index, native, registry, sessions, settings, store, worker } = series;
  const last = (expression: Expression) => lastValue(expression, hold);
  // Not applicable is 0 and unknown is 4: then the last figure may be from before, and is left out.
  const isJudged = (alert: AlertName) =>
    `${last(select(verdictMetrics.status, { alert }))} % ${codeOf('unknown')} > 0`;
  const judged = (alert: AlertName) => `and ${ON_MACHINE} ${isJudged(alert)}`;
  function line(legend: string, combine: string, figure: Expression, alert: AlertName, unit = 'locale') {
    return { legend, unit, query: `${combine}(${last(figure)} ${judged(alert)})` };
  }

  const worstKind = `bottomk(1, ${last(index.coverage)} ${judged('ClaudeMemIndexEmpty')})`;
  // A line has one number, so the others become labels, and get their comma here.
  const withLabel = (label: string, rows: Expression) =>
    `* on (${machineAnd(['kind'])}) group_left (${label}) label_replace(count_values by (${machineAnd(['kind'])}) ("${label}", ${last(rows)}), "${label}", "$1,$2", "${label}", "(..?.?)(...)")`;
  const indexed = withLabel('n', index.totals.where({ state: 'indexed' }));
  const due = withLabel('of', index.totals.where({ state: { not: 'recent' } }).sumBy('kind'));
  const known = (selector: Expression) => lastKnown(selector, hold);
  const cheapShare = series.routing.tierShare.where({ tier: 'simple' });
  const waiting = index.totals.where({ state: ['backlog', 'stranded'] });
  return {
    scope: line('Sessions missed', 'sum', sessions.missed, 'ClaudeMemSessionsNotCaptured'),
    // Reads "0 of 47,498" and the share, for the kind that is covered least.
    index: { legend: '{{n}} of {{of}}', unit: 'percentunit', query: `${worstKind} ${indexed} ${due}` },
    routing: line('Cheap model', 'min', cheapShare, 'ClaudeMemRoutingIneffective', 'percentunit'),
    version: line('Behind', 'max', registry.releasesBehind, 'ClaudeMemVersionBehind', 'suffix:releases'),
    backfill: line('Rows waiting', 'sum', waiting, 'ClaudeMemBackfillStalled'),
    disk: line('Dead weight', 'sum', disk.reclaimable, 'ClaudeMemDiskReclaimable', 'decbytes'),
    capture: line('Prompts waiting', 'sum', capture.prompts, 'ClaudeMemCaptureStalled'),
    worker: line('Queued', 'sum', worker.queueDepth, 'ClaudeMemQueueStuck'),
    store: [
      line('Lost', 'sum', series.loss.rows, 'ClaudeMemRowsLost', 'suffix:rows'),
      line('Never recalled', 'sum', store.unrecalled, 'ClaudeMemRowsUnrecalled', 'suffix:rows'),
    ],
    recall: line('Sessions without', 'sum', series.context.missed, 'ClaudeMemContextMissing'),
    settings: {
      legend: 'Without effect',
      query: `count(${known(settings.ineffective)}) or 0 * count(${isJudged('ClaudeMemSettingIneffective')})`,
    },
    native: { legend: 'Longest', unit: 'suffix:lines', query: `max(${known(native.lines)})` },
    exporter: { legend: 'Sources unread', query: `sum(1 - ${known(exporter.success)})` },
  };
}

function sinceFor(failure: string, hold: number): Line {
  const failing = `${lastValue(select(verdictMetrics.status, { failure }), hold)} == ${codeOf('failing')}`;
  return {
    legend: 'Since',
    unit: 'dateTimeFromNow',
    query: `min(${lastValue(select(verdictMetrics.since), hold)} and on (${machineAnd(['alert'])}) ${failing}) * 1000`,
  };
}

export function verdictTiles(context: Context) {
  const figures = figuresFor(context.hold);
  // Recall comes last, and so stands beside the funnel.
  const failures = FAILURES.map(({ name }) => name).filter((name) => name !== 'recall');
  return [...failures, 'recall'].map((failure) => {
    const alerts = context.alerts.filter((alert) => alert.isOn && alert.failure === failure);
    return tile({
      title: capitalised(failure),
      description: [
        'The worst verdict among the selected machines; a sleeping one keeps its last. It fails when:',
        '',
        ...alerts.flatMap(({ faults }) => faults.map(({ lines }) => `- ${lines.join('; ')}`)),
      ].join('\n'),
      verdict: { legend: 'Verdict', query: worstVerdict(failure, context.hold) },
      ranges: VERDICT_WORDS,
      lines: [
        ...[figures[failure] ?? []].flat(),
        ...(alerts.some(({ since }) => since) ? [sinceFor(failure, context.hold)] : []),
      ],
      links: [
        { title: 'Details', url: `/d/${detailsOf(failure)}\${__url_time_range}&\${__all_variables}` },
        ...alerts.map((alert) => ({ title: `Runbook: ${alert.name}`, url: runbookLink(alert, context) })),
      ],
    });
  });
}
