// What being scraped once a minute costs, beside the last release and node_exporter.
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unpackDebianPackages } from '../support/debian-packages.js';
import { parseScrape } from '../support/scrape.js';
import {
  CHECKOUT,
  GO_ANNOUNCEMENT,
  LISTEN,
  buildCommit,
  median,
  show,
  startExporter,
  startListener,
  sum,
} from './measure.js';

const RELEASE = { name: '0.3.0', commit: '8f38ccf' };
const MINUTE = 60_000;
const REAL_MINUTES = Number(process.env.BENCH_MINUTES ?? 8);
/** In minutes: the passes of this build that are too rare for the real minutes. The last release has none. */
const RARE_PASSES = [2 * 60, 24 * 60, 7 * 24 * 60];
/** For the peak of memory, which takes some full collections to show. */
const QUICK_MINUTES = 45 * REAL_MINUTES;
const ROWS_A_MINUTE = 10;

function nodeExporter() {
  const [name, folder] = ['prometheus-node-exporter', join(CHECKOUT, '.tools/node-exporter')];
  const path = join(folder, 'usr/bin', name);
  if (!fs.existsSync(path)) unpackDebianPackages([name], folder);
  return path;
}

function moveClock(subject, minutes) {
  subject.ahead += minutes * MINUTE;
  fs.writeFileSync(join(subject.install.home, 'ahead'), String(subject.ahead));
  subject.server.child.kill('SIGUSR2');
}

async function scrapeAfterWrites({ server, install, rows, ahead }) {
  if (rows) install.observe(rows, Date.now() + ahead);
  const text = await server.scrape();
  await server.untilQuiet();
  return text;
}

/** A minute's cost runs from its scrape to the next, so that it holds the work in between. */
async function measureMinutes(subjects) {
  const start = performance.now();
  const jumps = [0, ...Array(REAL_MINUTES).fill(0), ...RARE_PASSES, 0];
  for (const [minute, jump] of jumps.entries()) {
    await sleep(start + (minute + 1) * MINUTE - performance.now());
    for (const subject of subjects) {
      subject.totals.push(subject.server.cpu());
      if (jump && subject.build === CHECKOUT) moveClock(subject, jump);
      await scrapeAfterWrites(subject);
    }
  }
}

function figuresOf({ totals, build, server }) {
  // The first minute is not counted: it holds what is left of the start.
  const costs = totals.slice(2).map((total, minute) => total - totals[minute + 1]);
  const real = costs.splice(0, REAL_MINUTES);
  const passes = build === CHECKOUT ? costs.map((cost) => cost - median(real)) : [];
  const [mean, share] = [
    sum(real) / real.length,
    sum(passes.map((cost, index) => cost / RARE_PASSES[index])),
  ];
  return {
    'CPU ms a minute': mean + share,
    'mean minute': mean,
    'median minute': median(real),
    "rare passes' share": share,
    'peak MiB': server.peakMiB(),
  };
}

export async function measureScrapes(prepare, folder) {
  const builds = { [RELEASE.name]: buildCommit(RELEASE.commit, join(folder, 'release')), current: CHECKOUT };
  const loads = { idle: 0, 'beside writes': ROWS_A_MINUTE };
  const exporters = [];
  // Each has its own store, since the second to read one finds it in the processor's cache.
  for (const [load, rows] of Object.entries(loads))
    for (const [name, build] of Object.entries(builds))
      exporters.push({ name: `${name}, ${load}`, build, rows, install: await prepare() });
  for (const subject of exporters) subject.server = await startExporter(subject.install, subject.build);
  const yardstick = {
    name: 'node_exporter',
    server: await startListener(nodeExporter(), [LISTEN], GO_ANNOUNCEMENT),
  };
  const subjects = [...exporters, yardstick];
  for (const subject of subjects) await scrapeAfterWrites(Object.assign(subject, { totals: [], ahead: 0 }));
  await measureMinutes(subjects);
  await Promise.all(
    exporters.map(async (subject) => {
      let text;
      for (let minute = 0; minute < QUICK_MINUTES; minute++) {
        moveClock(subject, 1);
        text = await scrapeAfterWrites(subject);
      }
      const counted = parseScrape(text).value('stored_rows', { kind: 'observation' });
      if (counted !== subject.install.lastIds.observations)
        throw new Error(`${subject.name} counted ${counted} rows`);
    }),
  );

  const table = Object.fromEntries(subjects.map((subject) => [subject.name, figuresOf(subject)]));
  for (const load of Object.keys(loads)) {
    const [current, released] = ['current', RELEASE.name].map((name) => table[`${name}, ${load}`]);
    current[`of ${RELEASE.name}'s`] = current['CPU ms a minute'] / released['CPU ms a minute'];
  }
  show(`A scrape each minute, for ${REAL_MINUTES} minutes`, table);
  for (const { server } of subjects) await server.stop();
}
