import { Agent, type Dispatcher, request } from 'undici';
import { PROGRAM, VERSION } from '../../base/package.js';
import { parseJson } from './files.js';

/** Ignores proxy settings: the worker and Chroma are reached directly or not at all. */
export const directAgent = new Agent();

export interface JsonRequest {
  dispatcher: Dispatcher;
  timeout: number;
  limit: number;
  headers?: Record<string, string>;
  post?: unknown;
}

export interface JsonResponse {
  status: number;
  /** Undefined where the answer is not JSON, or is over the limit. */
  body: unknown;
}

/** Follows no redirect, so a header goes to the named host only. */
export async function requestJson(url: string, options: JsonRequest): Promise<JsonResponse> {
  const { dispatcher, timeout, limit, headers, post } = options;
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(new DOMException('no answer in time', 'TimeoutError')), timeout);
  try {
    const response = await request(url, {
      dispatcher,
      signal: abort.signal,
      headers: {
        'user-agent': `${PROGRAM}/${VERSION}`,
        accept: 'application/json',
        ...(post === undefined ? {} : { 'content-type': 'application/json' }),
        ...headers,
      },
      ...(post === undefined ? {} : { method: 'POST', body: JSON.stringify(post) }),
    });
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of response.body as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > limit) return { status: response.statusCode, body: undefined };
      chunks.push(chunk);
    }
    return { status: response.statusCode, body: parseJson(Buffer.concat(chunks).toString()) };
  } finally {
    clearTimeout(timer);
  }
}

/** For a log line or a page: without the user name, password or query that may hold a token. */
export function publicUrl(url: string): string {
  const { origin, pathname } = new URL(url);
  return `${origin}${pathname}`.replace(/\/$/, '');
}

export function httpOrigin(scheme: 'http' | 'https', host: string, port: number | string): string {
  return `${scheme}://${host.includes(':') && !host.startsWith('[') ? `[${host}]` : host}:${port}`;
}
