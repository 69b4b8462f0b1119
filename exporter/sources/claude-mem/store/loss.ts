// Rows that were stored and are gone, other than on purpose.
import { join } from 'node:path';
import { optional } from '../../../base/async.js';
import { attempt } from '../../../base/errors.js';
import { lowerBound, sumOf } from '../../../base/lists.js';
import type { TableSeen } from '../../../state/schema.js';
import { perScan, untilChanged } from '../../cache.js';
import { statFile } from '../../host/files.js';
import { type Connection, databaseVersion, highestIdGiven, numberFrom, query } from '../../host/sqlite.js';
import type { Scan } from '../../scan.js';
import type { IndexedRows } from '../chroma/documents.js';
import { readMarks } from '../chroma/sync-state.js';
import { indexFile, listCopies } from '../copies.js';
import { readFixNotes } from '../fix-notes.js';
import { KINDS, type Kind, TABLES, perKind } from '../kinds.js';
import { readSettings } from '../settings.js';
import { readIndex, readStore } from '../store-and-index.js';
import { type Evidence, type Table, copyEvidence, countUnexplained, indexEvidence } from './loss-evidence.js';
import { NO_STORE, type Store } from './mirror.js';

/** People delete single observations too, but not this many from sessions that they keep. */
export const THINNED = { share: 0.1, rows: 20 };
/** A power cut can undo the last write, which is no cause for alarm. */
const FEWEST_LOST = 3;

/** It still holds once a new database has caught up with the old one's ids. */
function sinceRecorded(table: Table, seen: TableSeen, keptSessions: boolean, isEmptied: boolean): number {
  const { rows, sequence } = table;
  const isReplaced = sequence < seen.lastId || (rows.timeOf(seen.lastId) ?? 0) > seen.lastRowAt;
  if (isReplaced || isEmptied)
    return Math.max(
      0,
      seen.rows - rows.createdAt.subarray(0, rows.length).filter((at) => at <= seen.lastRowAt).length,
    );
  const gone = seen.rows - lowerBound(rows.ids, seen.lastId + 1, rows.length);
  return keptSessions && isMany(gone, table) ? gone : 0;
}

const isMany = (gone: number, { rows }: Table) =>
  gone >= THINNED.rows && gone > THINNED.share * (gone + rows.length);

const isEmptied = (tables: Record<Kind, Table>) => KINDS.every((kind) => tables[kind].rows.length === 0);

async function restorableOf(scan: Scan, evidence: Evidence[], tables: Record<Kind, Table>, kind: Kind) {
  let most = 0;
  for (const one of evidence) {
    const { length } = one.missing[kind];
    if (one.showsNewDatabase || readFixNotes(scan).isRestoreUnfinished) most = Math.max(most, length);
    else if (isEmptied(tables)) most = Math.max(most, await countUnexplained(scan, one, kind, false));
    else if (length > most && kind !== 'prompt' && isMany(length, tables[kind])) {
      const gone = await countUnexplained(scan, one, kind, true);
      if (isMany(gone, tables[kind])) most = Math.max(most, gone);
    }
  }
  return most;
}

const countSessions = untilChanged(
  (path, upTo) => [databaseVersion(path), upTo],
  (path: string, upTo: number) =>
    query(path, (store) => {
      const rows = numberFrom(store, 'SELECT count(*) FROM sdk_sessions');
      const newer = numberFrom(store, 'SELECT count(*) FROM sdk_sessions WHERE id > ?', upTo);
      return { rows, lastId: numberFrom(store, 'SELECT max(id) FROM sdk_sessions'), kept: rows - newer };
    }),
);

interface Sources {
  store: Store;
  index: IndexedRows | undefined;
  watermarks: Record<Kind, number>;
  copies: ReturnType<typeof listCopies>;
  keptSessions: boolean;
}

