import { durationLiteral } from '../base/time.js';
import { FAILURES } from '../checks/all.js';
import { capture } from '../collectors/capture.js';
import { native } from '../collectors/native.js';
import { registry } from '../collectors/registry.js';
import { routing } from '../collectors/routing.js';
import { index } from '../collectors/semantic-index.js';
import { sessions } from '../collectors/sessions.js';
import { store } from '../collectors/store.js';
import { tokens } from '../collectors/tokens.js';
import { version } from '../collectors/version.js';
import { type Expression, machineAnd, select } from '../metrics/expression.js';
import type { Metric } from '../metrics/metric.js';
import type { Kind } from '../sources/claude-mem/kinds.js';
import { type Context, type Page, UIDS, limitOf } from './dashboard.js';
import { colourFrom, mappings, shares, stat, stateTimeline, timeSeries } from './panels.js';
import { isScraped, lastKnown, lastRead, lineOf, trend } from './queries.js';
import { matrix, table } from './tables.js';
import { DETAIL_PANELS, verdictTiles } from './tiles.js';
import { VERDICT_WORDS, verdictsByMachine, verdictsOverTime } from './verdict.js';

function indexGrowth(title: string, kind: Kind) {
  const rows = (metric: Metric) => select(metric, { kind }).sumBy();
  const indexable = rows(index.metrics.indexable);
  return timeSeries({
    title: `${title} in the index`,
    description:
      'Rows with content to index, and those that semantic search can find. With no index, all stored rows.',
    width: 8,
    height: 7,
    queries: [
      { query: trend(indexable), legend: '{{instance}}: indexable' },
      { query: trend(rows(index.metrics.indexed)), legend: '{{instance}}: indexed', isDashed: true },
      {
        query: `(${trend(rows(store.metrics.storedRows))}) unless (${trend(indexable)})`,
        legend: '{{instance}}: stored',
      },
    ],
  });
}

const NOT_SET = 'Not set';

