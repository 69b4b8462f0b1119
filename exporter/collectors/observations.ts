import { sumOf } from '../base/lists.js';
import { INJECTION_STATES, readInjectable } from '../sources/claude-mem/store/injectable.js';
import { readWeek } from '../sources/claude-mem/store/week.js';
import { type Collector, gauge } from './collector.js';

const metrics = {
  stored: gauge('observations_7d', 'Observations stored.'),
  indexed: gauge('indexed_observations_7d', 'Observations stored and indexed.'),
  newest: gauge(
    'newest_observations',
    'The newest 100: injectable, or why not. Absent where the mode is unreadable.',
    ['state'],
  ),
};

export const observations: Collector<typeof metrics> = {
  name: 'observations',
  reads: "the week's observations, and whether the newest fit the active mode",
  follows: 'store',
  metrics,
  async collect(scan, reading) {
    const { models, indexed } = await readWeek(scan);
    const stored = sumOf(models, ({ weekObservations }) => weekObservations);
    reading.set(metrics.stored, stored);
    reading.set(metrics.indexed, indexed);

    const newest = await readInjectable(scan);
    for (const state of INJECTION_STATES)
      reading.set(metrics.newest, newest && (newest.get(state) ?? 0), { state });
  },
};
