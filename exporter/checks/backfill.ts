import { index } from '../collectors/semantic-index.js';
import { count, duration } from '../base/values.js';
import { OTHER } from '../metrics/projects.js';
import { HOUR, MINUTE, exactDuration } from '../base/time.js';
import { type Rule, defineAlert } from './alert.js';
import { type Expression, select } from '../metrics/expression.js';
import { number } from './figures.js';
import { earlier } from '../metrics/over-time.js';
import { BEFORE_STOPPING, RESTART, UNLESS_COOLDOWN, resetWatermarks } from './repairs.js';
import { whileIndexIsOn } from './semantic-index.js';

const { unindexed, indexable } = index.metrics;
const backlog = select(unindexed, { state: 'backlog' }).sumBy('kind');
const stranded = select(unindexed, { state: 'stranded', project: { not: OTHER } }).sumBy('project');

/** A gap is frozen while `work`, the gap or a sum that holds it, does not shrink. */
const frozen = (
  gap: Expression,
  work: Expression,
  limit: { rows: number; for: number },
): Pick<Rule, 'when' | 'lasting' | 'applies'> => ({
  when: gap.atLeast(limit.rows),
  lasting: {
    duration: limit.for,
    progress: (step) => gap.below(limit.rows).or(gap.and(work.below(earlier(work, step)))),
    remaining: work,
    ifUnproven: 'failing',
  },
  applies: whileIndexIsOn,
});

const backfillStalled = defineAlert(
  {
    name: 'ClaudeMemBackfillStalled',
    failure: 'backfill',
    severity: 'warning',
    summary: 'Rows are waiting for a backfill that is not running.',
  },
  { rows: [count, 20], for: [duration, 2 * HOUR] },
  (limit) => ({
    firesWhen: `a kind's backlog is ${limit.rows} rows or more, and the machine's backlog has not shrunk in ${exactDuration(limit.for)} of watching`,
    // Backfill takes one kind at a time, so a kind can wait hours for its turn while another drains.
    ...frozen(backlog, backlog.sumBy(), limit),
    describe: ({ figure, label }) =>
      `${figure('backlog', number(backlog))} of ${figure('indexable', number(select(indexable).sumBy('kind')))} ${label('kind')} rows ` +
      'wait to be indexed, and the backlog is not shrinking.',
    fix: () => `Backfill runs only when the worker starts: run ${RESTART}. ${UNLESS_COOLDOWN}`,
  }),
);

const rowsStranded = defineAlert(
  {
    name: 'ClaudeMemRowsStranded',
    failure: 'backfill',
    severity: 'warning',
    summary: 'Rows lie behind a false watermark, where no restart will index them.',
  },
  { rows: [count, 10], for: [duration, 30 * MINUTE] },
  (limit) => ({
    firesWhen: `a project has ${limit.rows} or more stranded rows, which have not shrunk in ${exactDuration(limit.for)} of watching`,
    ...frozen(stranded, stranded, limit),
    describe: ({ figure, label }) =>
      `${figure('stranded', number(stranded))} of ${figure('indexable', number(select(indexable).sumBy('project')))} rows ` +
      `in ${label('project')} are stranded behind the watermark.`,
    fix: (folders) =>
      `On claude-mem 13.12.2 or later (upgrade first if older), run ${resetWatermarks(folders)}. That deletes only backfill's watermarks, which are rebuilt from the index. ${BEFORE_STOPPING}`,
  }),
);

export const backfillAlerts = [backfillStalled, rowsStranded];
