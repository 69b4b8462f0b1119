import { Memo, optional } from '../base/async.js';
import { CLOCK_SKEW, WEEK } from '../base/time.js';
import { gauge } from '../metrics/metric.js';
import type { Coverage } from '../sources/claude-mem/chroma/coverage.js';
import { readCoverage, readStore } from '../sources/claude-mem/store-and-index.js';
import { INJECTION_STATES, NEWEST_ROWS, readInjectable } from '../sources/claude-mem/store/injectable.js';
import type { StoreFacts } from '../sources/claude-mem/store/summary.js';
import { kept } from '../sources/scan.js';
import type { Collector } from './collector.js';

const metrics = {
  stored: gauge('observations_7d', 'Observations of the last 7 days.'),
  indexed: gauge(
    'indexed_observations_7d',
    'Observations of the last 7 days that the semantic index holds. Absent where that is off or cannot be read.',
  ),
  newest: gauge(
    'newest_observations',
    `The newest ${NEWEST_ROWS} observations of Claude Code sessions: injectable, or kept out of every context by the mode, their concepts or a filter. Absent where the mode's file cannot be read.`,
    ['state'],
  ),
};

function countWeek({ tables }: StoreFacts, coverage: Coverage | undefined, now: number) {
  const { rows } = tables.observation;
  const counts = { stored: 0, indexed: 0 };
  rows.forEachBetween(now - WEEK, now + CLOCK_SKEW, (position) => {
    counts.stored++;
    if (coverage?.index.rows.ids.observation.has(rows.ids[position] ?? 0)) counts.indexed++;
  });
  return counts;
}

const week = kept(() => new Memo<ReturnType<typeof countWeek>>());

export const observations: Collector<typeof metrics> = {
  name: 'observations',
  reads: "the week's observations, and whether the newest fit the active mode",
  follows: 'store',
  metrics,
  async collect(scan, reading) {
    const [store, coverage] = [await readStore(scan), await optional(readCoverage, scan)];
    const count = () => countWeek(store, coverage, scan.now);
    const { stored, indexed } = await week(scan).get([store, coverage], scan.now, count);
    reading.set(metrics.stored, stored);
    reading.set(metrics.indexed, coverage && indexed);

    const newest = await readInjectable(scan);
    for (const state of INJECTION_STATES)
      reading.set(metrics.newest, newest && (newest.get(state) ?? 0), { state });
  },
};
