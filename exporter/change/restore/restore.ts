// `fix restore-backup`: adds to the database every memory that a copy or the index holds, and it lacks.
import fs from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../base/errors.js';
import { recordOf, sumOf } from '../../base/lists.js';
import { counted, withThousands } from '../../base/text.js';
import { SECOND } from '../../base/time.js';
import { indexFile, listCopies, listIndexes } from '../../sources/claude-mem/copies.js';
import { MEMORY_KINDS, MEMORY_TABLES } from '../../sources/claude-mem/kinds.js';
import { memoriesInIndex } from '../../sources/claude-mem/memories/in-index.js';
import { statFile } from '../../sources/host/files.js';
import { Salvage } from '../../sources/host/salvage.js';
import { type Connection, tablesOf } from '../../sources/host/sqlite.js';
import { backUp } from '../backups.js';
import { type Reader, openToEdit, readerOf } from '../database.js';
import type { Operation, Run } from '../operations.js';
import { noteTime } from '../settings-file.js';
import { type InsertOptions, insertBatch, raiseSequence } from './insert.js';
import { requireKnownLayout } from './layout.js';
import { MissingRows, type Source } from './missing.js';
import { previewLines } from './preview.js';
import { rebuildIfUnusable, replaceDatabase } from './rebuild.js';
import { IndexedTimes, mendIndex } from './semantic-index.js';

const PROGRESS_INTERVAL = 2 * SECOND;
/** Each transaction rewrites much the same pages of the indexes, and a checkpoint copies only the last. */
const BULK_WRITES = 'PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 10000';

function progressOf(tools: Run['tools'], line: (rows: number) => string): (more: number) => void {
  let [rows, saidAt] = [0, performance.now()];
  return (more) => {
    rows += more;
    if (performance.now() - saidAt < PROGRESS_INTERVAL) return;
    tools.say(line(rows));
    saidAt = performance.now();
  };
}

async function namedSource(path: string): Promise<Source> {
  const tables = statFile(path)?.isFile() ? await new Salvage(path).read(tablesOf) : undefined;
  if (tables?.has(MEMORY_TABLES.observation)) return { path, isUsers: true };
  const cause = statFile(path) ? 'is no claude-mem database that can be read' : 'does not exist';
  throw new Refusal(`${path} ${cause}. Give --from a claude-mem.db, or a copy of one.`);
}

/** Compares the sources with the database, or with what can be saved of it. It changes nothing. */
async function compare({ tools, install }: Run, only?: string[]) {
  const { locations } = install;
  const indexes = listIndexes(locations).map((path) => ({ path, isIndex: true }));
  const sources = only ? await Promise.all(only.map(namedSource)) : [...listCopies(locations), ...indexes];
  const rebuilt = await rebuildIfUnusable(install);
  const read: Reader = rebuilt ? (query) => Promise.resolve(query(rebuilt)) : readerOf(locations.database);
  await read(requireKnownLayout);

  const missing = await MissingRows.against(install, read);
  if (rebuilt && install.hasDatabase) await missing.add({ path: locations.database });
  const [indexed, index] = [new IndexedTimes(), indexFile(join(locations.dataDir, 'chroma'))];
  for (const source of sources) {
    tools.say(`Reading ${source.path}`);
    const progress = progressOf(tools, (rows) => `Read ${counted(rows, 'row')}.`);
    await missing.add(source, (batch) => {
      if (source.path === index) indexed.note(batch);
      progress(batch.memories.length);
    });
  }
  if (only) for await (const batch of memoriesInIndex(new Salvage(index))) indexed.note(batch);
  if (
    !(await read(tablesOf)).has('tool_uses') &&
    missing.store.prepare('DELETE FROM tool_uses').run().changes
  )
    tools.say('Raw tool calls are left out, since this release has no table for them.');
  const isIndexStale = await read(indexed.pointsAtWrongRows);
  return { missing, rebuilt, indexed, isIndexStale, losses: await install.losses() };
}

type Comparison = Awaited<ReturnType<typeof compare>>;

/** Past every id that any evidence shows. Gives the ids that the database itself had given. */
function raiseSequences(store: Connection, { missing, indexed, losses }: Comparison) {
  return recordOf(MEMORY_KINDS, (kind) => {
    const noted = losses.find((loss) => loss.kind === kind)?.highestId ?? 0;
    const highest = Math.max(noted, missing.highestIds[kind], indexed.highestId(kind));
    return raiseSequence(store, MEMORY_TABLES[kind], highest);
  });
}

