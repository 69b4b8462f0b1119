// What a real server cannot be made to do. The live tests cover coverage itself against a real one.
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { Machine } from '../support/machine.js';
import { startServer } from '../support/scratch.js';

async function machineWith(answer, settings) {
  const machine = await Machine.healthy();
  const requests = [];
  const { port } = await startServer(
    (request, response) => (requests.push(request), answer(response, machine)),
  );
  const all = {
    MODE: 'remote',
    PORT: port,
    TENANT: 'mine',
    DATABASE: 'mine',
    API_KEY: 'SECRET',
    ...settings,
  };
  machine.writeSettings(
    Object.fromEntries(Object.entries(all).map(([name, value]) => [`CLAUDE_MEM_CHROMA_${name}`, value])),
  );
  return { machine, requests };
}

test('the default tenant is asked, as by chroma-mcp, and the key follows no redirect', async () => {
  const { machine, requests } = await machineWith((response, { registry }) =>
    response.writeHead(307, { location: registry.url }).end(),
  );
  expect((await machine.scrape()).failed).toEqual(['index', 'watermarks']);
  expect(requests).toMatchObject([
    {
      url: '/api/v2/tenants/default_tenant/databases/default_database/collections/cm__claude-mem',
      headers: { 'x-chroma-token': 'SECRET' },
    },
  ]);
  expect(JSON.stringify([machine.registry.requests, machine.worker.requests, machine.logged])).not.toContain(
    'SECRET',
  );
});

test.each([
  [401, 'refused the key'],
  [404, "did not answer as Chroma's v2 API does"],
])('HTTP %i is an error, not an empty index', async (status, cause) => {
  const { machine } = await machineWith((response) => response.writeHead(status).end());
  expect((await machine.scrape()).errors.get('index').message).toContain(cause);
});

test('with TLS set, nothing is sent in the clear', async () => {
  const { machine, requests } = await machineWith((response) => response.end(), { SSL: 'true' });
  expect([(await machine.scrape()).errors.get('index').message, requests]).toEqual([
    expect.stringContaining('cannot reach Chroma at https://'),
    [],
  ]);
});

test('a server that hangs holds up no other collector', async () => {
  const { machine } = await machineWith(() => undefined);
  expect((await machine.exporter({ 'collector.registry': false })({ network: 20 })).failed).toEqual([
    'index',
    'watermarks',
  ]);
});

test('deletes between all pages make no other document look missing', async () => {
  const documents = [];
  let isDeleting = true;
  const { machine } = await machineWith(async (response) => {
    if (response.req.method === 'GET') return response.end('{"id":"memories"}');
    const { offset, limit } = await json(response.req);
    response.end(JSON.stringify({ ids: documents.slice(offset, offset + limit) }));
    if (isDeleting) documents.splice(0, 3);
  });
  const ids = machine.addRows({ kind: 'observation', project: 'blog', at: 1, count: 5000, isIndexed: false });
  documents.push(
    ...Array.from({ length: 100 }, (_, id) => `prompt_${1000 + id}`),
    ...ids.map((id) => `obs_${id}_narrative`),
  );
  const scrape = machine.exporter();
  expect((await scrape()).value('indexed_rows', { project: 'blog' })).toBe(5000);
  isDeleting = false;
  expect((await scrape()).value('index_orphan_rows')).toBe(documents.length - 5000);
});
