import { FEWEST_STRANDED } from '../../collectors/semantic-index.js';
import { BACKFILL_WINDOW } from '../../sources/claude-mem/chroma/gap.js';
import { defineAlert, failing, lasting, notApplicable, recovering } from '../alert.js';
import { backfillRuns, indexIsOff, isRemote, progress } from '../index/failure.js';
import { resetWatermarks } from '../repairs/semantic-index.js';
import { NAMED, captureElsewhere, index, watermarks } from '../series.js';

const stranded = index.unindexed.where({ state: 'stranded', ...NAMED }).sumBy('project');
// A live write raises the watermark past rows that a running backfill has yet to reach.
const isBeingFilled = watermarks.strandedIdle.shorterThan(BACKFILL_WINDOW).and(backfillRuns);

export const rowsStranded = defineAlert({
  name: 'ClaudeMemRowsStranded',
  severity: 'warning',
  summary: 'Rows lie behind a false watermark, where no restart will index them.',
  thresholds: { rows: FEWEST_STRANDED, for: '30m' },
  outcomes: (limit) => [
    notApplicable(captureElsewhere),
    recovering([isBeingFilled, 'backfill is at work in that project'], progress),
    failing(
      [stranded.atLeast(limit.rows), `a project has ${limit.rows} or more stranded rows`],
      lasting(limit.for, { lasted: watermarks.strandedIdle, isRecorded: isRemote }),
    ),
    notApplicable(indexIsOff),
  ],
  since: watermarks.oldestStranded,
  describe: ({ number, label }) =>
    `${number('stranded', stranded)} of ${number('indexable', index.indexable.sumBy('project'))} rows in ${label('project')} are stranded behind the watermark.`,
  repairs: [{ repair: resetWatermarks }],
});
