// Rows that were stored and are gone, other than by a deletion of the user's.
import { Memo, optional } from '../../../base/async.js';
import { attempt } from '../../../base/errors.js';
import { CLOCK_SKEW } from '../../../base/time.js';
import { statFile } from '../../host/files.js';
import { type Connection, readDatabase } from '../../host/sqlite.js';
import type { Span } from '../../record/file.js';
import { type Scan, fact, kept } from '../../scan.js';
import type { IndexedIds } from '../chroma/documents.js';
import { readFixNotes } from '../fix-notes.js';
import { KINDS, type Kind, TABLES, perKind } from '../kinds.js';
import { readSettings } from '../settings.js';
import { readIndex, readMarks, readStore } from '../store-and-index.js';
import { NO_STORE, highestIdGiven } from './mirror.js';
import type { Rows } from './rows.js';

/** People delete single observations too, but not most of them from sessions that they keep. */
const THINNED = { share: 0.5, rows: 50 };

/** A power cut can undo the last write, which is no cause for alarm. */
const FEWEST_LOST = 3;

export const recordKeyOf = (kind: Kind): string => `stored ${kind}`;

/** What the record keeps of a table: its last id since that row was made, and its count since now. */
export const spansOf = ({ lastId = 0, length, createdAt }: Rows, now: number): Span[] => [
  { from: createdAt[length - 1] ?? 0, until: now, value: lastId },
  { from: now, until: now, value: length },
];

function countWhere(rows: Rows, holds: (id: number, createdAt: number) => boolean): number {
  let count = 0;
  for (let place = 0; place < rows.length; place++)
    if (holds(rows.ids[place] ?? 0, rows.createdAt[place] ?? 0)) count++;
  return count;
}

/** A table, with the highest id that it has given. */
interface Table {
  rows: Rows;
  sequence: number;
}

/** The runs of missing ids, each with the times of the rows on its two sides. */
function gapsIn({ rows: { ids, createdAt, length }, sequence }: Table) {
  const gaps = [];
  for (let place = 0; place <= length; place++) {
    const [id = 0, until = 0] = place < length ? [ids[place], createdAt[place]] : [sequence + 1, Infinity];
    const size = id - (ids[place - 1] ?? 0) - 1;
    if (size > 0) gaps.push({ size, from: createdAt[place - 1] ?? 1, until });
  }
  return gaps;
}

/** A user's deletion takes a session's prompts too. A migration does not. */
function thinnedOut(table: Table, prompts: Table, since: number): number {
  if (table.sequence - table.rows.length < THINNED.rows) return 0;
  const deletions = gapsIn(prompts);
  let [missing, next] = [0, 0];
  for (const { size, from, until } of gapsIn(table)) {
    while ((deletions[next]?.until ?? Infinity) < from) next++;
    const deletion = deletions[next];
    if (from > since && !(deletion && deletion.from <= until)) missing += size;
  }
  const left = countWhere(table.rows, (_id, at) => at > since);
  return missing >= Math.max(THINNED.rows, THINNED.share * (missing + left)) ? missing : 0;
}

/** SQLite never gives an id twice, and no deletion lowers its sequence. So an id above that was another database's. */
function beyondSequence({ rows, sequence }: Table, watermark: number, indexed?: IndexedIds): number {
  const beyond = Math.max(watermark - sequence, indexed?.countAbove(sequence) ?? 0);
  const tookOldId = (id: number, at: number) => (indexed?.indexedAt(id) ?? Infinity) < at - CLOCK_SKEW;
  return beyond > 0 ? beyond + countWhere(rows, tookOldId) : 0;
}

/** It still holds once a new database has caught up with the old one's ids. */
function sinceRecorded({ rows, sequence }: Table, [last, count]: Span[]): number {
  if (!last || !count) return 0;
  const place =
    rows.lastId === last.value ? rows.length - 1 : rows.ids.lastIndexOf(last.value, rows.length - 1);
  const isReplaced = sequence < last.value || (rows.length > 0 && (rows.createdAt[place] ?? 0) > last.from);
  return isReplaced ? Math.max(0, count.value - countWhere(rows, (_id, at) => at <= last.from)) : 0;
}

export interface Loss {
  kind: Kind;
  rows: Rows;
  lost: number;
  /** The index or its watermarks describe other rows than those that now have their ids. */
  isIndexStale: boolean;
}

const last = kept(() => new Memo<Loss[]>(() => Infinity));

export const readLoss = fact(async (scan: Scan): Promise<Loss[]> => {
  const { database } = scan.locations;
  const isAbsent = !statFile(database);
  // A machine that sends its capture elsewhere needs none.
  if (isAbsent && attempt(readSettings, scan)?.isCaptureLocal === false) return [];
  const { tables } = isAbsent ? NO_STORE : await readStore(scan);
  const { lossAcceptedAt } = readFixNotes(scan);
  // A server's documents can be another machine's, and it hands the old watermarks back after a reset.
  const isRemote = typeof attempt(readSettings, scan)?.chroma === 'object';
  const index = isRemote ? undefined : (await optional(readIndex, scan))?.rows;
  const marks = isRemote && lossAcceptedAt ? undefined : readMarks(scan);

  const watermarkOf = (kind: Kind) =>
    Math.max(0, ...[...(marks?.projects.values() ?? [])].map((one) => one.marks[kind].watermark));
  const recordOf = (kind: Kind) => {
    const noted = scan.record.spans(recordKeyOf(kind));
    return (noted[1]?.from ?? 0) > lossAcceptedAt ? noted : [];
  };

  async function measure(): Promise<Loss[]> {
    // After all the evidence, so that a row stored meanwhile cannot look lost.
    const read = (connection: Connection) => perKind((kind) => highestIdGiven(connection, TABLES[kind]));
    const given = isAbsent ? undefined : (await readDatabase(database, read)).value;
    const all = perKind((kind): Table => {
      const { rows } = tables[kind];
      return { rows, sequence: Math.max(rows.lastId ?? 0, given?.[kind] ?? 0) };
    });
    return KINDS.map((kind) => {
      const beyond = beyondSequence(all[kind], watermarkOf(kind), index?.ids[kind]);
      const thinned = kind === 'prompt' ? 0 : thinnedOut(all[kind], all.prompt, lossAcceptedAt);
      const lost = Math.max(beyond, sinceRecorded(all[kind], recordOf(kind)), thinned);
      return { kind, rows: all[kind].rows, lost, isIndexStale: beyond > 0 };
    });
  }
  const inputs = [tables, marks, index, index?.documents, lossAcceptedAt];
  const found = await last(scan).get(inputs, scan.now, measure);
  if (found.reduce((sum, { lost }) => sum + lost, 0) >= FEWEST_LOST) return found;
  // With no sign that there ever was a database, its absence is an error like any other.
  if (isAbsent) await readStore(scan);
  return found.map((loss) => ({ ...loss, lost: 0 }));
});
