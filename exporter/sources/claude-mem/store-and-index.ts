import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Outcome, yieldToEventLoop, settle, unwrap } from '../../base/async.js';
import type { Clock } from '../../base/time.js';
import { whenChanged } from '../host/files.js';
import { type Coverage, CoverageTracker, type IndexSnapshot } from './chroma/coverage.js';
import { LocalChroma } from './chroma/local-chroma.js';
import { RemoteChroma } from './chroma/remote-chroma.js';
import { SYNC_STATE_FILE, readSyncState } from './chroma/sync-state.js';
import type { Locations } from '../locations.js';
import type { Settings } from './settings.js';
import { unknownLayout } from '../host/sqlite.js';
import { StoreMirror } from './store/mirror.js';
import { type StoreFacts, summarise } from './store/summary.js';

export interface StoreAndIndexFacts {
  store: StoreFacts;
  /** Undefined where the index is turned off. */
  coverage: Outcome<Coverage | undefined>;
}

/** Holds a result until one of its inputs changes or it expires. */
class Memo<T> {
  #last: { inputs: unknown[]; at: number; facts: T; expiresAt: number } | undefined;

  get(inputs: unknown[], now: number, compute: () => { facts: T; expiresAt: number }): T {
    const last = this.#last;
    const isFresh = last && now >= last.at && now < last.expiresAt;
    if (isFresh && inputs.every((input, position) => input === last.inputs[position])) return last.facts;
    this.#last = { inputs, at: now, ...compute() };
    return this.#last.facts;
  }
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

  /** `chroma` gives the index's settings, or undefined to leave the index unread. */
  async read(
    locations: Locations,
    chroma: () => Settings['chroma'],
    waitMs: number,
  ): Promise<StoreAndIndexFacts> {
    // The index comes first: a row written in between is then recent, where the other order makes it an orphan.
    const snapshot = await settle(() => this.#readIndex(locations, chroma(), waitMs));
    const now = this.clock();
    const store = await this.#store.sync(locations.database, now);
    await yieldToEventLoop();
    const summary = this.#summary.get([store], now, () => summarise(store, now));
    await yieldToEventLoop();
    return {
      store: summary,
      coverage: await settle(() => {
        const index = unwrap(snapshot);
        if (!index) return undefined;
        if (!index.rows.isUnderstood) throw unknownLayout('the index', 'its documents are named differently');
        const inputs = [store, index.marks, index.rows, index.rows.documents, index.readAt];
        return this.#coverage.get(inputs, now, () => this.#tracker.measure(store, index, now));
      }),
    };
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
