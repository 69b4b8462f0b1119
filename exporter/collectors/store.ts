import { gauge, toSeconds } from '../metrics/metric.js';
import { KINDS } from '../sources/claude-mem/kinds.js';
import type { StoreFacts } from '../sources/claude-mem/store/summary.js';
import type { Collector } from './collector.js';

const metrics = {
  storedRows: gauge('stored_rows', 'Rows in SQLite.', ['project', 'kind']),
  lastStored: gauge(
    'last_stored_timestamp_seconds',
    'When the newest row was created. Absent where there is none.',
    ['kind'],
  ),
};

/** When each project last stored a row. An empty store has one nameless project, so that its zeros are explicit. */
export function projectActivity({ kinds }: StoreFacts): Map<string, number> {
  const activity = new Map<string, number>();
  for (const { name, newestAt } of KINDS.flatMap((kind) => kinds[kind].projects)) {
    activity.set(name, Math.max(newestAt, activity.get(name) ?? 0));
  }
  return activity.size > 0 ? activity : new Map([['', 0]]);
}

export const store: Collector<typeof metrics> = {
  name: 'store',
  reads: "claude-mem's SQLite database",
  metrics,
  async collect(facts, reading) {
    const found = await facts.store();
    const projects = projectActivity(found);
    for (const [project, time] of projects) reading.markActive(project, time);
    for (const kind of KINDS) {
      const stored = new Map(found.kinds[kind].projects.map((project) => [project.name, project.stored]));
      for (const project of projects.keys())
        reading.set(metrics.storedRows, stored.get(project) ?? 0, { project, kind });
      reading.set(metrics.lastStored, toSeconds(found.kinds[kind].newestAt), { kind });
    }
  },
};
