import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { Agent, get } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { DAY } from '../../exporter/base/time.js';

const agent = new Agent({ keepAlive: true });

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

async function timed(work) {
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
export async function startExporter(home, flags) {
  const words = [join(PACKAGE_ROOT, 'dist/exporter/main.js'), '--web.listen-address=127.0.0.1:0', ...flags];
  const child = spawn(process.execPath, words, { env: { HOME: home }, stdio: ['ignore', 'inherit', 'pipe'] });
  const kill = () => child.kill();
  process.on('exit', kill);
  const url = await new Promise((resolve, reject) => {
    child.on('exit', reject).stderr.on('data', (chunk) => {
      const [, found] = /url=(\S+)\/metrics/.exec(chunk) ?? [];
      if (found) resolve(found);
    });
  });
  const request = async (route) =>
    buffer((await once(get(url + route, { agent, headers: { 'accept-encoding': 'gzip' } }), 'response'))[0]);
  const status = (field) =>
    Number(new RegExp(`${field}:\\s*(\\d+)`).exec(fs.readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1]) /
    1024;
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
    peakMiB: () => status('VmHWM'),
    residentMiB: () => status('VmRSS'),
    openFiles: () => fs.readdirSync(`/proc/${child.pid}/fd`).length,
    stop: () => (process.off('exit', kill), kill(), once(child, 'exit')),
  };
}
