import { z } from 'zod';
import { SourceError, errorCode } from '../../../base/errors.js';
import { type Clock, SECOND, hasElapsed } from '../../../base/time.js';
import { Background } from '../../host/background.js';
import { MIB } from '../../host/files.js';
import { type JsonResponse, directAgent, requestJson } from '../../host/http-client.js';
import type { RemoteChromaSettings } from '../settings.js';
import { FULL_PASS_INTERVAL } from '../store/mirror.js';
import type { IndexSnapshot } from './coverage.js';
import { COLLECTION, IndexedRows } from './documents.js';
import type { SyncState } from './sync-state.js';

const PAGE_SIZE = 2000;
const MOST_PASSES = 3;
const CHECK_SETTINGS = 'Check that Chroma runs, and the CLAUDE_MEM_CHROMA_* settings.';

const collectionBody = z.object({ id: z.string() });
const notFoundBody = z.object({ error: z.literal('NotFoundError') });
const pageBody = z.object({ ids: z.array(z.string()) });

interface Progress {
  collection: string;
  startedAt: number;
  rows: IndexedRows;
  lastId: string | undefined;
}

/** Follows a Chroma server through its v2 API, in the background, asking for ids only. */
export class RemoteChroma {
  readonly #background: Background<IndexSnapshot>;
  #progress: Progress | undefined;

  constructor(
    readonly settings: RemoteChromaSettings,
    private readonly clock: Clock,
  ) {
    this.#background = new Background(clock, () => 0);
  }

  async read(readMarks: () => SyncState, waitMs: number): Promise<IndexSnapshot> {
    await this.#background.refresh(async () => {
      const readAt = this.clock();
      return { readAt, marks: readMarks(), rows: await this.#sync(readAt) };
    }, waitMs);
    return this.#background.answer(`Chroma at ${this.settings.origin}`);
  }

  async #sync(now: number): Promise<IndexedRows> {
    let progress = this.#progress;
    this.#progress = undefined;
    const found = await this.#request(COLLECTION);
    if (found.status === 404 && notFoundBody.safeParse(found.body).success) return new IndexedRows();
    const collection = this.#parse(found, collectionBody).id;
    if (progress?.collection !== collection || hasElapsed(progress.startedAt, now, FULL_PASS_INTERVAL)) {
      progress = undefined;
    }
    for (let passes = 0; passes < MOST_PASSES; passes++, progress = undefined) {
      progress ??= { collection, startedAt: now, rows: new IndexedRows(), lastId: undefined };
      if (await this.#advance(progress)) {
        this.#progress = progress;
        return progress.rows;
      }
    }
    throw new SourceError(`Chroma at ${this.settings.origin} keeps reordering its documents`, CHECK_SETTINGS);
  }

  /** Each page overlaps the last by one id. A deletion shifts the pages, and then this returns false. */
  async #advance(progress: Progress): Promise<boolean> {
    const pages: string[][] = [];
    let { lastId } = progress;
    let documents = progress.rows.documents;
    // Ids that were already handed out are extended all at once, so that nobody sees half a read.
    const isHandedOut = documents > 0;
    for (;;) {
      const page = { offset: Math.max(0, documents - 1), limit: PAGE_SIZE, include: [] };
      const path = `${encodeURIComponent(progress.collection)}/get`;
      const { ids } = this.#parse(await this.#request(path, page), pageBody);
      if (lastId !== undefined && ids.shift() !== lastId) return false;
      if (ids.length === 0) break;
      if (isHandedOut) pages.push(ids);
      else progress.rows.addAll(ids);
      documents += ids.length;
      lastId = ids.at(-1);
    }
    for (const ids of pages) progress.rows.addAll(ids);
    progress.lastId = lastId;
    return true;
  }

  async #request(path: string, post?: unknown): Promise<JsonResponse> {
    const { origin, tenant, database, apiKey } = this.settings;
    const scope = `tenants/${encodeURIComponent(tenant)}/databases/${encodeURIComponent(database)}`;
    try {
      return await requestJson(`${origin}/api/v2/${scope}/collections/${path}`, {
        dispatcher: directAgent,
        timeout: 30 * SECOND,
        limit: 4 * MIB,
        headers: apiKey ? { 'x-chroma-token': apiKey, authorization: `Bearer ${apiKey}` } : {},
        post,
      });
    } catch (error) {
      throw new SourceError(`cannot reach Chroma at ${origin} (${errorCode(error)})`, CHECK_SETTINGS);
    }
  }

  #parse<T>({ status, body }: JsonResponse, schema: z.ZodType<T>): T {
    const parsed = schema.safeParse(body);
    if (status === 200 && parsed.success) return parsed.data;
    const { origin } = this.settings;
    if (status === 401 || status === 403) {
      throw new SourceError(
        `Chroma at ${origin} refused the key (HTTP ${status})`,
        'Check CLAUDE_MEM_CHROMA_API_KEY.',
      );
    }
    throw new SourceError(
      `${origin} did not answer as Chroma's v2 API does (HTTP ${status})`,
      CHECK_SETTINGS,
    );
  }
}
