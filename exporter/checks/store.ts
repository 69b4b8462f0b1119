import { counted } from '../base/text.js';
import { DAY, exactDuration } from '../base/time.js';
import { count, duration } from '../base/values.js';
import { integrity } from '../collectors/integrity.js';
import { store } from '../collectors/store.js';
import { sync } from '../collectors/sync.js';
import { seconds, select } from '../metrics/expression.js';
import { type Failure, defineAlert } from './alert.js';
import { number } from './figures.js';
import { rebuildIndex } from './repairs/semantic-index.js';
import { adoptDoubledRows, mendSync, nameRows, restoreDatabase, setLogAside } from './repairs/store.js';

const damaged = (...part: string[]) =>
  select(integrity.metrics.damaged, part.length > 0 ? { part } : {}).is(1);
const unrecalled = select(store.metrics.unrecalled);

const storeDamaged = defineAlert(
  {
    name: 'ClaudeMemStoreDamaged',
    severity: 'critical',
    summary: "One of claude-mem's databases is damaged.",
  },
  {},
  () => ({
    firesWhen: 'SQLite finds the database, its write-ahead log or the index malformed',
    when: damaged(),
    describe: ({ label }) => `claude-mem's ${label('part')} is damaged.`,
    detail: ({ label }) =>
      label('part') === 'log' ? 'Without that write-ahead log, the database reads whole.' : '',
    repairs: [
      { repair: setLogAside, where: damaged('log') },
      { repair: restoreDatabase, where: damaged('database') },
      { repair: rebuildIndex, where: damaged('index') },
    ],
  }),
);

const rowsUnrecalled = defineAlert(
  {
    name: 'ClaudeMemRowsUnrecalled',
    severity: 'info',
    summary: 'Rows are stored under a name that no session asks for.',
  },
  { rows: [count, 10] },
  (limit) => {
    const lost = (reason: string) => select(store.metrics.unrecalled, { reason }).atLeast(limit.rows);
    return {
      firesWhen: `${limit.rows} or more observations and summaries have no project, or one with a doubled name such as app/app`,
      when: unrecalled.atLeast(limit.rows),
      since: select(store.metrics.oldestUnrecalled),
      describe: ({ figure, label }) =>
        `${figure('rows', number(unrecalled))} rows are under no project's name (${label('reason')}), so no session recalls them.`,
      repairs: [
        { repair: nameRows, where: lost('no_project') },
        { repair: adoptDoubledRows, where: lost('doubled_name') },
      ],
    };
  },
);

const syncStuck = defineAlert(
  { name: 'ClaudeMemSyncStuck', severity: 'warning', summary: "Cloud sync's outbox does not drain." },
  { rows: [count, 20], for: [duration, DAY] },
  (limit) => {
    const [rows, oldest] = [select(sync.metrics.rows), select(sync.metrics.oldest)];
    return {
      firesWhen: `${limit.rows} or more changes wait to be synced, and work has gone on for ${exactDuration(limit.for)} since the oldest`,
      // Against the last row and not the clock: a machine that was off could not have sent them.
      when: rows
        .atLeast(limit.rows)
        .and(select(store.metrics.lastStored).maxBy().minus(oldest).atLeast(seconds(limit.for))),
      applies: { where: rows, otherwise: 'cloud sync is not set up' },
      since: oldest,
      describe: ({ figure }) =>
        `${figure('rows', number(rows))} changes wait for cloud sync, which is not sending them.`,
      repairs: [{ repair: mendSync }],
    };
  },
);

export const storeFailure: Failure = {
  name: 'store',
  figures({ value }) {
    const rows = (kind: string) => value(select(store.metrics.storedRows, { kind }).sumBy());
    if (rows('prompt') === undefined) return 'its rows are not counted';
    const summaries = counted(rows('summary') ?? 0, 'summary').replace(/ys$/, 'ies');
    return `${counted(rows('observation') ?? 0, 'observation')}, ${summaries}, ${counted(rows('prompt') ?? 0, 'prompt')}`;
  },
  alerts: [storeDamaged, rowsUnrecalled, syncStuck],
};
