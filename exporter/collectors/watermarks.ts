import { sumOf } from '../base/lists.js';
import { isIgnored } from '../metrics/projects.js';
import { idleTimes } from '../sources/claude-mem/chroma/backfill.js';
import { readCoverage } from '../sources/claude-mem/store-and-index.js';
import { type Collector, gauge, toSeconds } from './collector.js';

const metrics = {
  stranded: gauge('stranded_rows_in_all_projects', "Stranded rows, except ignored projects'."),
  oldestStranded: gauge(
    'oldest_stranded_timestamp_seconds',
    'When the oldest stranded row was created.',
    ['project'],
    'min',
  ),
  backlogIdle: gauge('backlog_idle_seconds', 'Time awake that a backlog has waited for backfill.', ['kind']),
  strandedIdle: gauge(
    'stranded_idle_seconds',
    'Time awake that stranded rows have waited for backfill.',
    ['project'],
    'max',
  ),
};

export const watermarks: Collector<typeof metrics> = {
  name: 'watermarks',
  reads: "backfill's watermarks, which tell a backlog from stranded rows",
  follows: 'index',
  metrics,
  async collect(scan, reading) {
    const coverage = await readCoverage(scan);
    if (!coverage) return;
    if (coverage.index.marks.error) throw coverage.index.marks.error;
    const { backlog, stranded } = idleTimes(coverage, scan.state);
    const counted = stranded.filter(({ name }) => !isIgnored(name, scan.options.ignoredProjects));
    const total = sumOf(counted, ({ rows }) => rows);
    reading.set(metrics.stranded, total);
    for (const { name: kind, idle } of backlog) reading.set(metrics.backlogIdle, toSeconds(idle), { kind });
    for (const { name: project, oldestAt, idle } of stranded) {
      reading.set(metrics.oldestStranded, toSeconds(oldestAt), { project });
      reading.set(metrics.strandedIdle, toSeconds(idle), { project });
    }
  },
};
