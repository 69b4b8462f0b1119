// Only passive routes are asked. /api/settings holds keys and may write; /api/chroma/status starts Chroma.
import { z } from 'zod';
import { optional } from '../../base/async.js';
import { SourceError, errorCode } from '../../base/errors.js';
import { type Clock, MINUTE, SECOND, hasElapsed } from '../../base/time.js';
import { MIB, isSameFile } from '../host/files.js';
import { type JsonResponse, directAgent, publicUrl, requestJson } from '../host/http-client.js';
import { isBefore } from './releases.js';
import type { PidFile } from './worker-address.js';

const healthBody = z.object({
  status: z.string(),
  initialized: z.boolean(),
  pid: z.number().optional(),
  version: z.string().max(64).optional(),
  uptime: z.number().optional(),
  ai: z.object({ provider: z.string().optional() }).nullish(),
  dependencies: z.object({ statuses: z.array(z.object({ dependency: z.string() })) }).nullish(),
});
const queueBody = z.object({ queueDepth: z.number() });
const statsBody = z.object({ database: z.object({ path: z.string() }) });

export interface RunningWorker {
  url: string;
  pid: number | undefined;
  version: string | undefined;
  isReady: boolean;
  startedAt: number | undefined;
  provider: string | undefined;
  /** Undefined where the release does not report them. */
  degraded: string[] | undefined;
  queueDepth: number | undefined;
  servesOtherStore: boolean | undefined;
}

export interface WorkerQuestion {
  urls: string[];
  database: string;
  pidFile: PidFile | undefined;
  timeout: number;
}

/** Uptime is rounded and travels for a while, so one start is worked out a little differently each time. */
const START_JITTER = 5 * SECOND;

const otherProgram = (url: string) =>
  new SourceError(
    `the program at ${publicUrl(url)} is not a claude-mem worker`,
    'Stop that program, or set --worker.url to where the worker listens.',
  );

/** No answer where the worker is stopped or hangs, and an unreadable one where something else listens. */
function interpret(error: unknown, url: string): { body: undefined } | undefined {
  const code = errorCode(error);
  if (/^(ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|TimeoutError|UND_ERR_SOCKET)$/.test(code)) return undefined;
  if (/^HPE_|HTTPParserError/.test(code)) return { body: undefined };
  throw new SourceError(
    `cannot ask the worker at ${publicUrl(url)} (${code})`,
    'Check that address, or set --worker.url.',
  );
}

export class WorkerClient {
  #known: { pid?: number; startedAt?: number; database?: string; askedAt?: number } = {};

  constructor(private readonly clock: Clock) {}

  /** Undefined where the worker is stopped or hangs. */
  async read(question: WorkerQuestion): Promise<RunningWorker | undefined> {
    const giveUpAt = performance.now() + question.timeout;
    let stranger: string | undefined;
    for (const url of question.urls) {
      const get = (route: string) =>
        requestJson(`${publicUrl(url)}${route}`, {
          dispatcher: directAgent,
          timeout: Math.max(1, giveUpAt - performance.now()),
          limit: MIB,
        });
      const response = await get('/api/health').catch((error: unknown) => interpret(error, url));
      const health = healthBody.safeParse(response?.body).data;
      if (health) return this.#describe(url, health, get, question);
      if (response) stranger = url;
    }
    if (stranger) throw otherProgram(stranger);
    return undefined;
  }

  async #describe(
    url: string,
    health: z.infer<typeof healthBody>,
    get: (route: string) => Promise<JsonResponse>,
    { database, pidFile }: WorkerQuestion,
  ): Promise<RunningWorker> {
    const { pid, version, uptime, initialized } = health;
    const unit = isBefore(version, '12.6.0') ? 1 : SECOND;
    const startedAt = uptime === undefined ? pidFile?.startedAt : this.clock() - uptime * unit;
    const drift = Math.abs((startedAt ?? 0) - (this.#known.startedAt ?? 0));
    if (pid !== this.#known.pid || drift > START_JITTER) this.#known = { pid, startedAt };
    const known = this.#known;

    const ask = <T>(route: string, schema: z.ZodType<T>) =>
      optional(async () => (initialized ? schema.parse((await get(route)).body) : undefined));
    // The stats route counts rows on the worker's only thread, and its answer holds for the worker's life.
    const needsStats =
      initialized &&
      known.database === undefined &&
      hasElapsed(known.askedAt ?? -Infinity, this.clock(), MINUTE);
    if (needsStats) known.askedAt = this.clock();
    const [queue, stats] = await Promise.all([
      ask('/api/processing-status', queueBody),
      needsStats ? ask('/api/stats', statsBody) : undefined,
    ]);
    known.database ??= stats?.database.path;
    return {
      url,
      pid,
      version,
      isReady: initialized,
      startedAt: known.startedAt,
      provider: health.ai?.provider,
      degraded: health.dependencies?.statuses.map(({ dependency }) => dependency),
      queueDepth: queue?.queueDepth,
      servesOtherStore: known.database === undefined ? undefined : !isSameFile(known.database, database),
    };
  }
}
