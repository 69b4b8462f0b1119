import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { Agent, get } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { DAY } from '../../exporter/base/time.js';

const FIRST_RELEASE = 'd04b4e3';
const MAIN = 'dist/exporter/main.js';
const MILLISECONDS_PER_TICK = 10;
/** Loaded before a command, to report at its exit what it used. */
const REPORT_USAGE = `data:text/javascript,import fs from 'node:fs'; process.on('exit', () =>
  fs.writeSync(3, JSON.stringify([process.cpuUsage(), fs.readFileSync('/proc/self/status', 'utf8')])))`;

/** With a long time-out, so that a busy machine makes a scrape slow and not incomplete. */
const HEADERS = { 'accept-encoding': 'gzip', 'x-prometheus-scrape-timeout-seconds': '120' };

const agent = new Agent({ keepAlive: true });

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export const round = (value) => Number(value.toPrecision(3));

const mebibytes = (status, field) => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)[1]) / 1024;

/** User and system time so far. Unlike the time that passes, it changes little with the machine's load. */
export function cpuMilliseconds(pid) {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) * MILLISECONDS_PER_TICK;
}

/** Compiles the first release from git, on this checkout's dependencies, unless BENCH_RELEASED names a build. */
export function provideFirstRelease(folder) {
  if (process.env.BENCH_RELEASED) return process.env.BENCH_RELEASED;
  const script = `set -e; mkdir "$1"; git archive ${FIRST_RELEASE} | tar -x -C "$1"
    ln -s "$PWD/node_modules" "$1"; node_modules/.bin/tsc --noCheck --project "$1"`;
  execFileSync('sh', ['-c', script, 'sh', folder], { cwd: PACKAGE_ROOT, stdio: 'inherit' });
  return folder;
}

export async function timed(work) {
  const startedAt = performance.now();
  const result = await work();
  return { milliseconds: performance.now() - startedAt, result };
}

export async function medianOf(runs, measure) {
  const values = [];
  for (let run = 0; run < runs; run++) values.push(await measure());
  return median(values);
}

/** What people do by hand. It is not exact: it counts documents, and trusts a maximum. */
export function baseline({ database, indexFile, dataDir }) {
  const store = [
    ...['observations', 'session_summaries', 'user_prompts'].map((table) => `SELECT count(*) FROM ${table}`),
    `SELECT generated_by_model, count(*) FROM observations WHERE created_at_epoch > ${Date.now() - 7 * DAY} GROUP BY 1`,
    'SELECT project, max(id) FROM observations GROUP BY project',
  ];
  const index = ['observation', 'session_summary', 'user_prompt'].map(
    (type) => `SELECT count(*) FROM embedding_metadata WHERE key = 'doc_type' AND string_value = '${type}'`,
  );
  // The shell keeps the time: starting programs from this large process would make the baseline look slow.
  const script = `set -e; start=$(date +%s%N)
    { sqlite3 -readonly "$1" "$2"; sqlite3 -readonly "$3" "$4"; du -sk "$5"; } > /dev/null
    echo $(($(date +%s%N) - start))`;
  const words = ['-c', script, 'sh', database, store.join(';'), indexFile, index.join(';'), dataDir];
  return Number(execFileSync('sh', words)) / 1e6;
}

/** Starts the compiled exporter with its default collectors, and returns as soon as it listens. */
export async function startExporter(build, home, flags, { isWatched = false } = {}) {
  const watch = isWatched ? ['--import', join(import.meta.dirname, 'watch.js')] : [];
  const words = [...watch, join(build, MAIN), '--web.listen-address=127.0.0.1:0', ...flags];
  const child = spawn(process.execPath, words, { env: { HOME: home }, stdio: ['ignore', 'inherit', 'pipe'] });
  const kill = () => child.kill();
  process.on('exit', kill);
  const url = await new Promise((resolve, reject) => {
    child.on('exit', reject).stderr.on('data', (chunk) => {
      const [, found] = /url=(\S+)\/metrics/.exec(chunk) ?? [];
      if (found) resolve(found);
    });
  });
  let opened = 0;
  child.stderr.on('data', (chunk) => (opened += chunk.filter((byte) => byte === 0).length));
  const request = async (route) =>
    buffer((await once(get(url + route, { agent, headers: HEADERS }), 'response'))[0]);
  const status = (field) => mebibytes(fs.readFileSync(`/proc/${child.pid}/status`, 'utf8'), field);
  return {
    healthy: () => timed(() => request('/-/healthy')),
    /** A scrape with a failed collector is cheap, so it must never be counted. */
    async scrape() {
      const { milliseconds, result } = await timed(() => request('/metrics'));
      const text = gunzipSync(result).toString();
      const failed = text.match(/^claude_mem_collector_success.* 0$/gm);
      if (failed || !text.includes('claude_mem_exporter_build_info{'))
        throw new Error(`an incomplete scrape: ${failed}`);
      return { milliseconds, text };
    },
    /** These two need `isWatched`. */
    transcriptsAndLogsOpened: () => opened,
    passMinute: () => child.kill('SIGUSR2'),
    cpu: () => cpuMilliseconds(child.pid),
    peakMiB: () => status('VmHWM'),
    residentMiB: () => status('VmRSS'),
    openFiles: () => fs.readdirSync(`/proc/${child.pid}/fd`).length,
    stop: () => (process.off('exit', kill), kill(), once(child, 'exit')),
  };
}

/** The shell keeps the time, and the environment is empty: this large process would blur a few milliseconds. */
export async function timeStarts(home, words, runs = 20) {
  const script = `home=$1; shift; start=$(date +%s%N)
    for run in $(seq ${runs}); do env -i HOME="$home" "$@" > /dev/null < /dev/null || exit; done
    echo $(($(date +%s%N) - start))`;
  const { stdout } = await promisify(execFile)('sh', ['-c', script, 'sh', home, process.execPath, ...words]);
  return Number(stdout) / 1e6 / runs;
}

/** Runs one command of a build to its end. */
export async function runCommand(build, home, words) {
  const { milliseconds, result } = await timed(() => {
    const child = spawn(process.execPath, ['--import', REPORT_USAGE, join(build, MAIN), ...words], {
      env: { HOME: home },
      stdio: ['ignore', 'pipe', 'ignore', 'pipe'],
    });
    return Promise.all([buffer(child.stdout), buffer(child.stdio[3]), once(child, 'exit')]);
  });
  const [output, usage, [exitCode]] = result;
  const [{ user, system }, status] = JSON.parse(usage);
  return {
    milliseconds,
    cpu: (user + system) / 1000,
    peakMiB: mebibytes(status, 'VmHWM'),
    output: String(output),
    exitCode,
  };
}
