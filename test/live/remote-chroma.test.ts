import { request } from 'node:http';
import { expect, test } from 'vitest';
import { COLLECTION } from '../../exporter/sources/claude-mem/chroma/documents.js';
import { Machine } from '../support/machine.js';
import { coverageTable } from '../support/scrape.js';
import { eventually, freePort, scratchFolder, startProcess, startServer } from '../support/scratch.js';
import { callChroma, chromaClient, chromaCommand } from './tools.js';

const INDEXED = 5000;

async function remoteInstall(settings) {
  const [folder, port] = [scratchFolder(), await freePort()];
  const remote = { chroma: chromaClient(port), pages: 0, onPage: undefined };
  remote.start = async () => {
    const [command, ...words] = chromaCommand(folder, port);
    remote.server = startProcess(command, words);
    await eventually(() => remote.chroma(''));
  };
  await remote.start();
  // In between, so that the test can count pages and act on one.
  const relay = await startServer(async (incoming, response) => {
    if (incoming.url.endsWith('/get')) await remote.onPage?.(++remote.pages);
    const onward = request(
      {
        host: '127.0.0.1',
        port,
        path: incoming.url,
        method: incoming.method,
        headers: incoming.headers,
        agent: false,
      },
      (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on('error', () => response.destroy()));
  });

  const machine = await Machine.empty();
  // The local index holds every row, and must be ignored.
  machine.addRows({ kind: 'observation', project: 'shop', at: 1, count: INDEXED + 30 });
  machine.setMarks('shop', { observations: INDEXED + 10 });
  machine.writeSettings({
    CLAUDE_MEM_CHROMA_MODE: 'remote',
    CLAUDE_MEM_CHROMA_PORT: String(relay.port),
    ...settings,
  });
  remote.fill = async () => {
    remote.id = (await remote.chroma('', { name: COLLECTION })).id;
    await remote.add(Array.from({ length: INDEXED }, (_, row) => `obs_${row + 1}_narrative`));
  };
  remote.add = (ids) =>
    remote.chroma(`/${remote.id}/add`, { ids, embeddings: ids.map((_, place) => [place, 1]) });
  return { machine, remote, port };
}

const observations = (scrape) => coverageTable(scrape).shop.observation;

test('coverage is exact across pages, and follows additions and deletions', async () => {
  const { machine, remote } = await remoteInstall();
  const scrape = machine.exporter();
  expect((await scrape()).value('indexed_rows')).toBe(0);

  await remote.fill();
  remote.onPage = () => undefined;
  expect(observations(await scrape())).toMatchObject({ indexed: INDEXED, stranded: 10, backlog: 20 });
  expect(remote.pages).toBeGreaterThan(2);

  remote.pages = 0;
  await remote.add([`obs_${INDEXED + 30}_fact_0`, 'obs_99999_text']);
  const grown = await scrape();
  expect([observations(grown).backlog, grown.value('index_orphan_rows'), remote.pages]).toEqual([19, 1, 2]);

  await remote.chroma(`/${remote.id}/delete`, { ids: ['obs_7_narrative'] });
  expect(observations(await scrape())).toMatchObject({ indexed: INDEXED, stranded: 11 });
});

test('the default tenant and database are read, as chroma-mcp ignores those that the settings name', async () => {
  const { machine, remote, port } = await remoteInstall({
    CLAUDE_MEM_CHROMA_TENANT: 'team',
    CLAUDE_MEM_CHROMA_DATABASE: 'memories',
  });
  await remote.fill();
  await callChroma(port, '/tenants', { name: 'team' });
  await callChroma(port, '/tenants/team/databases', { name: 'memories' });
  await chromaClient(port, 'team', 'memories')('', { name: COLLECTION });
  expect(observations(await machine.scrape())).toMatchObject({ indexed: INDEXED });
});

test('a deletion between two pages hides no row', async () => {
  const { machine, remote } = await remoteInstall();
  await remote.fill();
  remote.onPage = (page) =>
    page === 2 && remote.chroma(`/${remote.id}/delete`, { ids: ['obs_1_narrative', 'obs_2_narrative'] });
  expect(observations(await machine.scrape())).toMatchObject({ indexed: INDEXED - 2, stranded: 12 });
});

test('a server that goes away mid-read gives no partial figure, and is read whole once it is back', async () => {
  const { machine, remote } = await remoteInstall();
  await remote.fill();
  remote.onPage = (page) => page === 2 && remote.server.child.kill('SIGKILL') && remote.server.closed;
  const scrape = machine.exporter();
  const during = await scrape();
  expect([during.failed, during.value('indexed_rows'), during.value('stored_rows')]).toEqual([
    ['index', 'watermarks'],
    undefined,
    INDEXED + 30,
  ]);
  expect(during.errors.get('index').message).toContain('cannot reach Chroma');

  await remote.start();
  expect((await scrape()).value('indexed_rows')).toBe(INDEXED);
});
