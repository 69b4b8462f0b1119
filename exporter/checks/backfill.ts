import { counted, withThousands } from '../base/text.js';
import { HOUR, MINUTE, exactDuration } from '../base/time.js';
import { count, duration } from '../base/values.js';
import { TELLING_STRANDED, index } from '../collectors/semantic-index.js';
import { seconds, select } from '../metrics/expression.js';
import { OTHER } from '../metrics/projects.js';
import { BACKFILL_WINDOW } from '../sources/claude-mem/chroma/gap.js';
import { type Failure, defineAlert } from './alert.js';
import { number, time } from './figures.js';
import { resetWatermarks } from './repairs/semantic-index.js';
import { restart } from './repairs/worker.js';
import { backfillRate, recovery, totalOf, whileIndexIsOn, workerJustStarted } from './semantic-index.js';
import { captureElsewhere } from './settings.js';

const { metrics } = index;
const stranded = select(metrics.unindexed, { state: 'stranded', project: { not: OTHER } }).sumBy('project');
const strandedIdle = select(metrics.strandedIdle);
const lastBackfill = select(metrics.lastBackfill);
const isRemote = select(metrics.dated).is(0);

const backfillStalled = defineAlert(
  {
    name: 'ClaudeMemBackfillStalled',
    severity: 'warning',
    summary: 'Rows are waiting for a backfill that is not running.',
    causedBy: [{ alert: 'ClaudeMemIndexEmpty', same: ['kind'] }, 'ClaudeMemIndexingDead'],
  },
  { rows: [count, 20], for: [duration, 2 * HOUR] },
  (limit) => ({
    firesWhen: `a kind's backlog is ${limit.rows} rows or more, and has waited ${exactDuration(limit.for)} with no backfill at work`,
    when: select(metrics.unindexed, { state: 'backlog' }).sumBy('kind').atLeast(limit.rows),
    lasted: { seconds: select(metrics.backlogIdle), atLeast: limit.for, isRecorded: isRemote },
    recovering: { where: backfillRate.above(0), says: recovery },
    tooEarly: workerJustStarted,
    chosen: captureElsewhere,
    applies: whileIndexIsOn,
    since: select(metrics.oldestUnindexed, { state: 'backlog' }),
    describe: ({ figure, label }) =>
      `${figure('backlog', number(totalOf('backlog')))} of ${figure('indexable', number(select(metrics.totals).sumBy('kind')))} ${label('kind')} rows wait to be indexed.`,
    detail: ({ figure, value }) =>
      value(lastBackfill) && !value(backfillRate)
        ? `Backfill stopped at ${figure('stopped', time(lastBackfill))}.`
        : '',
    repairs: [{ repair: restart }],
  }),
);

const rowsStranded = defineAlert(
  {
    name: 'ClaudeMemRowsStranded',
    severity: 'warning',
    summary: 'Rows lie behind a false watermark, where no restart will index them.',
  },
  { rows: [count, TELLING_STRANDED], for: [duration, 30 * MINUTE] },
  (limit) => ({
    firesWhen: `a project has ${limit.rows} or more stranded rows, which have waited ${exactDuration(limit.for)} with no backfill at work in it`,
    when: stranded.atLeast(limit.rows),
    lasted: { seconds: strandedIdle, atLeast: limit.for, isRecorded: isRemote },
    // A live write raises the watermark past rows that a running backfill has yet to reach.
    recovering: {
      where: strandedIdle.below(seconds(BACKFILL_WINDOW)).and(backfillRate.above(0)),
      says: recovery,
    },
    chosen: captureElsewhere,
    applies: whileIndexIsOn,
    since: select(metrics.oldestStranded),
    describe: ({ figure, label }) =>
      `${figure('stranded', number(stranded))} of ${figure('indexable', number(select(metrics.indexable).sumBy('project')))} rows in ${label('project')} are stranded behind the watermark.`,
    repairs: [{ repair: resetWatermarks }],
  }),
);

export const backfillFailure: Failure = {
  name: 'backfill',
  figures: ({ value }) =>
    `${counted(value(totalOf('backlog').sumBy()) ?? 0, 'row')} waiting, ${withThousands(value(totalOf('stranded').sumBy()) ?? 0)} stranded`,
  alerts: [backfillStalled, rowsStranded],
};
