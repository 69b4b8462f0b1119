import { MINUTE } from '../../../base/time.js';
import { type Kind, perKind } from '../kinds.js';
import type { Store } from '../store/mirror.js';
import { HAS_CONTENT, type Rows } from '../store/rows.js';
import type { IdSet, IndexedRows } from './documents.js';
import type { SyncState } from './sync-state.js';

export const STATES = ['recent', 'unswept', 'backlog', 'stranded'] as const;
export type State = (typeof STATES)[number];

const RECENT = 15 * MINUTE;

/** The marks are read before the ids, so that no row is under its mark only for having been indexed in between. */
export interface IndexSnapshot {
  marks: SyncState;
  rows: IndexedRows;
  /** Set where the ids were read some time ago: a row's age is then judged as of that time. */
  readAt?: number;
}

export interface ProjectCoverage {
  name: string;
  indexed: number;
  unindexed: Record<State, number>;
}

export type Coverage = Record<Kind, { projects: ProjectCoverage[]; orphans: number }>;

/** The positions of the rows without a document. Both sides only grow, so only these and new rows need a look. */
class Gap {
  #positions = new Uint32Array(0);
  #length = 0;
  #rowsSeen = 0;
  #idsSeen = 0;

  constructor(
    readonly rows: Rows,
    readonly ids: IdSet,
  ) {}

  update(): Uint32Array {
    const { rows, ids } = this;
    const needed = this.#length + rows.length - this.#rowsSeen;
    if (needed > this.#positions.length) {
      const larger = new Uint32Array(needed + 4096);
      larger.set(this.#positions);
      this.#positions = larger;
    }
    const positions = this.#positions;
    let kept = ids.size === this.#idsSeen ? this.#length : 0;
    for (let entry = kept; entry < needed; entry++) {
      const position = entry < this.#length ? (positions[entry] ?? 0) : this.#rowsSeen + entry - this.#length;
      if (!ids.has(rows.ids[position] ?? 0)) positions[kept++] = position;
    }
    this.#length = kept;
    this.#rowsSeen = rows.length;
    this.#idsSeen = ids.size;
    return positions.subarray(0, kept);
  }
}

function classify(gap: Gap, kind: Kind, marks: SyncState, swept: Set<string>, recentAfter: number) {
  const { rows, ids } = gap;
  const tallies = rows.byProject.map(({ name, stored }) => ({
    coverage: { name, indexed: stored, unindexed: { recent: 0, unswept: 0, backlog: 0, stranded: 0 } },
    mark: marks.get(name)?.[kind],
    isSwept: swept.has(name),
  }));
  const missing = gap.update();
  let oldestRecentAt = Infinity;
  for (let entry = 0; entry < missing.length; entry++) {
    const position = missing[entry] ?? 0;
    const tally = tallies[rows.project[position] ?? 0];
    if (!tally) continue;
    const { coverage, mark, isSwept } = tally;
    coverage.indexed--;
    if (!rows.has(position, HAS_CONTENT)) continue;
    const id = rows.ids[position] ?? 0;
    const createdAt = rows.createdAt[position] ?? 0;
    if (createdAt > recentAfter) {
      coverage.unindexed.recent++;
      oldestRecentAt = Math.min(oldestRecentAt, createdAt);
    } else if (!isSwept) coverage.unindexed.unswept++;
    else if (!mark || id > mark.watermark || mark.pending.has(id)) coverage.unindexed.backlog++;
    else coverage.unindexed.stranded++;
  }
  const orphans = ids.size - (rows.length - missing.length);
  return { projects: tallies.map(({ coverage }) => coverage), orphans, oldestRecentAt };
}

/** Compares the store's ids with the index's, and puts each missing row in its state. */
export class CoverageTracker {
  readonly #gaps: Partial<Record<Kind, Gap>> = {};

  /** The coverage, and the time at which it changes even if nothing is written. */
  measure({ tables }: Store, index: IndexSnapshot, now: number): { facts: Coverage; expiresAt: number } {
    // Backfill visits the named projects that have an observation, and no other.
    const swept = new Set(tables.observation.rows.projects.list.filter((name) => name !== ''));
    let expiresAt = Infinity;
    const facts = perKind((kind) => {
      const { rows } = tables[kind];
      const ids = index.rows.ids[kind];
      let gap = this.#gaps[kind];
      if (gap?.rows !== rows || gap.ids !== ids) gap = this.#gaps[kind] = new Gap(rows, ids);
      const { oldestRecentAt, ...coverage } = classify(
        gap,
        kind,
        index.marks,
        swept,
        (index.readAt ?? now) - RECENT,
      );
      expiresAt = Math.min(expiresAt, oldestRecentAt + RECENT);
      return coverage;
    });
    return { facts, expiresAt };
  }
}
