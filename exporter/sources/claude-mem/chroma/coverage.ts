// Compares the store's ids with the index's, and puts each missing row in its state.
import { earliest, latest } from '../../../base/lists.js';
import { CLOCK_SKEW } from '../../../base/time.js';
import { NEVER, untilChanged } from '../../cache.js';
import type { Scan } from '../../scan.js';
import { KINDS, type Kind, perKind } from '../kinds.js';
import { HAS_CONTENT, HAS_TITLE, IS_LOCAL } from '../store/rows.js';
import type { StoreFacts } from '../store/summary.js';
import type { IndexedRows } from './documents.js';
import { BACKFILL_WINDOW, Gap, RECENT, combineWrites } from './gap.js';
import type { SyncState } from './sync-state.js';

export const STATES = ['recent', 'unswept', 'backlog', 'stranded'] as const;
export type RowState = (typeof STATES)[number];

/** The marks are read before the ids, so that no row is under its mark only for having been indexed in between. */
export interface IndexSnapshot {
  marks: SyncState;
  rows: IndexedRows;
  /** Set where the ids were read some time ago: a row's age is then judged as of that time. */
  readAt?: number;
}

const perState = (value: number) => ({ recent: value, unswept: value, backlog: value, stranded: value });

interface Criteria {
  marks: SyncState;
  isSwept: (project: string) => boolean;
  now: number;
  lastWriteAt: number;
  /** When this machine's overdue rows were created, of those after the last write to the index. */
  unreached: number[];
}

function classify(gap: Gap, kind: Kind, { marks, isSwept, now, lastWriteAt, unreached }: Criteria) {
  const { rows, ids, missing } = gap;
  const tallies = rows.byProject.map(({ name, stored }) => ({
    // `oldestAt` is when the oldest row in each state was created.
    coverage: { name, indexed: stored, unindexed: perState(0), oldestAt: perState(Infinity) },
    mark: marks.projects.get(name)?.marks[kind],
    indexesTitles: marks.projects.get(name)?.indexesTitles,
    isSwept: isSwept(name),
  }));
  const [recentFrom, futureFrom] = [now - RECENT, now + RECENT + CLOCK_SKEW];
  for (const position of missing) {
    const tally = tallies[rows.project[position] ?? 0];
    if (!tally) continue;
    const { coverage, mark } = tally;
    coverage.indexed--;
    if (!rows.has(position, HAS_CONTENT) && !(tally.indexesTitles && rows.has(position, HAS_TITLE))) continue;
    const id = rows.ids[position] ?? 0;
    const at = rows.createdAt[position] ?? 0;
    const isFuture = at > futureFrom;
    let state: RowState = !mark || id > mark.watermark || mark.pending.has(id) ? 'backlog' : 'stranded';
    if (!tally.isSwept) state = 'unswept';
    if (at > recentFrom && !isFuture) state = 'recent';
    coverage.unindexed[state]++;
    if (at < coverage.oldestAt[state]) coverage.oldestAt[state] = at;
    if (state === 'backlog' && at > lastWriteAt && !isFuture && rows.has(position, IS_LOCAL))
      unreached.push(at);
  }
  return {
    projects: tallies.flatMap(({ coverage }) => coverage),
    orphans: ids.size - (rows.length - missing.length),
  };
}

const lastGaps = untilChanged<Partial<Record<Kind, Gap>>>(NEVER, () => ({}));

export function measureCoverage(scan: Scan, store: StoreFacts, index: IndexSnapshot, sweepsAll: boolean) {
  const now = scan.options.clock();
  const { tables } = store;
  const gaps = perKind((kind) => {
    const [{ rows }, ids] = [tables[kind], index.rows.ids[kind]];
    let gap = lastGaps(scan)[kind];
    if (gap?.rows !== rows || gap.ids !== ids) gap = lastGaps(scan)[kind] = new Gap(rows, ids);
    gap.update(now, scan.state.awakeAgo(BACKFILL_WINDOW));
    return gap;
  });
  // Older releases' backfill visits only the projects that have an observation.
  const observed = new Set(tables.observation.rows.byProject.flatMap(({ name }) => name));
  const writes = combineWrites(Object.values(gaps));
  const context: Criteria = {
    marks: index.marks,
    isSwept: (project) => project !== '' && (sweepsAll || observed.has(project)),
    now: index.readAt ?? now,
    lastWriteAt: writes.lastAt ?? -Infinity,
    unreached: [],
  };
  const kinds = perKind((kind) => classify(gaps[kind], kind, context));
  const recent = KINDS.flatMap((kind) => kinds[kind].projects.map(({ oldestAt }) => oldestAt.recent));
  // When it changes even if nothing is written.
  const expiresAt = (earliest(recent) ?? Infinity) + RECENT;
  const unreached = {
    rows: context.unreached.length,
    oldestAt: earliest(context.unreached),
    newestAt: latest(context.unreached),
  };
  return { kinds, writes, unreached, store, index, expiresAt };
}

export type Coverage = ReturnType<typeof measureCoverage>;
