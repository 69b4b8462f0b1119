// Which row the index knows under each id. Search gives the row that has a document's id, whatever its text.
import { latest } from '../../base/lists.js';
import { KINDS, type MemoryKind, TABLES, perKind } from '../../sources/claude-mem/kinds.js';
import type { Batch } from '../../sources/claude-mem/memories/memory.js';
import { SINCE, releaseHas } from '../../sources/claude-mem/releases.js';
import { type Connection, listsFrom } from '../../sources/host/sqlite.js';
import { readerOf } from '../database.js';
import { deleteIndex, resetWatermarks } from '../deleting.js';
import type { Run } from '../operations.js';

export class IndexedTimes {
  /** NaN where the documents of one id are of several rows. */
  readonly #times = { ...perKind(() => new Map<number, number>()), toolCall: new Map<number, number>() };

  readonly note = ({ kind, memories }: Batch): void => {
    for (const { id, at } of memories)
      this.#times[kind].set(id, (this.timeOf(kind, id) ?? at) === at ? at : NaN);
  };

  timeOf(kind: MemoryKind, id: number): number | undefined {
    return this.#times[kind].get(id);
  }

  highestId(kind: MemoryKind): number {
    return latest([...this.#times[kind].keys()]) ?? 0;
  }

  readonly pointsAtWrongRows = (store: Connection): boolean =>
    KINDS.some((kind) => {
      const rows = listsFrom<[number, number]>(store, `SELECT id, created_at_epoch FROM ${TABLES[kind]}`);
      return rows.some(([id, at]) => (this.timeOf(kind, id) ?? at) !== at);
    });
}

export async function mendIndex(run: Run, indexed: IndexedTimes, lacksDocuments: boolean): Promise<void> {
  const { tools, install } = run;
  const { chroma, paysForEmbeddings } = install.settings;
  const isWrong =
    chroma === 'local' && (await readerOf(install.locations.database)(indexed.pointsAtWrongRows));
  if (!chroma || !(isWrong || lacksDocuments)) return;
  // An older release would not fill a new index, so search would lose what it still finds.
  if (!releaseHas(install.release, 'watermarksKeepHoles')) {
    tools.say(
      `Semantic search misses some of these rows. Upgrade to ${SINCE.watermarksKeepHoles} or later, and take this step again.`,
    );
    return;
  }
  if (isWrong) {
    const fault = 'The index points at wrong rows, and a new one is paid for, row by row.';
    if (!paysForEmbeddings || (await tools.ask?.(`${fault} Rebuild it?`))) return deleteIndex(run);
    tools.say(`${fault} To rebuild it, take this step on a terminal.`);
  }
  if (lacksDocuments) await resetWatermarks(run);
}
