// `npm run bench -- [scrapes] [commands] [starts] [transcripts] [stack] [strain]` runs the parts named, or else all.
// BENCH_SCALE keeps the first three to one multiple of the audited install.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { registryRoutes, serveJson, workerRoutes } from '../../exporter/demo/made-up-servers.js';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { DAY, HOUR, MINUTE } from '../../exporter/base/time.js';
import { parseScrape } from '../support/scrape.js';
import { eventually } from '../support/scratch.js';
import {
  baseline,
  median,
  medianOf,
  provideFirstRelease,
  round,
  runCommand,
  startExporter,
  timeStarts,
  timed,
} from './measure.js';
import { measureStack } from './stack.js';
import { BenchInstall } from './store.js';
import { addRealSession } from './transcripts.js';

const folder = fs.mkdtempSync(join(os.tmpdir(), 'claude-mem-bench-'));
process.on('exit', () => fs.rmSync(folder, { recursive: true })).on('SIGINT', () => process.exit(1));

const ROUNDS = 5;
const SCALES = process.env.BENCH_SCALE ? [Number(process.env.BENCH_SCALE)] : [1, 10];
const BUILDS = { 'first release': provideFirstRelease(join(folder, 'released')), current: PACKAGE_ROOT };

const scrapeTime = (exporter) => async () => (await exporter.scrape()).milliseconds;

async function prepare(scale, name = `x${scale}`) {
  const install = new BenchInstall(join(folder, name), scale).build();
  const worker = await serveJson(() => workerRoutes('13.25.3', install.database, process.uptime()));
  const registry = await serveJson(() =>
    registryRoutes(Array.from({ length: 300 }, (_, minor) => [`13.${minor}.0`, Date.now()])),
  );
  const documents = install.index.prepare('SELECT count(*) FROM embeddings').pluck().get();
  console.log(
    `${scale}×: ${install.sizes.observations} observations, ${documents} documents, a ${round(fs.statSync(install.database).size / 1e6)} MB database`,
  );
  const flags = [`--worker.url=${worker.url}`, `--registry.url=${registry.url}`];
  return {
    install,
    flags,
    start: (build = PACKAGE_ROOT, options) => startExporter(build, install.home, flags, options),
  };
}

