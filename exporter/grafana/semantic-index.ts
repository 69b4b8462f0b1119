import { type Expression, select } from '../metrics/expression.js';
import { earlier } from '../metrics/over-time.js';
import { fulltext } from '../collectors/fulltext.js';
import { index } from '../collectors/semantic-index.js';
import { probe } from '../collectors/probe.js';
import { store } from '../collectors/store.js';
import type { State } from '../sources/claude-mem/chroma/coverage.js';
import { MINUTE } from '../base/time.js';
import { type Context, type Page, UIDS, limitOf } from './dashboard.js';
import { GREY, shares, stat, table, timeSeries } from './panels.js';
import { lastKnown, live } from './queries.js';

const DRAIN_MINUTES = 10;
const NEVER = -1;
const STATE_COLOURS: Record<State, string> = {
  stranded: 'red',
  backlog: 'orange',
  unswept: GREY,
  recent: 'blue',
};

const inState = (...state: State[]) => select(index.metrics.unindexed, { state });
const backlog = inState('backlog').sumBy();
const drained = earlier(backlog, DRAIN_MINUTES * MINUTE).minus(backlog);
const perMinute = drained.above(0).over(DRAIN_MINUTES);

export function indexPage(context: Context): Page {
  const known = (expression: Expression) => lastKnown(expression, context.hold);
  const byProject = (expression: Expression) => expression.sumBy('project');
  const present = (state: State) =>
    byProject(inState(state))
      .above(0)
      .over(byProject(inState(state)));

  return {
    uid: UIDS.index,
    title: 'Index',
    description: 'What is missing, and will it come back?',
    panels: [
      shares({
        title: 'Coverage by kind',
        description:
          'The share of indexable rows that semantic search can find. Unknown also where the index is turned off.',
        query: known(select(index.metrics.coverage)),
        legend: '{{instance}}: {{kind}}',
        steps: [
          [0, 'red'],
          [limitOf(context, 'ClaudeMemIndexEmpty', 'indexed_share'), 'blue'],
        ],
        width: 12,
      }),
      stat({
        title: 'Drain rate',
        description: `How fast the backlog shrank over the last ${DRAIN_MINUTES} minutes, all watched. A running backfill indexes about 215 observations a minute.`,
        query: live(perMinute.or(drained.times(0))),
        legend: '{{instance}}',
        unit: 'suffix:rows a minute',
        decimals: 0,
        width: 6,
        height: 6,
      }),
      stat({
        title: 'Time to catch up',
        description:
          'The backlog over the drain rate. Stranded rows are not in it: they never come back alone.',
        query: `${live(backlog.is(0).or(backlog.over(perMinute).times(60)))} or ${live(drained)} * 0 + ${NEVER}`,
        legend: '{{instance}}',
        unit: 'dtdurations',
        decimals: 1,
        words: { 0: ['No backlog', 'text'], [NEVER]: ['Not draining', 'orange'] },
        width: 6,
        height: 6,
      }),
      timeSeries({
        title: 'Unindexed rows by state',
        description:
          'A flat band is a frozen gap. Backlog returns after a restart; stranded rows need a state reset; recent and unswept rows need nothing.',
        queries: Object.entries(STATE_COLOURS).map(([state, colour]) => ({
          query: live(inState(state as State).sumBy()),
          legend: `{{instance}}: ${state}`,
          colour,
        })),
        isStacked: true,
        width: 24,
      }),
      table({
        title: 'Projects, worst first',
        description: 'All kinds together. Missing is backlog plus stranded.',
        labels: { project: 'Project' },
        columns: [
          { title: 'Stored', query: known(byProject(select(store.metrics.storedRows))) },
          { title: 'Indexed', query: known(byProject(select(index.metrics.indexed))) },
          { title: 'Missing', query: known(byProject(inState('backlog', 'stranded'))) },
          { title: 'Backlog', query: known(byProject(inState('backlog'))) },
          { title: 'Stranded', query: known(byProject(inState('stranded'))) },
          {
            title: 'Fix',
            query: known(
              present('stranded')
                .times(2)
                .or(present('backlog'))
                .or(byProject(inState('backlog'))),
            ),
            words: {
              0: ['None needed', 'text'],
              1: ['Restart the worker', 'orange'],
              2: ['Stop, delete the state file, start', 'red'],
            },
            width: 280,
          },
        ],
        worstFirstBy: 'Missing',
        width: 24,
      }),
      table({
        title: 'Other gaps',
        description:
          'Rows that keyword search cannot find, and documents whose row was deleted. Orphans are harmless.',
        labels: { kind: 'Kind' },
        columns: [
          { title: 'Not in keyword search', query: known(select(fulltext.metrics.missingRows)) },
          { title: 'Orphans in Chroma', query: known(select(index.metrics.orphans)) },
        ],
        width: 12,
        height: 6,
      }),
      stat({
        title: 'Search probe',
        description:
          'Whether the last semantic search went through. It passes on an empty index too. Turn it on with --collector.probe.',
        query: known(select(probe.metrics.success)),
        legend: '{{instance}}',
        words: { 0: ['Failed', 'red'], 1: ['Went through', 'green'] },
        whenEmpty: 'Not probed',
        width: 6,
        height: 6,
      }),
      stat({
        title: 'Search time',
        description: "How long the probe's last search took.",
        query: known(select(probe.metrics.duration)),
        legend: '{{instance}}',
        unit: 's',
        whenEmpty: 'Not probed',
        width: 6,
        height: 6,
      }),
    ],
  };
}
