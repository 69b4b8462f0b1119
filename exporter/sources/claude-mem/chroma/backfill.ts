// Whether backfill runs, how fast, and how long each gap has waited for it. All of these count only time awake.
// A Chroma server gives no times, so there a gap that shrinks between two scans is the only sign of backfill.
import { memoised } from '../../../base/async.js';
import { earliest, sumOf } from '../../../base/lists.js';
import { SECOND } from '../../../base/time.js';
import type { Notes } from '../../record/notes.js';
import { KINDS, type Kind } from '../kinds.js';
import type { Coverage } from './coverage.js';
import { BACKFILL_WINDOW } from './gap.js';

/** One batch alone would give an absurd rate. */
const SHORTEST_RUN = 30 * SECOND;
/** The keys of the record, as its first release wrote them. */
const [BACKLOG_KEY, STRANDED_KEY] = ['ClaudeMemBackfillStalled ', 'ClaudeMemRowsStranded '];

interface Waiting {
  rows: number;
  oldestAt: number;
}

/** Only for the kinds and the projects that have such rows. */
export const waitingRows = memoised(({ kinds }: Coverage) => {
  const waiting = { backlog: new Map<Kind, Waiting>(), stranded: new Map<string, Waiting>() };
  function add<Key>(groups: Map<Key, Waiting>, key: Key, rows: number, oldestAt: number): void {
    const group = groups.get(key) ?? { rows: 0, oldestAt };
    if (rows > 0) groups.set(key, { rows: group.rows + rows, oldestAt: Math.min(group.oldestAt, oldestAt) });
  }
  for (const kind of KINDS) {
    for (const { name, unindexed, oldestAt } of kinds[kind].projects) {
      add(waiting.backlog, kind, unindexed.backlog, oldestAt.backlog);
      add(waiting.stranded, name, unindexed.stranded, oldestAt.stranded);
    }
  }
  return waiting;
});

const total = (groups: Map<unknown, Waiting>) => sumOf(groups.values(), ({ rows }) => rows);

export function backfillPace(coverage: Coverage, notes: Notes): { rowsPerSecond: number; lastAt?: number } {
  const { record } = notes;
  const { backlog, stranded } = waitingRows(coverage);
  const { recentBackfills, lastBackfillAt } = coverage.writes;
  const falls = coverage.index.rows.isDated
    ? undefined
    : notes.falls('index_gap', total(backlog) + total(stranded));
  const writes = falls ?? recentBackfills.map((from) => ({ from, value: 1 }));
  const windowStart = record.awakeAgo(BACKFILL_WINDOW);
  const recent = writes.filter(({ from }) => from > windowStart);
  const beganAt = earliest(recent.map(({ from }) => from)) ?? record.now;
  const seconds = Math.max(SHORTEST_RUN, record.awakeSince(beganAt)) / SECOND;
  return {
    rowsPerSecond: sumOf(recent, ({ value }) => value) / seconds,
    lastAt: falls ? falls.at(-1)?.until : lastBackfillAt,
  };
}

/** For how long no backfill has got nearer to each kind's backlog, and to each project's stranded rows. */
export function idleTimes(coverage: Coverage, notes: Notes) {
  const { backlog, stranded } = waitingRows(coverage);
  const { backfilledAt, lastBackfillAt } = coverage.writes;
  const idleFor = (key: string, { rows, oldestAt }: Waiting, writtenAt = -Infinity) =>
    coverage.index.rows.isDated
      ? notes.record.awakeSince(Math.max(oldestAt, writtenAt))
      : notes.sinceProgress(key, rows);
  notes.forgetOthers(BACKLOG_KEY, backlog.keys());
  notes.forgetOthers(STRANDED_KEY, stranded.keys());
  return {
    // Backfill takes one kind at a time, so a kind can wait hours for its turn while another drains.
    backlog: [...backlog].map(([kind, { oldestAt }]) => ({
      kind,
      idle: idleFor(BACKLOG_KEY + kind, { rows: total(backlog), oldestAt }, lastBackfillAt),
    })),
    stranded: [...stranded].map(([project, waiting]) => ({
      project,
      oldestAt: waiting.oldestAt,
      idle: idleFor(STRANDED_KEY + project, waiting, backfilledAt.get(project)),
    })),
  };
}
