import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Memo, type Outcome, yieldToEventLoop, settle, unwrap } from '../../base/async.js';
import type { Clock } from '../../base/time.js';
import { statFile, whenChanged } from '../host/files.js';
import { type Coverage, CoverageTracker, type IndexSnapshot } from './chroma/coverage.js';
import { LocalChroma } from './chroma/local-chroma.js';
import { RemoteChroma } from './chroma/remote-chroma.js';
import { SYNC_STATE_FILE, readSyncState } from './chroma/sync-state.js';
import type { Locations } from '../locations.js';
import type { Settings } from './settings.js';
import { unknownLayout } from '../host/sqlite.js';
import { NO_STORE, StoreMirror } from './store/mirror.js';
import { type StoreFacts, summarise } from './store/summary.js';

interface IndexSetup {
  chroma: Settings['chroma'];
  /** Whether backfill also visits projects without an observation. */
  sweepsAll: boolean;
}

interface Question {
  locations: Locations;
  /** How the index is set up, or undefined to leave it unread. */
  index: () => IndexSetup | undefined;
  /** A machine that sends its capture elsewhere need never have made a database. */
  mayBeAbsent: boolean;
  waitMs: number;
}

export interface StoreAndIndexFacts {
  store: Outcome<StoreFacts>;
  /** Undefined where the index is turned off. */
  coverage: Outcome<Coverage | undefined>;
}

/** Reads the store and its index as one, so that their figures agree. */
export class StoreAndIndex {
  readonly #store = new StoreMirror();
  readonly #localChroma = new LocalChroma();
  readonly #readMarks = whenChanged(readSyncState);
  readonly #tracker = new CoverageTracker();
  readonly #summary = new Memo<StoreFacts>();
  readonly #coverage = new Memo<Coverage>();
  #remoteChroma: RemoteChroma | undefined;

  constructor(private readonly clock: Clock) {}

  async read({ locations, index, mayBeAbsent, waitMs }: Question): Promise<StoreAndIndexFacts> {
    // The index comes first: a row written in between is then recent, where the other order makes it an orphan.
    const snapshot = await settle(() => this.#readIndex(locations, index()?.chroma, waitMs));
    const now = this.clock();
    const store = await settle(async () => {
      const { database } = locations;
      const mirrored = mayBeAbsent && !statFile(database) ? NO_STORE : await this.#store.sync(database, now);
      await yieldToEventLoop();
      return this.#summary.get([mirrored], now, () => summarise(mirrored, now));
    });
    await yieldToEventLoop();
    const coverage = await settle(() => {
      const [stored, indexed] = [unwrap(store), unwrap(snapshot)];
      if (!indexed) return undefined;
      if (!indexed.rows.isUnderstood) throw unknownLayout('the index', 'its documents are named differently');
      const sweepsAll = index()?.sweepsAll ?? false;
      const inputs = [
        stored.tables,
        indexed.marks,
        indexed.rows,
        indexed.rows.documents,
        indexed.readAt,
        sweepsAll,
      ];
      return this.#coverage.get(inputs, now, () => this.#tracker.measure(stored, indexed, sweepsAll, now));
    });
    return { store, coverage };
  }

  async #readIndex(
    locations: Locations,
    chroma: Settings['chroma'],
    waitMs: number,
  ): Promise<IndexSnapshot | undefined> {
    if (chroma === undefined) return undefined;
    const readMarks = () => this.#readMarks(join(locations.stateDir, SYNC_STATE_FILE));
    if (chroma === 'local') {
      const path = join(locations.dataDir, 'chroma', 'chroma.sqlite3');
      return { marks: readMarks(), rows: await this.#localChroma.sync(path, this.clock()) };
    }
    if (!this.#remoteChroma || !isDeepStrictEqual(this.#remoteChroma.settings, chroma)) {
      this.#remoteChroma = new RemoteChroma(chroma, this.clock);
    }
    return this.#remoteChroma.read(readMarks, waitMs);
  }
}
