// Reads the store and its index as one, so that their figures agree.
import { join } from 'node:path';
import { Memo, settle, unwrap, yieldToEventLoop } from '../../base/async.js';
import { attempt } from '../../base/errors.js';
import { readPlugin } from '../claude-code/plugin.js';
import { statFile, whenChanged } from '../host/files.js';
import { whenStill } from '../host/replaced-files.js';
import { unknownLayout } from '../host/sqlite.js';
import { type Scan, kept, slowFact } from '../scan.js';
import { type Coverage, type IndexSnapshot, measureCoverage } from './chroma/coverage.js';
import { LocalChroma } from './chroma/local-chroma.js';
import { RemoteChroma } from './chroma/remote-chroma.js';
import { SYNC_STATE_FILE, type SyncState, readSyncState } from './chroma/sync-state.js';
import { readSettings } from './settings.js';
import { NO_STORE, StoreMirror } from './store/mirror.js';
import { type StoreFacts, summarise } from './store/summary.js';

const stateOf = kept(() => ({
  mirror: new StoreMirror(),
  localChroma: new LocalChroma(),
  remoteChroma: new Memo<RemoteChroma>(),
  marksIn: whenStill(whenChanged(readSyncState)),
  summary: new Memo<StoreFacts>(({ expiresAt }) => expiresAt),
  coverage: new Memo<Coverage>(({ expiresAt }) => expiresAt),
}));

export const readMarks = (scan: Scan): SyncState =>
  stateOf(scan).marksIn(join(scan.locations.stateDir, SYNC_STATE_FILE));

async function syncIndex(scan: Scan): Promise<IndexSnapshot | undefined> {
  const { locations, options, budget, now } = scan;
  const chroma = options.readsIndex && readSettings(scan).chroma;
  if (!chroma) return undefined;
  const { localChroma, remoteChroma } = stateOf(scan);
  const path = join(locations.dataDir, 'chroma', 'chroma.sqlite3');
  if (chroma === 'local') return { marks: readMarks(scan), rows: await localChroma.sync(path, now) };
  const server = await remoteChroma.get(
    Object.values(chroma),
    now,
    () => new RemoteChroma(chroma, options.clock),
  );
  return server.read(() => readMarks(scan), budget.network);
}

/** One that cannot be read is there. */
export const hasDatabase = ({ locations }: Scan): boolean => !attempt(() => !statFile(locations.database));

async function syncStore(scan: Scan): Promise<StoreFacts> {
  const { mirror, summary } = stateOf(scan);
  const { database } = scan.locations;
  const now = scan.options.clock();
  // A machine that sends its capture elsewhere need never have made a database.
  const isAbsent = attempt(readSettings, scan)?.isCaptureLocal === false && !hasDatabase(scan);
  const store = isAbsent ? NO_STORE : await mirror.sync(database, now);
  await yieldToEventLoop();
  return summary.get([store], now, () => summarise(store, now));
}

async function compare(scan: Scan, store: StoreFacts, index: IndexSnapshot | undefined) {
  if (!index) return undefined;
  const { marks, rows, readAt } = index;
  if (!rows.isUnderstood) throw unknownLayout('the index', 'its documents are named differently');
  const isKnown = attempt(readPlugin, scan)?.version !== undefined;
  const sweepsAll = isKnown && readSettings(scan).has('backfillOfAllProjects');
  const inputs = [store.tables, marks, rows, rows.documents, readAt, sweepsAll];
  await yieldToEventLoop();
  return stateOf(scan).coverage.get(inputs, scan.now, () => measureCoverage(scan, store, index, sweepsAll));
}

const readBoth = slowFact(async (scan) => {
  // The index comes first: a row written in between is then recent, where the other order makes it an orphan.
  const index = await settle(() => syncIndex(scan));
  const store = await settle(() => syncStore(scan));
  return { index, store, coverage: await settle(() => compare(scan, unwrap(store), unwrap(index))) };
});

export const readStore = async (scan: Scan): Promise<StoreFacts> => unwrap((await readBoth(scan)).store);

/** Undefined where the index is turned off. */
export const readCoverage = async (scan: Scan): Promise<Coverage | undefined> =>
  unwrap((await readBoth(scan)).coverage);

export const readIndex = async (scan: Scan): Promise<IndexSnapshot | undefined> =>
  unwrap((await readBoth(scan)).index);
