import { capitalised } from '../base/text.js';
import { durationLiteral } from '../base/time.js';
import { FAILURES } from '../checks/all.js';
import {
  capture,
  index,
  native,
  registry,
  routing,
  sessions,
  store,
  tokens,
  version,
} from '../checks/series.js';
import { COSTS, STAGES, type Stage } from '../judge/funnel.js';
import { type Expression, machineAnd } from '../metrics/expression.js';
import type { Kind } from '../sources/claude-mem/kinds.js';
import { type Context, type Page, UIDS, limitOf } from './dashboard.js';
import { colourFrom, figures, mappings, shares, stat, stateTimeline, timeSeries } from './panels.js';
import { isScraped, lastKnown, lastRead, lastSum, lineOf, trend } from './queries.js';
import { matrix, table } from './tables.js';
import { DETAIL_PANELS, verdictTiles } from './tiles.js';
import { VERDICT_WORDS, verdictsByMachine, verdictsOverTime } from './verdict.js';

function indexGrowth(title: string, kind: Kind) {
  const indexable = index.indexable.where({ kind }).sumBy();
  return timeSeries({
    title: `${title} in the index`,
    description:
      'Rows with content to index, and those that semantic search can find. With no index, all stored rows.',
    width: 8,
    height: 7,
    queries: [
      { query: trend(indexable), legend: '{{instance}}: indexable' },
      {
        query: trend(index.indexed.where({ kind }).sumBy()),
        legend: '{{instance}}: indexed',
        isDashed: true,
      },
      {
        query: `(${trend(store.storedRows.where({ kind }).sumBy())}) unless (${trend(indexable)})`,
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
  const total = ({ label, expression }: Stage) => ({
    legend: capitalised(label),
    query: `sum(${lastSum(expression, hold)})`,
  });
  const byMachine = `max by (${machineAnd()})`;
  const seenAt = `${byMachine} (timestamp(${isScraped})) or max_over_time((${byMachine} (${isScraped}) * time())[${durationLiteral(hold)}:5m])`;

  return {
    uid: UIDS.overview,
    title: 'Overview',
    description: 'Is my memory working?',
    panels: [
      ...verdictTiles(context),
      figures(
        {
          title: 'From session to memory and back, in 7 days',
          description: 'Whether memory is stored, indexed and given back, on the selected machines together.',
          width: 14,
        },
        STAGES.map(total),
      ),
      figures(
        {
          title: 'Cost, in 7 days',
          description: "What the observer spent, and the injected contexts' size at 4 characters a token.",
          width: 6,
        },
        COSTS.map(total),
      ),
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
        queries: [lineOf(tokens.weekTokens)],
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
        height: 5,
      }),
      table({
        title: DETAIL_PANELS.version,
        description:
          "What the worker runs, what Claude Code's records name, and the registry's latest. A stopped worker names none.",
        labels: { running: 'Running', installed: 'Installed', latest: 'Latest' },
        columns: [
          versionAs('running', version.info.where({ source: 'running' })),
          versionAs('installed', version.info.where({ source: 'installed' })),
          versionAs('latest', registry.latest),
          { title: 'Behind', query: known(registry.releasesBehind) },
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
          { title: 'Info', query: known(routing.info), isHidden: true },
          {
            title: 'Simple share',
            query: lastRead(routing.tierShare.where({ tier: 'simple' }).maxBy(), hold),
            unit: 'percentunit',
            decimals: 1,
            width: 110,
          },
        ],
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
        query: known(routing.modelShare),
        by: 'model',
        whenEmpty: 'None known',
        height: 7,
      }),
      timeSeries({
        title: DETAIL_PANELS.capture,
        description:
          'It falls back to zero while capture works. A steady climb is work that is not being remembered.',
        queries: [lineOf(capture.prompts)],
        decimals: 0,
        height: 7,
      }),
      table({
        title: DETAIL_PANELS.scope,
        description: 'Claude Code sessions of the last 7 days, and whether claude-mem saw them.',
        labels: { project: 'Project' },
        columns: [
          {
            title: 'Captured',
            query: known(sessions.sessions.where({ state: 'captured' }), ['project']),
          },
          {
            title: 'Missed',
            query: known(sessions.sessions.where({ state: 'missed' }), ['project']),
          },
          {
            title: 'In a row',
            query: known(sessions.missedInARow),
            steps: colourFrom(limitOf(context, 'ClaudeMemSessionsNotCaptured', 'sessions'), 'red'),
          },
        ],
        worstFirstBy: 'In a row',
        whenEmpty: 'None known',
      }),
      table({
        title: DETAIL_PANELS.native,
        description: 'Claude Code loads only the start of this file. Red is past that point.',
        labels: { project: 'Project' },
        columns: [
          {
            title: 'Lines',
            query: known(native.lines),
            steps: colourFrom(limitOf(context, 'ClaudeMemNativeMemoryTruncated', 'lines') + 1, 'red'),
          },
          {
            title: 'Characters',
            query: known(native.characters),
            steps: colourFrom(limitOf(context, 'ClaudeMemNativeMemoryTruncated', 'size') + 1, 'red'),
          },
        ],
        worstFirstBy: 'Lines',
        whenEmpty: 'None known',
      }),
    ],
  };
}
