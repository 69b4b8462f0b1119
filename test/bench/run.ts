import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { registryRoutes, serveJson, workerRoutes } from '../../exporter/demo/made-up-servers.js';
import { HOUR } from '../../exporter/base/time.js';
import { parseScrape } from '../support/scrape.js';
import { baseline, median, medianOf, startExporter } from './measure.js';
import { BenchInstall } from './store.js';

const folder = fs.mkdtempSync(join(os.tmpdir(), 'claude-mem-bench-'));
process.on('exit', () => fs.rmSync(folder, { recursive: true })).on('SIGINT', () => process.exit(1));

const round = (value) => Number(value.toPrecision(3));
const scrapeTime = (exporter) => async () => (await exporter.scrape()).milliseconds;

async function prepare(scale) {
  const install = new BenchInstall(join(folder, `x${scale}`), scale).build();
  const worker = await serveJson(() => workerRoutes('13.25.3', install.database, process.uptime()));
  const registry = await serveJson(() =>
    registryRoutes(Array.from({ length: 300 }, (_, minor) => [`13.${minor}.0`, Date.now()])),
  );
  const documents = install.index.prepare('SELECT count(*) FROM embeddings').pluck().get();
  console.log(
    `${scale}×: ${install.sizes.observations} observations, ${documents} documents, a ${round(fs.statSync(install.database).size / 1e6)} MB database`,
  );
  return {
    install,
    start: () =>
      startExporter(install.home, [`--worker.url=${worker.url}`, `--registry.url=${registry.url}`]),
  };
}

async function firstScrape(start) {
  const exporter = await start();
  const first = await scrapeTime(exporter)();
  await exporter.stop();
  return first;
}

async function slowestHealthDuring(exporter, work) {
  let [slowest, isDone] = [0, false];
  const working = work().finally(() => (isDone = true));
  while (!isDone) {
    slowest = Math.max(slowest, (await exporter.healthy()).milliseconds);
    await sleep(5);
  }
  await working;
  return slowest;
}

async function measureScrapes({ install, start }) {
  // Both sides are measured with the files in the page cache.
  execFileSync('sh', ['-c', 'sync; cat "$@" > /dev/null', 'sh', install.database, install.indexFile]);
  // A shared machine's speed drifts, so the baseline is taken again before each measurement.
  const baselines = [];
  const besideBaseline = (runs, measure) => (baselines.push(baseline(install)), medianOf(runs, measure));
  const figures = { first: await medianOf(7, () => besideBaseline(1, () => firstScrape(start))) };
  const exporter = await start();
  figures.healthy = await slowestHealthDuring(exporter, exporter.scrape);
  figures.unchanged = await medianOf(7, () => besideBaseline(50, scrapeTime(exporter)));
  figures.afterTen = await medianOf(7, () =>
    besideBaseline(10, () => (install.observe(10), scrapeTime(exporter)())),
  );
  figures.baseline = median(baselines);
  // A deleted row and a deleted document each force a full pass, as every eighth minute does.
  for (const id of [1, 2, 3]) {
    install.store.exec(`DELETE FROM observations WHERE id = ${id}`);
    install.index.exec(`DELETE FROM embeddings WHERE id = ${id}; UPDATE max_seq_id SET seq_id = seq_id + 1`);
    figures.healthy = Math.max(figures.healthy, await slowestHealthDuring(exporter, exporter.scrape));
  }
  const stored = parseScrape((await exporter.scrape()).text).value('stored_rows', { kind: 'observation' });
  if (stored !== install.sizes.observations - 3)
    throw new Error(`the exporter counted ${stored} observations`);
  figures.memory = exporter.peakMiB();
  await exporter.stop();
  return figures;
}

async function duringBackfill({ install, start }) {
  let step = 0;
  const writer = setInterval(() => install.backfill(++step), 50);
  const exporter = await start();
  const times = [];
  do times.push(await scrapeTime(exporter)());
  while (step < 200);
  clearInterval(writer);
  await exporter.stop();
  return `all ${times.length} scrapes whole; the first took ${round(times[0])} ms, the median ${round(median(times))} ms`;
}

async function endurance({ install, start }) {
  const exporter = await start();
  const marks = [];
  for (let scrape = 1; scrape <= 10_000; scrape++) {
    if (scrape % 10 === 0) install.observe(1);
    await exporter.scrape();
    if ([1000, 5000, 10_000].includes(scrape))
      marks.push(`${round(exporter.residentMiB())} MiB and ${exporter.openFiles()} files at ${scrape}`);
  }
  console.log(`10,000 scrapes: ${marks.join(', ')}`);
  const answers = await Promise.all(Array.from({ length: 50 }, exporter.scrape));
  console.log(
    `50 clients at once: all whole, the slowest in ${round(Math.max(...answers.map(({ milliseconds }) => milliseconds)))} ms`,
  );
  await exporter.stop();
}

async function variant(name, { start }) {
  const exporter = await start();
  const first = await exporter.scrape();
  const series = parseScrape(first.text).samples.length;
  console.log(
    `${name}: ${series} series; first scrape ${round(first.milliseconds)} ms, then ${round(await medianOf(100, scrapeTime(exporter)))} ms`,
  );
  await exporter.stop();
}

function printTable(small, large) {
  const cell = (value, unit, limit) =>
    `${round(value)} ${unit}${limit ? ` (${value <= limit ? 'within' : 'OVER'} ${round(limit)})` : ''}`;
  const row = (name, unit, smallLimit, largeLimit) => ({
    audited: cell(small[name], unit, smallLimit),
    'ten times': cell(large[name], unit, largeLimit),
  });
  console.table({
    'Baseline, by hand': row('baseline', 'ms'),
    'Scrape, nothing changed': row('unchanged', 'ms', 0.1 * small.baseline, 1.5 * small.unchanged),
    'Scrape after 10 new observations': row('afterTen', 'ms', 0.2 * small.baseline, 2 * small.afterTen),
    'First scrape': row('first', 'ms', 5 * small.baseline, Math.min(10_000, 12 * small.first)),
    'Peak memory': row('memory', 'MiB', 130, 200),
    '/-/healthy during a full pass': row('healthy', 'ms', 100, 100),
  });
}

console.log(`Node ${process.version}, ${os.availableParallelism()} cores of ${os.cpus()[0].model}`);
const [audited, tenfold] = [await prepare(1), await prepare(10)];
printTable(await measureScrapes(audited), await measureScrapes(tenfold));
console.log(`Backfill at 20 writes a second, at ten times: ${await duringBackfill(tenfold)}`);
await endurance(audited);

const { install } = audited;
function replaceTranscripts(count) {
  fs.rmSync(join(install.claudeDir, 'projects'), { recursive: true });
  return Array.from({ length: count }, (_, session) =>
    install.addTranscript(`project-${session % 40}`, Date.now() - HOUR),
  );
}

replaceTranscripts(50);
for (let day = 85; day < 116; day++) fs.rmSync(join(install.dataDir, `logs/claude-mem-${day}.log`));
await variant('Folders just small enough to be walked by every scrape', audited);
const ids = replaceTranscripts(10_000);
fs.truncateSync(join(install.claudeFolder('project-0'), `${ids[0]}.jsonl`), 9e9);
await variant('10,000 recent transcripts, one of 9 GB', audited);
replaceTranscripts(0);
install.store.exec("UPDATE observations SET project = 'project-' || (id % 5000)");
await variant('5,000 projects', audited);
process.exit();
