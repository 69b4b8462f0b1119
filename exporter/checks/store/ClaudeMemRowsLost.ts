import { defineAlert, failing } from '../alert.js';
import { acceptTheLoss, restoreDatabase } from '../repairs/store.js';
import { loss } from '../series.js';

const lost = loss.rows.sumBy();

export const rowsLost = defineAlert({
  name: 'ClaudeMemRowsLost',
  severity: 'critical',
  summary: 'Memory that was stored is gone.',
  outcomes: () => [failing([lost.above(0), '3 or more rows are gone that you did not delete'])],
  describe: ({ number }) => `${number('rows', lost)} rows that were stored are gone from the database.`,
  detail: () => 'It was made anew, put back to an older copy, or thinned by a migration or by hand.',
  repairs: [{ repair: restoreDatabase }, { repair: acceptTheLoss }],
});
