import { index } from '../collectors/semantic-index.js';
import { probe } from '../collectors/probe.js';
import { count, duration, share } from '../base/values.js';
import { MINUTE, exactDuration } from '../base/time.js';
import { defineAlert } from './alert.js';
import { select } from '../metrics/expression.js';
import { number } from './figures.js';
import { BEFORE_STOPPING, RESTART, UPGRADE, resetWatermarks } from './repairs.js';

export const whileIndexIsOn = {
  where: select(index.metrics.enabled).is(1),
  otherwise: 'the semantic index is turned off',
};

const indexed = select(index.metrics.indexed).sumBy('kind');
const due = select(index.metrics.indexable)
  .sumBy('kind')
  .minus(select(index.metrics.unindexed, { state: 'recent' }).sumBy('kind'));
const probeSuccess = select(probe.metrics.success);

const indexEmpty = defineAlert(
  {
    name: 'ClaudeMemIndexEmpty',
    failure: 'index',
    severity: 'critical',
    summary: 'Semantic search finds almost nothing of one kind.',
  },
  { rows: [count, 20], indexed_share: [share, 0.05] },
  (limit) => ({
    firesWhen: `a kind has ${limit.rows} or more indexable rows that are not recent, and under ${share.format(limit.indexed_share)} are indexed`,
    when: due.atLeast(limit.rows).and(indexed.over(due).below(limit.indexed_share)),
    applies: whileIndexIsOn,
    describe: ({ figure, label }) =>
      `${figure('indexed', number(indexed))} of ${figure('indexable', number(due))} ${label('kind')} rows are in the semantic index.`,
    fix: (folders) =>
      `Upgrade first: ${UPGRADE}. If the index stays empty, run ${resetWatermarks(folders)}, which deletes only backfill's watermarks. ${BEFORE_STOPPING}`,
  }),
);

const searchProbeFailing = defineAlert(
  {
    name: 'ClaudeMemSearchProbeFailing',
    failure: 'index',
    severity: 'warning',
    summary: 'A semantic search does not go through.',
  },
  { for: [duration, 15 * MINUTE] },
  (limit) => ({
    firesWhen: `the opt-in search probe has failed for ${exactDuration(limit.for)}`,
    when: probeSuccess.is(0),
    lasting: { duration: limit.for, ifUnproven: 'failing' },
    applies: { where: probeSuccess, otherwise: 'the worker is not ready, or the index is off' },
    describe: () => 'The worker could not complete a search of Chroma.',
    fix: () => `Check that \`uvx --version\` works, then run ${RESTART}.`,
  }),
);

export const indexAlerts = [indexEmpty, searchProbeFailing];
