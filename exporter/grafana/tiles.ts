// One tile for each failure: its verdict, its figure, and since when.
import { capitalised } from '../base/text.js';
import type { AlertName } from '../checks/alert.js';
import { FAILURES } from '../checks/all.js';
import { capture } from '../collectors/capture.js';
import { disk } from '../collectors/disk.js';
import { native } from '../collectors/native.js';
import { registry } from '../collectors/registry.js';
import { routing } from '../collectors/routing.js';
import { ownMetrics } from '../collectors/scraper.js';
import { index } from '../collectors/semantic-index.js';
import { sessions } from '../collectors/sessions.js';
import { settings } from '../collectors/settings.js';
import { store } from '../collectors/store.js';
import { tokens } from '../collectors/tokens.js';
import { worker } from '../collectors/worker.js';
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
  native: "Claude Code's own MEMORY.md",
};

const onOverview = (title: string) => `${UIDS.overview}?viewPanel=${panelId(title)}&`;

const DETAILS: Partial<Record<string, string>> = {
  ...Object.fromEntries(
    Object.entries(DETAIL_PANELS).map(([failure, title]) => [failure, onOverview(title)]),
  ),
  index: `${UIDS.index}?`,
  backfill: `${UIDS.index}?`,
  store: `${UIDS.index}?`,
};

function figuresFor(hold: number): Partial<Record<string, Line | Line[]>> {
  const last = (expression: Expression) => lastValue(expression, hold);
  // Not applicable is 0 and unknown is 4: then the last figure may be from before, and is left out.
  const isJudged = (alert: AlertName) =>
    `${last(select(verdictMetrics.status, { alert }))} % ${codeOf('unknown')} > 0`;
  const judged = (alert: AlertName) => `and ${ON_MACHINE} ${isJudged(alert)}`;
  const line = (
    legend: string,
    combine: string,
    figure: Expression,
    alert: AlertName,
    unit = 'locale',
  ): Line => ({
    legend,
    unit,
    query: `${combine}(${last(figure)} ${judged(alert)})`,
  });

  const worstKind = `bottomk(1, ${last(select(index.metrics.coverage))} ${judged('ClaudeMemIndexEmpty')})`;
  // A line has one number, so the others become labels, and get their comma here.
  const withLabel = (label: string, rows: Expression) =>
    `* on (${machineAnd(['kind'])}) group_left (${label}) label_replace(count_values by (${machineAnd(['kind'])}) ("${label}", ${last(rows)}), "${label}", "$1,$2", "${label}", "(..?.?)(...)")`;
  const indexed = withLabel('n', select(index.metrics.totals, { state: 'indexed' }));
  const due = withLabel('of', select(index.metrics.totals, { state: { not: 'recent' } }).sumBy('kind'));
  const known = (selector: Expression) => lastKnown(selector, hold);
  return {
    scope: line('Sessions missed', 'sum', select(sessions.metrics.missed), 'ClaudeMemSessionsNotCaptured'),
    // Reads "0 of 47,498" and the share, for the kind that is covered least.
    index: { legend: '{{n}} of {{of}}', unit: 'percentunit', query: `${worstKind} ${indexed} ${due}` },
    routing: [
      line(
        'Cheap model',
        'min',
        select(routing.metrics.tierShare, { tier: 'simple' }),
        'ClaudeMemRoutingIneffective',
        'percentunit',
      ),
      {
        legend: '7d tokens, at least',
        unit: 'short',
        query: `sum(${known(select(tokens.metrics.weekTokens))})`,
      },
    ],
    version: line(
      'Behind',
      'max',
      select(registry.metrics.releasesBehind),
      'ClaudeMemVersionBehind',
      'suffix:releases',
    ),
    backfill: line(
      'Rows waiting',
      'sum',
      select(index.metrics.totals, { state: ['backlog', 'stranded'] }),
      'ClaudeMemBackfillStalled',
    ),
    disk: line(
      'Dead weight',
      'sum',
      select(disk.metrics.reclaimable),
      'ClaudeMemDiskReclaimable',
      'decbytes',
    ),
    capture: line('Prompts waiting', 'sum', select(capture.metrics.prompts), 'ClaudeMemCaptureStalled'),
    worker: line('Queued', 'sum', select(worker.metrics.queueDepth), 'ClaudeMemQueueStuck'),
    store: line(
      'Never recalled',
      'sum',
      select(store.metrics.unrecalled),
      'ClaudeMemRowsUnrecalled',
      'suffix:rows',
    ),
    settings: {
      legend: 'Without effect',
      query: `count(${known(select(settings.metrics.ineffective))}) or 0 * count(${isJudged('ClaudeMemSettingIneffective')})`,
    },
    native: { legend: 'Longest', unit: 'suffix:lines', query: `max(${known(select(native.metrics.lines))})` },
    exporter: { legend: 'Sources unread', query: `sum(1 - ${known(select(ownMetrics.success))})` },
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
  return FAILURES.map(({ name: failure }) => {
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
      width: 4,
      links: [
        {
          title: 'Details',
          url: `/d/${DETAILS[failure] ?? `${UIDS.cost}?`}\${__url_time_range}&\${__all_variables}`,
        },
        ...alerts.map((alert) => ({ title: `Runbook: ${alert.name}`, url: runbookLink(alert, context) })),
      ],
    });
  });
}
