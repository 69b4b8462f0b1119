import { gauge } from '../metrics/metric.js';
import { type Coverage, STATES } from '../sources/claude-mem/chroma/coverage.js';
import { KINDS } from '../sources/claude-mem/kinds.js';
import type { Collector } from './collector.js';
import { projectActivity } from './store.js';

const metrics = {
  enabled: gauge('index_enabled', '0 where the user turned Chroma off; there is then no other index sample.'),
  indexable: gauge('indexable_rows', 'Stored rows that have a document, or content to make one from.', [
    'project',
    'kind',
  ]),
  indexed: gauge('indexed_rows', 'Stored rows that have at least one document.', ['project', 'kind']),
  unindexed: gauge(
    'unindexed_rows',
    'Indexable rows without a document: recent, unswept, backlog or stranded.',
    ['project', 'kind', 'state'],
  ),
  coverage: gauge('index_coverage_ratio', 'Indexed rows over indexable rows; 1 where nothing is indexable.', [
    'kind',
  ]),
  orphans: gauge('index_orphan_rows', 'Ids in Chroma whose row is gone.', ['kind']),
};

/** Stranded rows come first: theirs is the alert that needs the project's name. */
function faultyProjects(coverage: Coverage): string[] {
  const gaps = new Map<string, { stranded: number; backlog: number }>();
  for (const { name, unindexed } of KINDS.flatMap((kind) => coverage[kind].projects)) {
    const { stranded = 0, backlog = 0 } = gaps.get(name) ?? {};
    gaps.set(name, { stranded: stranded + unindexed.stranded, backlog: backlog + unindexed.backlog });
  }
  return [...gaps]
    .filter(([, { stranded, backlog }]) => stranded + backlog > 0)
    .sort(([, a], [, b]) => b.stranded - a.stranded || b.backlog - a.backlog)
    .map(([name]) => name);
}

export const index: Collector<typeof metrics> = {
  name: 'index',
  reads: "the ids in Chroma, and backfill's watermarks",
  metrics,
  async collect(facts, reading) {
    const coverage = await facts.coverage();
    reading.set(metrics.enabled, coverage !== undefined);
    if (!coverage) return;
    const projects = projectActivity(await facts.store());
    for (const [project, time] of projects) reading.markActive(project, time);
    reading.faulty = faultyProjects(coverage);

    for (const kind of KINDS) {
      const found = new Map(coverage[kind].projects.map((project) => [project.name, project]));
      const total = { indexed: 0, indexable: 0 };
      for (const project of projects.keys()) {
        const { indexed = 0, unindexed } = found.get(project) ?? {};
        const indexable = STATES.reduce((sum, state) => sum + (unindexed?.[state] ?? 0), indexed);
        reading.set(metrics.indexable, indexable, { project, kind });
        reading.set(metrics.indexed, indexed, { project, kind });
        for (const state of STATES)
          reading.set(metrics.unindexed, unindexed?.[state] ?? 0, { project, kind, state });
        total.indexed += indexed;
        total.indexable += indexable;
      }
      reading.set(metrics.coverage, total.indexable > 0 ? total.indexed / total.indexable : 1, { kind });
      reading.set(metrics.orphans, coverage[kind].orphans, { kind });
    }
  },
};
