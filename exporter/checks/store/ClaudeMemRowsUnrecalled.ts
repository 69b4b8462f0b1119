import { defineAlert, failing } from '../alert.js';
import { adoptDoubledRows, nameRows } from '../repairs/store.js';
import { store } from '../series.js';

export const rowsUnrecalled = defineAlert({
  name: 'ClaudeMemRowsUnrecalled',
  severity: 'info',
  summary: 'Rows are stored under a name that no session asks for.',
  thresholds: { rows: 10 },
  outcomes: ({ rows }) => [
    failing([store.unrecalled.atLeast(rows), `${rows} or more rows have no project, or one like app/app`]),
  ],
  since: store.oldestUnrecalled,
  describe: ({ number, label }) =>
    `${number('rows', store.unrecalled)} rows are under no project's name (${label('reason')}), so no session recalls them.`,
  repairs: ({ rows }) => [
    { repair: nameRows, where: store.unrecalled.where({ reason: 'no_project' }).atLeast(rows) },
    { repair: adoptDoubledRows, where: store.unrecalled.where({ reason: 'doubled_name' }).atLeast(rows) },
  ],
});
