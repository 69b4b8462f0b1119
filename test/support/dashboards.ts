import fs from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { program } from './programs.js';
import { runProcess, scratchFolder } from './scratch.js';
import { startPrometheus } from './stack.js';
import { sampleLives, seriesName } from './timeline.js';

export const DASHBOARDS = ['overview', 'index', 'disk-worker'].map((name) =>
  JSON.parse(fs.readFileSync(join(PACKAGE_ROOT, `dashboards/claude-mem-${name}.json`), 'utf8')),
);

/** A real Prometheus, with no rules, that holds these machines' lives. Times are in seconds. */
export async function prometheusWith(lives, from, until, interval = 240) {
  const folder = scratchFolder();
  const times = Array.from(
    { length: Math.floor((until - from) / interval) + 1 },
    (_, place) => until - place * interval,
  ).reverse();
  const file = join(folder, 'history.txt');
  for (const series of sampleLives(lives, times)) {
    const name = seriesName(series);
    fs.appendFileSync(
      file,
      series
        .values()
        .map((value, place) => (value === undefined ? '' : `${name} ${value} ${times[place]}\n`))
        .join(''),
    );
  }
  fs.appendFileSync(file, '# EOF\n');
  const data = join(folder, 'data');
  const { code, stderr } = await runProcess(program('promtool'), [
    'tsdb',
    'create-blocks-from',
    'openmetrics',
    '--max-block-duration=2000h',
    file,
    data,
  ]);
  if (code !== 0) throw new Error(stderr);
  return startPrometheus({}, { data });
}

/** Asks what Grafana would ask for one query. */
export async function ask(
  server,
  { expr, instant },
  { instance = '.+', time, range = 3 * 86_400, step = 600 },
) {
  const query = expr
    .replaceAll('$job', '.+')
    .replaceAll('$instance', instance)
    .replaceAll('$__interval', `${step}s`);
  const answer = instant
    ? await server.api('query', { query, time })
    : await server.api('query_range', { query, start: time - range, end: time, step });
  return answer.result;
}

export async function answersFor(server, panel, view) {
  return {
    results: await Promise.all(panel.targets.map((target) => ask(server, target, view))),
    step: view.step ?? 600,
  };
}