/** In short transactions. Gives whether any of the rows has no document. */
async function addRows({ tools, install, worker }: Run, comparison: Comparison): Promise<boolean> {
  const { missing, indexed } = comparison;
  let kept: Connection | undefined;
  function write<T>(edit: (store: Connection) => T): T {
    if (!kept?.open) kept = openToEdit(install.locations.database).exec(BULK_WRITES);
    return kept.transaction(edit).immediate(kept);
  }
  await worker.shareOrStop();
  const given = write((store) => raiseSequences(store, comparison));
  const usesSync = install.settings.isSyncing || install.settings.deviceId !== '';
  const mayKeepId: InsertOptions['mayKeepId'] = (kind, { id, at, row }) => {
    const indexedAt = indexed.timeOf(kind, id);
    if (indexedAt !== undefined) return indexedAt === at;
    return !row.restore_is_foreign || (!usesSync && id > given[kind]);
  };
  const total = missing.count();
  const progress = progressOf(tools, (rows) => `Added ${withThousands(rows)} of ${counted(total, 'row')}.`);
  let [added, lacksDocuments] = [0, false];
  for (const batch of missing.batches()) {
    tools.interruption.throwIfAborted();
    const isBeside = await worker.shareOrStop();
    const startedAt = performance.now();
    const rows = write((store) => insertBatch(store, batch, { mayKeepId, usesSync, now: install.clock() }));
    added += rows.length;
    if (batch.kind !== 'toolCall')
      lacksDocuments ||= rows.some(
        (row) => indexed.timeOf(batch.kind, Number(row.id)) !== row.created_at_epoch,
      );
    // The worker polls for the lock, so it must be free as long as it was held.
    if (isBeside) await tools.pause(performance.now() - startedAt);
    progress(rows.length);
  }
  fs.rmSync(join(install.locations.dataDir, 'state', 'context-cache'), { recursive: true, force: true });
  const rest =
    added < total ? ` The database turned down ${withThousands(total - added)}, such as duplicates.` : '';
  tools.say(`Added ${counted(added, 'row')}.${rest}`);
  return lacksDocuments;
}

async function restore(run: Run, comparison: Comparison, isFromAll: boolean): Promise<void> {
  const { tools, install } = run;
  const { missing, rebuilt, indexed, losses } = comparison;
  const lost = sumOf(losses, (loss) => loss.lost);
  const hasWork = missing.count() > 0 || rebuilt !== undefined;
  // Not the step's own backup, which deletes older ones: those are sources.
  if (hasWork && !rebuilt) tools.say(`Backed up the database to ${await backUp(install)}`);
  if (hasWork && (lost > 0 || !install.hasDatabase)) noteTime(install, 'restoreBeganAt');
  if (rebuilt) {
    raiseSequences(rebuilt, comparison);
    const kept = await replaceDatabase(run, rebuilt);
    // It has what the worker stored since it was read.
    if (kept) await missing.add({ path: kept });
  }
  const lacksDocuments = hasWork && (await addRows(run, comparison));
  if (isFromAll && (hasWork || install.isRestoreUnfinished)) noteTime(install, 'restoredAt');
  const gone = isFromAll && hasWork ? lost - missing.count('true') : 0;
  if (gone > 0) tools.say(`At least ${counted(gone, 'lost row')} could be found in no source.`);
  await mendIndex(run, indexed, lacksDocuments);
}

/** `only` is the file that `--from` names. An empty list rebuilds a damaged database from its own rows alone. */
export async function restoreOperation(run: Run, only?: string[]): Promise<Operation> {
  const { locations, settings } = run.install;
  const comparison = await compare(run, only);
  const { missing, rebuilt, isIndexStale } = comparison;
  const changesAny = missing.count() > 0 || rebuilt !== undefined || isIndexStale;
  const lines = previewLines(missing);
  if (rebuilt)
    lines.push(`SQLite cannot use ${locations.database}. It is rebuilt, and any old file is kept.`);
  if (typeof settings.chroma === 'object') lines.push('The documents of a Chroma server are not read.');
  if (changesAny && settings.chroma)
    lines.push(
      'An index that then lacks rows, or points at wrong ones, is mended. That restarts the worker.',
    );
  return {
    lines,
    isShown: true,
    question: changesAny && only?.length !== 0 ? 'Restore?' : undefined,
    run: () => restore(run, comparison, !only),
    close: () => [missing.store, rebuilt].forEach((store) => store?.close()),
  };
}
