import type { Failure } from '../checks/alert.js';
import { runbookLink } from '../prometheus/rules-file.js';
import { type Context, UIDS } from './dashboard.js';
import { type Column, panelId, stat } from './panels.js';
import { verdictByMachine, verdictWords, worstVerdict } from './verdict.js';

export const DETAIL_PANELS = {
  scope: 'Sessions by project',
  routing: 'Tiers, last 7 days',
  version: 'Releases behind',
  capture: 'Prompts since the last observation',
};

const onOverview = (title: string) => `${UIDS.overview}?viewPanel=${panelId(title)}&`;

/** The failures that have a tile, and where each leads. */
const DETAILS = {
  scope: onOverview(DETAIL_PANELS.scope),
  index: `${UIDS.index}?`,
  routing: onOverview(DETAIL_PANELS.routing),
  version: onOverview(DETAIL_PANELS.version),
  backfill: `${UIDS.index}?`,
  disk: `${UIDS.cost}?`,
  capture: onOverview(DETAIL_PANELS.capture),
} satisfies Partial<Record<Failure, string>>;

const TILED = Object.keys(DETAILS) as (keyof typeof DETAILS)[];
const titleOf = (failure: Failure) => failure.charAt(0).toUpperCase() + failure.slice(1);

export const verdictTiles = (context: Context) =>
  TILED.map((failure) => {
    const alerts = context.alerts.filter((alert) => alert.isOn && alert.failure === failure);
    const conditions = alerts.map(({ firesWhen }) => `- ${firesWhen}`);
    return stat({
      title: titleOf(failure),
      description: [
        'The worst verdict among the selected machines; a sleeping one keeps its last. It fails when:',
        '',
        ...conditions,
      ].join('\n'),
      query: worstVerdict(verdictByMachine(failure, context.alerts, context.hold)),
      legend: failure,
      words: verdictWords(failure),
      isTile: true,
      width: 4,
      links: [
        { title: 'Details', url: `/d/${DETAILS[failure]}\${__url_time_range}&\${__all_variables}` },
        ...alerts.map((alert) => ({ title: `Runbook: ${alert.name}`, url: runbookLink(alert, context) })),
      ],
    });
  });

export const verdictColumns = ({ alerts, hold }: Context): Column[] =>
  TILED.map((failure) => ({
    title: titleOf(failure),
    query: verdictByMachine(failure, alerts, hold),
    words: verdictWords(failure),
  }));
