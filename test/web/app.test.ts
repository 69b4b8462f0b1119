import fs from 'node:fs';
import { join } from 'node:path';
import { request } from 'undici';
import { expect, test, vi } from 'vitest';
import { budgetFor } from '../../exporter/web/app.js';
import { createScraper } from '../../exporter/collectors/scraper.js';
import { asWords, runCli } from '../support/cli.js';
import { Machine } from '../support/machine.js';
import { program } from '../support/programs.js';
import { parseScrape } from '../support/scrape.js';
import { eventually, scratchFile, startProcess } from '../support/scratch.js';
import { scrapeJob, startPrometheus } from '../support/stack.js';

const text = async (url, options) => (await fetch(url, options)).text();
const VARYING =
  /^(claude_mem_(collector_duration|filesystem|disk_bytes|disk_reclaimable|external_disk|process_resident)\S*) .*$/gm;

test('a whole scrape of the audited install is as recorded, and promtool finds no fault in it', async () => {
  const machine = await Machine.audited({ now: Date.parse('2026-06-01T12:00:00Z') });
  machine.write(join(machine.claudeFolder('storefront'), 'memory/MEMORY.md'), 'note\n');
  machine.write(join(machine.dataDir, 'observer-health.json'), {
    consecutiveFailures: 0,
    lastErrorAt: 1000,
    lastSuccessAt: 2000,
  });
  machine.write(join(machine.dataDir, 'state/hook-failures.json'), {
    consecutiveFailures: 0,
    lastFailureAt: 1000,
  });
  machine.worker.routes['/api/chroma/status?deep=1'] = { status: 'healthy', probe: { ok: true } };
  const scrape = await machine.scrape({ 'projects.limit': '6', 'collector.probe': true });

  const promtool = startProcess(program('promtool'), ['check', 'metrics']);
  promtool.child.stdin.end(scrape.text);
  expect([(await promtool.closed)[0], promtool.stdout + promtool.stderr]).toEqual([0, '']);
  const steady = scrape.text
    .replace(VARYING, '$1 VARIES')
    .replace(/^(claude_mem_search_probe_duration_seconds) .*/m, '$1 VARIES');
  await expect(steady).toMatchFileSnapshot('../fixtures/scrape.prom');
});

test('a real Prometheus scrapes it, and gives the figures back', async () => {
  const machine = await Machine.healthy();
  machine.addRows({ kind: 'summary', project: 'shop', at: 1, count: 7, isIndexed: false });
  machine.addRows({ kind: 'summary', project: 'say "hi",\n\\', at: 1, count: 3 });
  const prometheus = await startPrometheus({ scrape_configs: [scrapeJob((await machine.serve()).url)] });
  const values = async (query) => (await prometheus.query(query)).map(({ value }) => Number(value[1]));
  await eventually(async () =>
    expect(await values('sum(claude_mem_unindexed_rows{state="backlog"})')).toEqual([7]),
  );
  expect(
    await values(String.raw`claude_mem_indexed_rows{kind="summary", project="say \"hi\",\n\\"}`),
  ).toEqual([3]);
});

test('the metrics have their content type, at the chosen route, zipped only on request', async () => {
  const { url } = await (await Machine.healthy()).serve({ 'web.telemetry-path': '/gauges' });
  const plain = await request(`${url}/gauges`);
  expect(plain.headers['content-type']).toBe('text/plain; version=0.0.4; charset=utf-8');
  expect(parseScrape(await plain.body.text()).value('stored_rows')).toBe(95);

  const zipped = await fetch(`${url}/gauges`, { headers: { 'accept-encoding': 'gzip' } });
  expect([
    zipped.headers.get('content-encoding'),
    parseScrape(await zipped.text()).value('stored_rows'),
  ]).toEqual(['gzip', 95]);
  const statuses = await Promise.all(
    ['/metrics', '/-/healthy', '/runbooks/%E0', '/runbooks/..%2Fdesign'].map(
      async (route) => (await fetch(url + route)).status,
    ),
  );
  expect(statuses).toEqual([404, 200, 400, 404]);
});

test.each([
  [undefined, 9500],
  ['5', 4500],
  ['0.4', 200],
  ['soon', 9500],
  ['1e99', 119_500],
])('a scrape timeout of %s leaves %i ms', (header, expected) => {
  expect(budgetFor(header).total).toBe(expected);
});

test('a collector that outlasts the deadline fails alone, and is not started twice', async () => {
  let starts = 0;
  const collectors = [
    { name: 'slow', collect: () => new Promise(() => starts++) },
    { name: 'quick', collect: () => undefined },
  ];
  const scrape = createScraper({ collectors, clock: Date.now, log: () => undefined, render: () => '' });
  await scrape({}, 20);
  expect([[...(await scrape({}, 20)).errors.keys()], starts]).toEqual([['slow'], 1]);
});

