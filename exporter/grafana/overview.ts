import { capitalised } from '../base/text.js';
import { durationLiteral } from '../base/time.js';
import { FAILURES } from '../checks/all.js';
import * as series from '../checks/series.js';
import { COSTS, STAGES, type Stage } from '../judge/funnel.js';
import { type Expression, machineAnd } from '../metrics/expression.js';
import type { Kind } from '../sources/claude-mem/kinds.js';
import { type Context, type Page, UIDS, limitOf } from './dashboard.js';
import { colourFrom, figures, mappings, shares, stat, stateTimeline, timeSeries } from './panels.js';
import { isScraped, lastKnown, lastRead, lastSum, lineOf, trend } from './queries.js';
import { matrix, table } from './tables.js';
import { DETAIL_PANELS, verdictTiles } from './tiles.js';
import { VERDICT_WORDS, verdictsByMachine, verdictsOverTime } from './verdict.js';

const { capture, index, native, observations, registry, routing, sessions, store, tokens, version } = series;

function indexGrowth(title: string, kind: Kind) {
  const rows = (selector: typeof index.indexed) => trend(selector.where({ kind }).sumBy());
  return timeSeries({
    title: `${title} in the index`,
    description:
      'Rows with content to index, and those that semantic search can find. With no index, all stored rows.',
    width: 8,
    height: 7,
    queries: [
      { query: rows(index.indexable), legend: '{{instance}}: indexable' },
      { query: rows(index.indexed), legend: '{{instance}}: indexed', isDashed: true },
      {
        query: `(${rows(store.storedRows)}) unless (${rows(index.indexable)})`,
        legend: '{{instance}}: stored',
      },
    ],
  });
}

/** Short enough for one line. */
const legendOf = ({ label }: Stage) => capitalised(label.replace(/^sessions /, ''));

const whenBlank = (text: string) => [
  { id: 'noValue', value: text },
  { id: 'mappings', value: mappings({}, text) },
];

export function overview(context: Context): Page {
  const { hold } = context;
  const known = (selector: Expression, labels?: string[]) => lastKnown(selector, hold, 'max', labels);
  const versionAs = (label: string, selector: Expression) => ({
    title: label,
    isHidden: true,
    query: `max without (version) (label_replace(${known(selector, ['version'])}, "${label}", "$1", "version", "(.*)"))`,
  });
  const totals = (stages: Stage[]) =>
    stages.map((one) => ({ legend: legendOf(one), query: `sum(${lastSum(one.expression, hold)})` }));
  const sum = (title: string, selector: Expression) => ({
    title,
    query: lastKnown(selector, hold, 'sum', []),
  });
  const inState = (state: string) => known(sessions.sessions.where({ state }), ['project']);
  const redAbove = (limit: string) =>
    colourFrom(limitOf(context, 'ClaudeMemNativeMemoryTruncated', limit) + 1, 'red');
  const byMachine = `max by (${machineAnd()})`;
  const seenAt = `${byMachine} (timestamp(${isScraped})) or max_over_time((${byMachine} (${isScraped}) * time())[${durationLiteral(hold)}:5m])`;

  return {
    uid: UIDS.overview,
    title: 'Overview',
    description: 'Is my memory working?',
    panels: [
      ...verdictTiles(context),
      figures({
        title: 'From session to memory and back, in 7 days',
        description: 'Whether memory is stored, indexed and given back, on the selected machines together.',
        queries: totals(STAGES),
        width: 14,
      }),
      figures({
        title: 'Cost, in 7 days',
        description: "What the observer spent, and the injected contexts' size at 4 characters a token.",
        queries: totals(COSTS),
        width: 6,
      }),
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
        .overrideByRegexp('/^(Simple|Summary)$/', whenBlank('Not set')),
      table({
        title: DETAIL_PANELS.recall,
        description:
          "Sessions in a row without their context or search, the newest observations that no context can hold, and the start hook's median time.",
        columns: [
          sum('No context', series.context.missed),
          sum('No search', series.search.missed),
          sum('Never injected', observations.newest.where({ state: { not: 'injectable' } })),
          { ...sum('Start hook', series.context.medianTime), unit: 's' },
        ],
        height: 5,
      }),
      table({
        title: DETAIL_PANELS.store,
        description:
          "Rows that vanished, work that became no memory, and a stall's cause where claude-mem's files name one.",
        labels: { cause: 'Cause' },
        columns: [
          { title: 'Diagnosis', query: `${known(series.diagnosis.isNamed)} == 1`, isHidden: true },
          { ...sum('Lost rows', series.loss.rows), steps: colourFrom(1, 'red') },
          sum('Dropped work', series.dropped.work),
          { title: 'Last backup', query: `${known(series.backups.newest)} * 1000`, unit: 'dateTimeFromNow' },
        ],
        height: 5,
      }).overrideByRegexp('/^(Cause|Dropped work|Last backup)$/', whenBlank('None known')),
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
          { title: 'Captured', query: inState('captured') },
          { title: 'Missed', query: inState('missed') },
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
          { title: 'Lines', query: known(native.lines), steps: redAbove('lines') },
          { title: 'Characters', query: known(native.characters), steps: redAbove('size') },
        ],
        worstFirstBy: 'Lines',
        whenEmpty: 'None known',
      }),
    ],
  };
}
