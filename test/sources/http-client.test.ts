import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { requestJson } from '../../exporter/sources/host/http-client.js';
import { proxyTransport } from '../../exporter/sources/host/proxy.js';
import { startServer } from '../support/scratch.js';

const TUNNEL = 'HTTP/1.1 200 OK\r\n\r\n';
const HALF_AN_ANSWER = 'HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n{';

test.each([
  ['never opens the tunnel', []],
  ['passes on no answer', [TUNNEL]],
  ['passes on half an answer', [TUNNEL, HALF_AN_ANSWER]],
])(
  'a request through a proxy that %s ends at its time limit, with its connection',
  async (_name, replies) => {
    const sockets = [];
    const proxy = createServer((socket) => {
      sockets.push(socket);
      socket.on('error', () => undefined).on('data', () => socket.write(replies.shift() ?? ''));
    });
    const { url } = await startServer(undefined, proxy);
    const transport = proxyTransport({ http_proxy: url });
    const request = requestJson('http://registry.invalid', { timeout: 500, limit: 99, transport });
    await expect(request).rejects.toMatchObject({ name: 'TimeoutError' });
    await expect.poll(() => sockets.map(({ destroyed }) => destroyed)).toEqual([true]);
  },
);
