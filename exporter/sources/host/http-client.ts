import { unescape } from 'node:querystring';
import http from 'node:http';
import type { Readable } from 'node:stream';
import { PROGRAM, VERSION } from '../../base/package.js';
import { parseJson } from './files.js';

interface Request {
  method: 'GET' | 'POST';
  headers: Record<string, string>;
  body: string | undefined;
}

type Response = { statusCode?: number; headers: { location?: unknown }; body: Readable };

/** The request, or the body of its response, fails with a TimeoutError when the time is up. */
export type Transport = (url: string, request: Request, timeout: number) => Promise<Response>;

/** Unlike Node's own agent, this heeds no proxy setting. */
const agent = new http.Agent({ keepAlive: true, timeout: 2000 });

const direct: Transport = async (url, { body, ...options }, timeout) => {
  const client = url.startsWith('https:') ? await import('node:https') : http;
  return new Promise((resolve, reject) => {
    const request = client.request(url, { ...options, agent: client === http && agent });
    let awaited: http.ClientRequest | http.IncomingMessage = request;
    const timer = setTimeout(
      () => awaited.destroy(new DOMException('no answer in time', 'TimeoutError')),
      timeout,
    );
    request
      .on('response', (response) =>
        resolve({ statusCode: response.statusCode, headers: response.headers, body: (awaited = response) }),
      )
      .on('error', reject)
      .on('close', () => {
        clearTimeout(timer);
        // After HTTP 101, Node gives neither a response nor an error.
        if (awaited === request) reject(Object.assign(new Error('no answer'), { code: 'HPE_NO_RESPONSE' }));
      })
      .end(body);
  });
};

const jsonIn = (body: Readable, limit: number) =>
  new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    body
      .on('data', (chunk: Buffer) => {
        if ((size += chunk.length) <= limit) return void chunks.push(chunk);
        resolve(undefined);
        body.destroy();
      })
      .on('end', () => resolve(parseJson(Buffer.concat(chunks).toString())))
      .on('error', reject);
  });

export interface JsonRequest {
  timeout: number;
  limit: number;
  headers?: Record<string, string>;
  /** Text is sent as it is, and anything else as JSON. */
  post?: unknown;
  transport?: Transport;
}

export interface JsonResponse {
  status: number;
  /** Undefined where the answer is not JSON, or is over the limit. */
  body: unknown;
  redirectsTo?: string;
}

/** Follows no redirect, so a header goes to the named host only. */
export async function requestJson(url: string, options: JsonRequest): Promise<JsonResponse> {
  const { timeout, limit, headers, post, transport = direct } = options;
  const body = typeof post === 'string' ? post : (JSON.stringify(post) as string | undefined);
  const allHeaders = {
    'user-agent': `${PROGRAM}/${VERSION}`,
    accept: 'application/json',
    ...(body && { 'content-type': 'application/json' }),
    ...headers,
  };
  const response = await transport(
    url,
    { method: body ? 'POST' : 'GET', headers: allHeaders, body },
    timeout,
  );
  const [status, location] = [response.statusCode ?? 0, response.headers.location];
  const isRedirect = Math.floor(status / 100) === 3 && typeof location === 'string';
  return { status, body: await jsonIn(response.body, limit), ...(isRedirect && { redirectsTo: location }) };
}

export function loginHeader(url: string): Record<string, string> {
  const { username, password } = new URL(url);
  const login = Buffer.from(unescape(`${username}:${password}`)).toString('base64');
  return username || password ? { authorization: `Basic ${login}` } : {};
}

/** All that may be shown of the registry's URL, whose path can hold a token. */
export const originOf = (url: string): string => new URL(url).origin;

/** Without the user name, password or query that may hold a token. */
export function publicUrl(url: string): string {
  const { origin, pathname } = new URL(url);
  return `${origin}${pathname}`.replace(/\/$/, '');
}

/** A login before the host is left out, so that an origin is safe to show. */
export function httpOrigin(scheme: 'http' | 'https', given: string, port: number | string): string {
  const host = given.slice(given.lastIndexOf('@') + 1);
  return `${scheme}://${host.includes(':') && !host.startsWith('[') ? `[${host}]` : host}:${port}`;
}