export function overview(context: Context): Page {
  const { hold } = context;
  const known = (selector: Expression, labels?: string[]) => lastKnown(selector, hold, 'max', labels);
  const versionAs = (label: string, selector: Expression) => ({
    title: label,
    isHidden: true,
    query: `max without (version) (label_replace(${known(selector, ['version'])}, "${label}", "$1", "version", "(.*)"))`,
  });
  const byMachine = `max by (${machineAnd()})`;
  const seenAt = `${byMachine} (timestamp(${isScraped})) or max_over_time((${byMachine} (${isScraped}) * time())[${durationLiteral(hold)}:5m])`;

  return {
    uid: UIDS.overview,
    title: 'Overview',
    description: 'Is my memory working?',
    panels: [
      ...verdictTiles(context),
      indexGrowth('Observations', 'observation'),
      indexGrowth('Summaries', 'summary'),
      indexGrowth('Prompts', 'prompt'),
      stateTimeline({
        title: 'Verdicts over time',
        description: "Each failure's verdict on each machine. A sleeping machine keeps its last.",
        query: verdictsOverTime(),
        legend: '{{instance}}: {{failure}}',
        ranges: VERDICT_WORDS,
        width: 16,
        height: 12,
      }).spanNulls(hold),
      timeSeries({
        title: 'Tokens in 7 days, a lower bound',
        description:
          "The observer's tokens that the stored rows record, by model. Cache reads and discarded calls are not in it, and summaries name no model.",
        queries: [lineOf(select(tokens.metrics.weekTokens))],
        unit: 'short',
        isStacked: true,
        width: 8,
        height: 12,
      }),
      matrix({
        title: 'Machines',
        description: 'The verdicts of the tiles above, for each machine.',
        query: verdictsByMachine(hold),
        column: 'failure',
        columns: FAILURES.map(({ name }) => name),
        ranges: VERDICT_WORDS,
        width: 24,
        height: 5,
      }),
      stat({
        title: 'Last seen',
        description: 'When each machine was last scraped. The verdicts of a sleeping machine date from then.',
        query: `(${seenAt}) * 1000`,
        unit: 'dateTimeFromNow',
        width: 4,
        height: 5,
      }),
      table({
        title: DETAIL_PANELS.version,
        description:
          "What the worker runs, what Claude Code's records name, and the registry's latest. A stopped worker names none.",
        labels: { running: 'Running', installed: 'Installed', latest: 'Latest' },
        columns: [
          versionAs('running', select(version.metrics.info, { source: 'running' })),
          versionAs('installed', select(version.metrics.info, { source: 'installed' })),
          versionAs('latest', select(registry.metrics.latest)),
          { title: 'Behind', query: known(select(registry.metrics.releasesBehind)) },
        ],
        width: 8,
        height: 5,
      }),
      table({
        title: DETAIL_PANELS.routing,
        description:
          "The configured models, and the simple tier's share of the last 7 days' observations. Routing is expected only with the Claude provider, and a simple model of another family than the default.",
        labels: {
          provider: 'Provider',
          default_model: 'Default',
          simple_model: 'Simple',
          summary_model: 'Summary',
        },
        columns: [
          { title: 'Info', query: known(select(routing.metrics.info)), isHidden: true },
          {
            title: 'Simple share',
            query: lastRead(select(routing.metrics.tierShare, { tier: 'simple' }).maxBy(), hold),
            unit: 'percentunit',
            decimals: 1,
            width: 110,
          },
        ],
        width: 12,
        height: 5,
      })
        .overrideByName('Default', [{ id: 'custom.width', value: 215 }])
        .overrideByRegexp('/^(Simple|Summary)$/', [
          { id: 'noValue', value: NOT_SET },
          { id: 'mappings', value: mappings({}, NOT_SET) },
        ]),
      shares({
        title: 'Models, last 7 days',
        description: 'The share of observations that each model wrote.',
        query: known(select(routing.metrics.modelShare)),
        by: 'model',
        whenEmpty: 'None known',
        width: 12,
        height: 7,
      }),
      timeSeries({
        title: DETAIL_PANELS.capture,
        description:
          'It falls back to zero while capture works. A steady climb is work that is not being remembered.',
        queries: [lineOf(select(capture.metrics.prompts))],
        decimals: 0,
        width: 12,
        height: 7,
      }),
      table({
        title: DETAIL_PANELS.scope,
        description: 'Claude Code sessions of the last 7 days, and whether claude-mem saw them.',
        labels: { project: 'Project' },
        columns: [
          {
            title: 'Captured',
            query: known(select(sessions.metrics.sessions, { state: 'captured' }), ['project']),
          },
          {
            title: 'Missed',
            query: known(select(sessions.metrics.sessions, { state: 'missed' }), ['project']),
          },
          {
            title: 'In a row',
            query: known(select(sessions.metrics.missedInARow)),
            steps: colourFrom(limitOf(context, 'ClaudeMemSessionsNotCaptured', 'sessions'), 'red'),
          },
        ],
        worstFirstBy: 'In a row',
        whenEmpty: 'None known',
        width: 12,
      }),
      table({
        title: DETAIL_PANELS.native,
        description: 'Claude Code loads only the start of this file. Red is past that point.',
        labels: { project: 'Project' },
        columns: [
          {
            title: 'Lines',
            query: known(select(native.metrics.lines)),
            steps: colourFrom(limitOf(context, 'ClaudeMemNativeMemoryTruncated', 'lines') + 1, 'red'),
          },
          {
            title: 'Characters',
            query: known(select(native.metrics.characters)),
            steps: colourFrom(limitOf(context, 'ClaudeMemNativeMemoryTruncated', 'size') + 1, 'red'),
          },
        ],
        worstFirstBy: 'Lines',
        whenEmpty: 'None known',
        width: 12,
      }),
    ],
  };
}