/** Prints each figure's median. The subjects take turns, since a shared machine's speed drifts. */
async function compare(title, subjects, measure) {
  const results = Object.keys(subjects).map((name) => ({ name, rounds: [] }));
  for (let turn = 0; turn < ROUNDS; turn++)
    for (const { name, rounds } of results) rounds.push(await measure(subjects[name]));
  const table = {};
  for (const { name, rounds } of results)
    for (const figure of Object.keys(rounds[0]))
      (table[figure] ??= {})[name] = round(median(rounds.map((figures) => figures[figure])));
  console.log(`${title}, at a load average of ${round(os.loadavg()[0])}`);
  console.table(table);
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

async function measureScrapes({ install, start }, build) {
  const exporter = await start(build);
  const figures = {
    'first scrape, ms': await scrapeTime(exporter)(),
    'start and first scrape, CPU ms': exporter.cpu(),
  };
  async function repeat(name, times, before = () => undefined) {
    const cpuBefore = exporter.cpu();
    figures[`${name}, ms`] = await medianOf(times, () => (before(), scrapeTime(exporter)()));
    figures[`${name}, CPU ms`] = (exporter.cpu() - cpuBefore) / times;
  }
  await repeat('nothing changed', 100);
  await repeat('after 10 new observations', 20, () => install.observe(10));
  install.deleteOldest();
  figures['/-/healthy after a delete, slowest ms'] = await slowestHealthDuring(exporter, exporter.scrape);
  const stored = parseScrape((await exporter.scrape()).text).value('stored_rows', { kind: 'observation' });
  if (stored !== install.store.prepare('SELECT count(*) FROM observations').pluck().get())
    throw new Error(`the exporter counted ${stored} observations`);
  figures['peak memory, MiB'] = exporter.peakMiB();
  await exporter.stop();
  return figures;
}

async function measureCommand({ install, flags }, [build, command]) {
  const words = {
    check: [...flags, '--json'],
    status: [],
    history: [`--out=${join(folder, 'history.om')}`, '--job=claude-mem', '--instance=laptop'],
  }[command];
  const { milliseconds, cpu, peakMiB, output, exitCode } = await runCommand(build, install.home, [
    command,
    ...words,
  ]);
  // The install has faults, so a `check` that reached its verdicts exits 1.
  if (exitCode !== (command === 'check' ? 1 : 0)) throw new Error(`${command} exited ${exitCode}: ${output}`);
  const figures = { ms: milliseconds, 'CPU ms': cpu, 'peak memory, MiB': peakMiB };
  if (command === 'history') figures['file, MB'] = fs.statSync(join(folder, 'history.om')).size / 1e6;
  if (command === 'check')
    figures['unknown verdicts'] = JSON.parse(output).checks.filter(
      ({ status }) => status === 'unknown',
    ).length;
  return figures;
}

/** The hook runs as `hook install` wrote it. */
async function measureStarts({ install, flags }, scale) {
  const { home, claudeDir } = install;
  const [record, config] = [join(home, 'record.json'), join(home, '.config/claude-mem-exporter/config.yml')];
  const [main, settings] = [join(PACKAGE_ROOT, 'dist/exporter/main.js'), join(claudeDir, 'settings.json')];
  const ownRecord = `--check.record-file=${record}`;
  await runCommand(PACKAGE_ROOT, home, ['hook', 'install', ownRecord, ...flags]);
  const [{ args: hook }] = JSON.parse(fs.readFileSync(settings)).hooks.SessionStart[0].hooks;
  install.write(join(home, 'empty.mjs'), '');
  const subjects = {
    'bare Node': { words: ['-e', ''] },
    'empty module': { words: [join(home, 'empty.mjs')] },
    'hook, all well': { words: hook, hasConfig: true },
    status: { words: [main, 'status', ownRecord] },
    'status, config file': { words: [main, 'status', ownRecord], hasConfig: true },
  };
  const noteVerdict = (failing) =>
    install.write(record, {
      version: 1,
      values: [],
      verdict: { at: Date.now(), failing, unknown: [], recovering: [] },
    });
  noteVerdict([]);
  const noted = fs.readFileSync(record, 'utf8');
  await compare(`Starts at ${scale}×`, subjects, async ({ words, hasConfig }) => {
    if (hasConfig) install.write(config, 'projects: { limit: 50 }');
    const [bare, ms] = [await timeStarts(home, ['-e', '']), await timeStarts(home, words)];
    fs.rmSync(config, { force: true });
    return { ms, 'times a bare start': ms / bare };
  });
  if (fs.readFileSync(record, 'utf8') !== noted) throw new Error('the hook checked, though all was well');

  await compare(`The hook's own check at ${scale}×`, { hook }, async (words) => {
    noteVerdict(['index']);
    const ms = await timeStarts(home, words, 1);
    // A hook that ran out of time has left a check running, which would slow what follows.
    if (ms > 2000) await sleep(10_000);
    return { ms };
  });
  await runCommand(PACKAGE_ROOT, home, ['hook', 'uninstall']);
}

async function duringBackfill({ install, start }) {
  let step = 0;
  const writer = setInterval(() => install.backfill(++step), 50);
  const exporter = await start();
  const first = await scrapeTime(exporter)();
  const later = await medianOf(100, async () => (await sleep(50), scrapeTime(exporter)()));
  clearInterval(writer);
  await exporter.stop();
  return `every scrape whole; the first took ${round(first)} ms, then ${round(later)} ms`;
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

function replaceSessions(install, count) {
  for (const path of [join(install.claudeDir, 'projects'), join(install.home, '.cache')])
    fs.rmSync(path, { recursive: true, force: true });
  for (let session = 0; session < count; session++) {
    const at = Date.now() - HOUR - (30 * DAY * session) / count;
    addRealSession(install, `project-${session % 40}`, at, session === 0 ? 9e9 : undefined);
  }
}

/** The clock moves between scrapes, so that the walks that repeat in the background are counted too. */
async function measureTranscripts({ start }, build) {
  const exporter = await start(build, { isWatched: true });
  // The first walk can outlast a scrape, and then goes on in the background.
  const { milliseconds: first } = await timed(() => eventually(exporter.scrape, 5 * MINUTE));
  await sleep(500);
  const [cpu, opened, scrapes] = [exporter.cpu(), exporter.transcriptsAndLogsOpened(), 30];
  for (let scrape = 0; scrape < scrapes; scrape++) {
    exporter.passMinute();
    await sleep(100);
    await exporter.scrape();
  }
  await sleep(500);
  const figures = {
    'first whole scrape, ms': first,
    'start and first scrape, CPU ms': cpu,
    'transcripts and logs opened by the first': opened,
    'a scrape each minute, CPU ms': (exporter.cpu() - cpu) / scrapes,
    'transcripts and logs opened by those': exporter.transcriptsAndLogsOpened() - opened,
    'peak memory, MiB': exporter.peakMiB(),
  };
  await exporter.stop();
  return figures;
}

async function variants(audited) {
  const { install } = audited;
  replaceSessions(install, 50);
  for (let day = 85; day < 116; day++) fs.rmSync(join(install.dataDir, `logs/claude-mem-${day}.log`));
  await variant('Folders just small enough to be walked by every scrape', audited);
  replaceSessions(install, 0);
  install.store.exec("UPDATE observations SET project = 'project-' || (id % 5000)");
  await variant('5,000 projects', audited);
}

const installs = {};

/** Every figure is taken with the files in the page cache, which may have dropped them since the last part. */
async function installAt(scale) {
  const subject = await (installs[scale] ??= prepare(scale));
  const { database, indexFile } = subject.install;
  execFileSync('sh', ['-c', 'sync; cat "$@" > /dev/null', 'sh', database, indexFile]);
  return subject;
}

const isWanted = (part) => process.argv.length === 2 || process.argv.includes(part);

console.log(`Node ${process.version}, ${os.availableParallelism()} cores of ${os.cpus()[0].model}`);
for (const scale of SCALES) {
  if (isWanted('scrapes')) {
    const subject = await installAt(scale);
    if (subject.install.hasMetadata)
      console.log(`By hand: ${round(await medianOf(ROUNDS, () => baseline(subject.install)))} ms`);
    await compare(`Scrapes at ${scale}×`, BUILDS, (build) => measureScrapes(subject, build));
  }
  if (isWanted('commands')) {
    const subject = await installAt(scale);
    const commands = {
      "first release's check": [BUILDS['first release'], 'check'],
      ...Object.fromEntries(['check', 'status', 'history'].map((name) => [name, [PACKAGE_ROOT, name]])),
    };
    await compare(`Commands at ${scale}×`, commands, (command) => measureCommand(subject, command));
  }
  if (isWanted('starts')) await measureStarts(await installAt(scale), scale);
}
if (isWanted('stack')) {
  const exporter = await (await installAt(1)).start();
  const { text } = await exporter.scrape();
  await exporter.stop();
  await measureStack(join(folder, 'stack'), text);
}
if (isWanted('transcripts')) {
  const subject = await prepare(1, 'transcripts');
  replaceSessions(subject.install, 10_000);
  await compare('10,000 transcripts, one of 9 GB', BUILDS, (build) => measureTranscripts(subject, build));
}
if (isWanted('strain')) {
  console.log(`Backfill at 20 writes a second, at ten times: ${await duringBackfill(await installAt(10))}`);
  await endurance(await installAt(1));
  await variants(await installAt(1));
}
process.exit();
