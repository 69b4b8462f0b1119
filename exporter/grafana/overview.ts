import { type Expression, select } from '../metrics/expression.js';
import { capture } from '../collectors/capture.js';
import { index } from '../collectors/semantic-index.js';
import { native } from '../collectors/native.js';
import { registry } from '../collectors/registry.js';
import { routing } from '../collectors/routing.js';
import { sessions } from '../collectors/sessions.js';
import { store } from '../collectors/store.js';
import { version } from '../collectors/version.js';
import type { Kind } from '../sources/claude-mem/kinds.js';
import { type Context, type Page, UIDS, limitOf } from './dashboard.js';
import { shares, stat, table, timeSeries } from './panels.js';
import { lastKnown, lastSeen, live } from './queries.js';
import { DETAIL_PANELS, verdictColumns, verdictTiles } from './tiles.js';

const storedAgainstIndexed = (title: string, kind: Kind) =>
  timeSeries({
    title: `${title}, stored and indexed`,
    description:
      'Rows in SQLite, and those that semantic search can find. Rows with no content are never indexed, so a small gap is normal.',
    width: 8,
    height: 7,
    queries: [
      {
        query: live(select(store.metrics.storedRows, { kind }).sumBy()),
        legend: '{{instance}}: stored',
        colour: 'blue',
      },
      {
        query: live(select(index.metrics.indexed, { kind }).sumBy()),
        legend: '{{instance}}: indexed',
        colour: 'purple',
      },
    ],
  });

export function overview(context: Context): Page {
  const known = (expression: Expression) => lastKnown(expression, context.hold);
  const seenAt = `(${lastSeen(context.hold)}) * 1000`;
  const versionStat = (title: string, description: string, expression: Expression) =>
    stat({
      title,
      description,
      query: `max by (version) (${known(expression)})`,
      legend: '{{version}}',
      showsName: true,
      width: 4,
    });
  const redFrom = (limit: number): [number, string][] => [
    [0, 'text'],
    [limit, 'red'],
  ];

  return {
    uid: UIDS.overview,
    title: 'Overview',
    description: 'Is my memory working?',
    panels: [
      ...verdictTiles(context),
      stat({
        title: 'Last seen',
        description: 'When each machine was last scraped. The verdicts of a sleeping machine date from then.',
        query: seenAt,
        legend: '{{instance}}',
        unit: 'dateTimeFromNow',
        width: 4,
      }),
      versionStat(
        'Running',
        'What the worker says. Unknown while it is stopped.',
        select(version.metrics.info, { source: 'running' }),
      ),
      versionStat(
        'Installed',
        "The highest version in Claude Code's records.",
        select(version.metrics.info, { source: 'installed' }),
      ),
      versionStat('Latest', "The registry's latest release.", select(registry.metrics.latest)),
      stat({
        title: DETAIL_PANELS.version,
        description: 'Stable releases above the running version, or else the installed one.',
        query: known(select(registry.metrics.releasesBehind)),
        legend: '{{instance}}',
        width: 4,
      }),
      storedAgainstIndexed('Observations', 'observation'),
      storedAgainstIndexed('Summaries', 'summary'),
      storedAgainstIndexed('Prompts', 'prompt'),
      shares({
        title: 'Models, last 7 days',
        description: 'The share of observations that each model wrote.',
        query: known(select(routing.metrics.modelShare)),
        legend: '{{instance}}: {{model}}',
        whenEmpty: 'None known',
        width: 7,
      }),
      shares({
        title: DETAIL_PANELS.routing,
        description:
          "The same observations by the tier of their model's family. Routing that works gives the simple tier a real share.",
        query: known(select(routing.metrics.tierShare)),
        legend: '{{instance}}: {{tier}}',
        width: 6,
      }),
      table({
        title: 'Configured tiers',
        description:
          'Routing is expected only with the Claude provider, and a simple model of another family than the default.',
        labels: {
          provider: 'Provider',
          default_model: 'Default',
          simple_model: 'Simple',
          summary_model: 'Summary',
        },
        columns: [{ title: 'Info', query: known(select(routing.metrics.info)), isHidden: true }],
        width: 11,
        height: 6,
      }).overrideByName('Default', [{ id: 'custom.width', value: 220 }]),
      table({
        title: 'Machines',
        description: 'The verdicts of the tiles above, for each machine.',
        labels: {},
        columns: [{ title: 'Last seen', query: seenAt, unit: 'dateTimeFromNow' }, ...verdictColumns(context)],
        width: 24,
        height: 5,
      }),
      table({
        title: DETAIL_PANELS.scope,
        description: 'Claude Code sessions of the last 7 days, and whether claude-mem saw them.',
        labels: { project: 'Project' },
        columns: [
          {
            title: 'Captured',
            query: known(select(sessions.metrics.sessions, { state: 'captured' }).maxBy('project')),
          },
          {
            title: 'Missed',
            query: known(select(sessions.metrics.sessions, { state: 'missed' }).maxBy('project')),
          },
          {
            title: 'In a row',
            query: known(select(sessions.metrics.missedInARow)),
            steps: redFrom(limitOf(context, 'ClaudeMemSessionsNotCaptured', 'sessions')),
          },
        ],
        worstFirstBy: 'In a row',
        whenEmpty: 'None known',
        width: 9,
      }),
      timeSeries({
        title: DETAIL_PANELS.capture,
        description:
          'It falls back to zero while capture works. A steady climb is work that is not being remembered.',
        queries: [
          { query: live(select(capture.metrics.prompts)), legend: '{{instance}}: prompts', colour: 'blue' },
          {
            query: live(select(capture.metrics.sessions)),
            legend: '{{instance}}: sessions',
            colour: 'purple',
          },
        ],
        width: 8,
      }),
      table({
        title: "Claude Code's own MEMORY.md",
        description: 'Claude Code loads only the start of this file. Red is past that point.',
        labels: { project: 'Project' },
        columns: [
          {
            title: 'Lines',
            query: known(select(native.metrics.lines)),
            steps: redFrom(limitOf(context, 'ClaudeMemNativeMemoryTruncated', 'lines') + 1),
          },
          {
            title: 'Size',
            query: known(select(native.metrics.bytes)),
            unit: 'decbytes',
            steps: redFrom(limitOf(context, 'ClaudeMemNativeMemoryTruncated', 'size') + 1),
          },
        ],
        worstFirstBy: 'Lines',
        whenEmpty: 'None known',
        width: 7,
      }),
    ],
  };
}
