// Whether backfill runs, how fast, and how long each gap has waited for it.
import { SECOND } from '../../../base/time.js';
import type { Notes } from '../../record/notes.js';
import { KINDS, type Kind } from '../kinds.js';
import type { Coverage } from './coverage.js';
import { BACKFILL_WINDOW } from './gap.js';

/** One batch alone would give an absurd rate. */
const SHORTEST_RUN = 30 * SECOND;
/** The keys of the record, as its first release wrote them. */
const [BACKLOG_KEY, STRANDED_KEY] = ['ClaudeMemBackfillStalled ', 'ClaudeMemRowsStranded '];

export interface Wait {
  rows: number;
  oldestAt: number;
  /** For how long no backfill has got nearer to these rows. */
  idleMs: number;
}

export interface BackfillFacts {
  /** 0 where no backfill runs. */
  rowsPerSecond: number;
  lastWriteAt: number | undefined;
  /** Only for the kinds and the projects that have such rows. */
  backlog: Map<Kind, Wait>;
  stranded: Map<string, Wait>;
}

function gapsOf({ kinds }: Coverage) {
  const gaps = { backlog: new Map<Kind, Wait>(), stranded: new Map<string, Wait>() };
  function add<Key>(waits: Map<Key, Wait>, key: Key, rows: number, oldestAt: number): void {
    if (rows === 0) return;
    const wait = waits.get(key) ?? { rows: 0, oldestAt, idleMs: 0 };
    waits.set(key, { ...wait, rows: wait.rows + rows, oldestAt: Math.min(wait.oldestAt, oldestAt) });
  }
  for (const kind of KINDS) {
    for (const { name, unindexed, oldestAt } of kinds[kind].projects) {
      add(gaps.backlog, kind, unindexed.backlog, oldestAt.backlog);
      add(gaps.stranded, name, unindexed.stranded, oldestAt.stranded);
    }
  }
  return gaps;
}

const total = (waits: Map<unknown, Wait>) => [...waits.values()].reduce((sum, { rows }) => sum + rows, 0);
const latest = (times: number[]) => times.reduce((a, b) => Math.max(a, b), -Infinity);

function rateOf(writes: { at: number; rows: number }[], now: number): number {
  const recent = writes.filter(({ at }) => at > now - BACKFILL_WINDOW);
  const beganAt = recent.reduce((first, { at }) => Math.min(first, at), now - SHORTEST_RUN);
  return recent.reduce((sum, { rows }) => sum + rows, 0) / ((now - beganAt) / SECOND);
}

function fromChroma(coverage: Coverage, now: number): BackfillFacts {
  const { backfilledAt, recentBackfills } = coverage.writes;
  const gaps = gapsOf(coverage);
  const lastWriteAt = latest([...backfilledAt.values()]);
  // Backfill takes one kind at a time, so a kind can wait hours for its turn while another drains.
  for (const wait of gaps.backlog.values())
    wait.idleMs = Math.max(0, now - Math.max(wait.oldestAt, lastWriteAt));
  for (const [project, wait] of gaps.stranded)
    wait.idleMs = Math.max(0, now - Math.max(wait.oldestAt, backfilledAt.get(project) ?? -Infinity));
  return {
    ...gaps,
    rowsPerSecond: rateOf(
      recentBackfills.map((at) => ({ at, rows: 1 })),
      now,
    ),
    lastWriteAt: backfilledAt.size > 0 ? lastWriteAt : undefined,
  };
}

/** A Chroma server gives no times, so a gap that shrinks between two scans is the only sign of backfill. */
function fromRecord(coverage: Coverage, notes: Notes, now: number): BackfillFacts {
  const gaps = gapsOf(coverage);
  const backlog = total(gaps.backlog);
  for (const [kind, wait] of gaps.backlog) wait.idleMs = notes.sinceProgress(BACKLOG_KEY + kind, backlog);
  for (const [project, wait] of gaps.stranded)
    wait.idleMs = notes.sinceProgress(STRANDED_KEY + project, wait.rows);
  notes.forgetOthers(BACKLOG_KEY, gaps.backlog.keys());
  notes.forgetOthers(STRANDED_KEY, gaps.stranded.keys());
  const falls = notes.falls('index_gap', backlog + total(gaps.stranded));
  const rowsPerSecond = rateOf(
    falls.map(({ from, value }) => ({ at: from, rows: value })),
    now,
  );
  return {
    ...gaps,
    rowsPerSecond,
    lastWriteAt: falls.at(-1)?.until,
  };
}

export const measureBackfill = (coverage: Coverage, notes: Notes, now: number): BackfillFacts =>
  coverage.index.rows.isDated ? fromChroma(coverage, now) : fromRecord(coverage, notes, now);