test("the page says what was found and what fails, with users' text escaped", async () => {
  const machine = await Machine.healthy('<b>home');
  fs.rmSync(machine.database);
  const page = await text((await machine.serve()).url);
  expect(page).toMatch(/&#60;b&#62;home\/.claude-mem<\/td><td>default/);
  expect(page).toMatch(/store<.*Failing:.*claude-mem.db does not exist.*Install claude-mem/);
  expect(page).toMatch(/probe<.*Off.*scope<.*Read/s);
  expect(page).not.toContain('<b>home');
});

test("the page and check's file keep hashed names hashed", async () => {
  const machine = await Machine.audited();
  const hashing = { 'projects.names': 'hash', 'projects.salt': 'pepper' };
  const file = join(machine.home, 'page.html');
  await runCli(['check', '--html', file, ...asWords({ ...machine.flags, ...hashing })], {
    HOME: machine.home,
  });
  expect(await text((await machine.serve()).url)).toContain('storefront');
  for (const page of [await text((await machine.serve(hashing)).url), fs.readFileSync(file, 'utf8')]) {
    expect(page).toContain('left no trace');
    expect(page).not.toMatch(/storefront|pepper/);
  }
});

test('a fault that only a large walk finds leaves an open page within a minute of its repair', async () => {
  const machine = await Machine.healthy();
  const memoryOf = (project) => join(machine.claudeFolder(project), 'memory/MEMORY.md');
  for (let project = 0; project < 50; project++) machine.write(memoryOf(`p${project}`), 'note\n');
  machine.write(memoryOf('shop'), 'note\n'.repeat(300));
  const { url } = await machine.serve();
  expect(await text(url)).toContain('failing: native');
  machine.write(memoryOf('shop'), 'note\n');
  machine.now += 30_000;
  await eventually(async () => expect(await text(url)).not.toContain('failing: native'), 10_000);
});

test('no page may be kept by a cache', async () => {
  const { url } = await (await Machine.healthy()).serve();
  for (const route of ['/', '/runbooks/', '/runbooks/ClaudeMemIndexEmpty.html'])
    expect((await fetch(url + route)).headers.get('cache-control')).toBe('no-store');
});

test('runbooks are served with the configured thresholds', async () => {
  const configFile = scratchFile('config.yml', 'alerts: { ClaudeMemIndexEmpty: { rows: 77 } }');
  const { url } = await (await Machine.healthy()).serve({ 'config.file': configFile });
  expect(await text(`${url}/runbooks/ClaudeMemIndexEmpty.html`)).toMatch(
    /77 or more indexable rows.*<h2>Mitigation/s,
  );
  expect(await text(`${url}/runbooks/ClaudeMemDiskFilling`)).toContain('href="ClaudeMemIndexBloated.html"');
});

test('a runbook that could not be read once is served the next time', async () => {
  const { url } = await (await Machine.healthy()).serve();
  const status = async () => (await fetch(`${url}/runbooks/ClaudeMemIndexEmpty.html`)).status;
  const read = vi.spyOn(fs, 'readFileSync').mockImplementation(() => {
    throw Object.assign(new Error('too many open files'), { code: 'EMFILE' });
  });
  const refused = await status().finally(() => read.mockRestore());
  expect([refused, await status()]).toEqual([500, 200]);
});

test('no memory text, prompt or key reaches a metric, a page, the log or a verdict', async () => {
  const machine = await Machine.healthy();
  for (const kind of ['observation', 'summary', 'prompt'])
    machine.addRows({ kind, project: 'shop', at: 1, count: 30, text: 'SECRET', isIndexed: false });
  machine.addTranscript('blog', machine.now - 3_600_000, { message: { content: 'SECRET' } });
  machine.writeSettings({ CLAUDE_MEM_GEMINI_API_KEY: 'SECRET', CLAUDE_MEM_CHROMA_API_KEY: 'SECRET' });
  machine.write(join(machine.claudeFolder('shop'), 'memory/MEMORY.md'), 'SECRET\n'.repeat(300));
  machine.write(join(machine.dataDir, 'observer-health.json'), {
    consecutiveFailures: 9,
    lastErrorAt: machine.now,
    lastErrorMessage: 'SECRET',
  });
  const { url } = await machine.serve({ 'registry.url': `${machine.registry.url}/?token=SECRET` });
  const everything = JSON.stringify([
    await text(url),
    await text(`${url}/metrics`),
    await machine.check(),
    machine.logged,
  ]);
  expect(everything).toContain('calls failed');
  expect(everything).not.toContain('SECRET');
});