async function measure(scan: Scan, { store, index, watermarks, copies, keptSessions }: Sources) {
  const { database, dataDir } = scan.locations;
  const notes = readFixNotes(scan);
  // After all the evidence, so that a row stored meanwhile cannot look lost.
  const read = (connection: Connection) => perKind((kind) => highestIdGiven(connection, TABLES[kind]));
  const given = store === NO_STORE ? undefined : await query(database, read);
  const tables = perKind((kind): Table => {
    const { rows } = store.tables[kind];
    return { rows, sequence: Math.max(rows.lastId ?? 0, given?.[kind] ?? 0) };
  });
  const inIndex = index && indexEvidence(indexFile(join(dataDir, 'chroma')), index, tables, notes);
  const evidence = inIndex ? [inIndex] : [];
  for (const copy of copies) evidence.push(await copyEvidence(copy, tables, notes));
  const losses = [];
  for (const kind of KINDS) {
    const seen = scan.state.data.tables[kind];
    // The record cannot tell a duplicate that was purged. Where the index holds those rows, that decides.
    const countsThinning =
      keptSessions && kind !== 'prompt' && !isMany(inIndex?.missing[kind].length ?? 0, tables[kind]);
    const isUnsettled = seen && (seen.settledAt ?? seen.seenAt) >= notes.settledAt;
    const recorded = isUnsettled ? sinceRecorded(tables[kind], seen, countsThinning, isEmptied(tables)) : 0;
    const restorable = await restorableOf(scan, evidence, tables, kind);
    // SQLite never gives an id twice, and no deletion lowers its sequence.
    const beyond = watermarks[kind] - tables[kind].sequence;
    losses.push({
      kind,
      rows: tables[kind].rows,
      lost: Math.max(restorable, beyond, recorded),
      restorable,
      highestId: Math.max(watermarks[kind], seen?.lastId ?? 0),
      /** The index or its watermarks describe other rows than those that now have their ids. */
      isIndexStale: beyond > 0 || inIndex?.showsNewDatabase === true,
    });
  }
  const isLoss = sumOf(losses, ({ lost }) => lost) >= FEWEST_LOST;
  return isLoss ? losses : losses.map((loss) => ({ ...loss, lost: 0, restorable: 0 }));
}

// New rows change nothing, unless the watermarks have run ahead of them. A deletion gives a table new `Rows`.
const measured = untilChanged((scan, { store, index, watermarks, copies }) => {
  const isAhead = KINDS.some((kind) => watermarks[kind] > (store.tables[kind].rows.lastId ?? 0));
  return [
    ...KINDS.map((kind) => store.tables[kind].rows),
    index,
    isAhead && store.tables,
    isAhead && index?.documents,
    JSON.stringify([copies, readFixNotes(scan), isAhead && watermarks]),
  ];
}, measure);

export const readLoss = perScan(async (scan: Scan) => {
  const { database } = scan.locations;
  const isAbsent = !statFile(database);
  const settings = attempt(readSettings, scan);
  // A machine that sends its capture elsewhere needs none.
  if (isAbsent && settings?.isCaptureLocal === false) return { losses: [] };
  const store = isAbsent ? NO_STORE : await readStore(scan);
  // A server's documents can be another machine's, and it hands the old watermarks back after a reset.
  const isRemote = typeof settings?.chroma === 'object';
  const marks = isRemote && readFixNotes(scan).lossAcceptedAt ? [] : [...readMarks(scan).projects.values()];
  const seen = scan.state.data.sessions;
  const sessions = isAbsent ? undefined : await countSessions(database, seen?.lastId ?? 0);
  const losses = await measured(scan, {
    store,
    index: isRemote ? undefined : (await optional(readIndex, scan))?.rows,
    watermarks: perKind((kind) => marks.reduce((most, one) => Math.max(most, one.marks[kind].watermark), 0)),
    copies: attempt(listCopies, scan.locations) ?? [],
    keptSessions: seen !== undefined && sessions?.kept === seen.rows,
  });
  // With no sign that there ever was a database, its absence is an error like any other.
  if (isAbsent && losses.every(({ lost }) => lost === 0)) await readStore(scan);
  return { losses, sessions: sessions && { rows: sessions.rows, lastId: sessions.lastId } };
});
