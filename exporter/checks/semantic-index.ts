import { counted, withThousands } from '../base/text.js';
import { HOUR, MINUTE, SECOND, exactDuration, roughDuration } from '../base/time.js';
import { count, duration, share } from '../base/values.js';
import { probe } from '../collectors/probe.js';
import { index } from '../collectors/semantic-index.js';
import { worker } from '../collectors/worker.js';
import { seconds, select } from '../metrics/expression.js';
import { type Circumstance, type Failure, defineAlert } from './alert.js';
import { type Remarks, number } from './figures.js';
import { installUv, resetWatermarks, reviveChroma } from './repairs/semantic-index.js';
import { restart } from './repairs/worker.js';
import { captureElsewhere } from './settings.js';

/** Chroma takes this long to fetch and start. */
const CHROMA_START = 5 * MINUTE;

const { metrics } = index;
export const totalOf = (...state: string[]) => select(metrics.totals, { state }).sumBy('kind');
export const backfillRate = select(metrics.backfillRate);
export const whileIndexIsOn = {
  where: select(metrics.enabled).is(1),
  otherwise: 'the semantic index is turned off',
};

export const workerJustStarted: Circumstance = {
  where: select(worker.metrics.lastLaunch).age().below(seconds(CHROMA_START)),
  because: 'the worker has just started, and backfill may be about to begin',
};

export function recovery({ value }: Remarks): string {
  const rate = value(backfillRate) ?? 0;
  const left = value(totalOf('backlog').sumBy()) || (value(totalOf('stranded').sumBy()) ?? 0);
  return `It is recovering at ${counted(Math.ceil(rate * 60), 'row')} a minute, with about ${roughDuration((left / rate) * SECOND)} left.`;
}

const indexed = select(metrics.indexed).sumBy('kind');
const due = select(metrics.indexable)
  .sumBy('kind')
  .minus(select(metrics.unindexed, { state: 'recent' }).sumBy('kind'));
const degraded = (...dependency: string[]) => select(worker.metrics.degraded, { dependency }).is(1);
const probeSuccess = select(probe.metrics.success);

const indexEmpty = defineAlert(
  {
    name: 'ClaudeMemIndexEmpty',
    severity: 'critical',
    summary: 'Semantic search finds almost nothing of one kind.',
    causedBy: [
      { alert: 'ClaudeMemVersionFaulty', only: { kind: 'observation' } },
      'ClaudeMemIndexingDead',
      'ClaudeMemSettingsIgnored',
    ],
  },
  { rows: [count, 20], indexed_share: [share, 0.05] },
  (limit) => ({
    firesWhen: `a kind has ${limit.rows} or more indexable rows that are not recent, under ${share.format(limit.indexed_share)} are indexed, and no backfill is at work`,
    when: due.atLeast(limit.rows).and(indexed.over(due).below(limit.indexed_share)),
    recovering: { where: totalOf('backlog').above(0).and(backfillRate.above(0)), says: recovery },
    tooEarly: workerJustStarted,
    chosen: captureElsewhere,
    applies: whileIndexIsOn,
    since: select(metrics.oldestUnindexed),
    describe: ({ figure, label }) =>
      `${figure('indexed', number(totalOf('indexed')))} of ${figure('indexable', number(select(metrics.totals, { state: { not: 'recent' } }).sumBy('kind')))} ${label('kind')} rows are in the semantic index.`,
    repairs: [
      { repair: resetWatermarks, where: select(metrics.totals, { state: 'stranded' }).above(0) },
      { repair: restart },
    ],
  }),
);

const indexingDead = defineAlert(
  {
    name: 'ClaudeMemIndexingDead',
    severity: 'critical',
    summary: 'Nothing reaches the semantic index, not even new rows.',
    causedBy: ['ClaudeMemSettingsIgnored'],
  },
  { rows: [count, 20], for: [duration, 3 * HOUR] },
  (limit) => {
    const unreached = select(metrics.unreached);
    return {
      firesWhen: `${limit.rows} or more rows have come since the last write to the index, and they span ${exactDuration(limit.for)} or the worker reports trouble with uvx or Chroma`,
      when: unreached
        .atLeast(limit.rows)
        .and(select(metrics.unreachedSpan).atLeast(seconds(limit.for)).or(degraded('uvx', 'chroma').maxBy())),
      sharpenedBy: [worker],
      tooEarly: workerJustStarted,
      chosen: captureElsewhere,
      applies: whileIndexIsOn,
      since: select(metrics.firstUnreached),
      describe: ({ figure }) =>
        `${figure('rows', number(unreached))} rows have been stored since the last one reached the index.`,
      repairs: [{ repair: installUv, where: degraded('uvx') }, { repair: reviveChroma }],
    };
  },
);

const searchProbeFailing = defineAlert(
  {
    name: 'ClaudeMemSearchProbeFailing',
    severity: 'warning',
    summary: 'A semantic search does not go through.',
    causedBy: ['ClaudeMemIndexingDead'],
  },
  { for: [duration, 15 * MINUTE] },
  (limit) => ({
    firesWhen: `the opt-in search probe has failed for ${exactDuration(limit.for)}`,
    when: probeSuccess.is(0),
    pending: limit.for,
    applies: { where: probeSuccess, otherwise: 'the worker is not ready or not asked, or the index is off' },
    describe: () => 'The worker could not complete a search of Chroma.',
    repairs: [{ repair: installUv, where: degraded('uvx') }, { repair: restart }],
  }),
);

export const indexFailure: Failure = {
  name: 'index',
  figures({ value }) {
    const rows = (...states: string[]) => value(totalOf(...states).sumBy()) ?? 0;
    const gaps = ['stranded', 'backlog', 'unswept', 'recent'].flatMap((state) =>
      rows(state) > 0 ? `${withThousands(rows(state))} ${state}` : [],
    );
    return [
      `${withThousands(rows('indexed'))} of ${counted(value(select(metrics.totals).sumBy()) ?? 0, 'row')} indexed`,
      ...gaps,
    ].join(', ');
  },
  alerts: [indexEmpty, indexingDead, searchProbeFailing],
};
