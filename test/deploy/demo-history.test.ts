import fs from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { DEMO, flagOf, mountAt, resolveProject } from '../support/compose.js';
import { isolated } from '../support/installed.js';
import { program } from '../support/programs.js';
import { runProcess, scratchFolder } from '../support/scratch.js';
import { startPrometheus } from '../support/stack.js';

/** Runs what a service waits for and then the service's own script, with a folder for each volume. */
async function runDependencies(services, name, folders) {
  for (const [dependency, { condition }] of Object.entries(services[name].depends_on ?? {})) {
    expect(condition).toBe('service_completed_successfully');
    await runDependencies(services, dependency, folders);
    const { entrypoint, command, volumes } = services[dependency];
    const paths = { '/app': PACKAGE_ROOT };
    for (const { source, target } of volumes) paths[target] = folders[source];
    const script = command[0].replaceAll(/(?<= )\/\w+/g, (path) => paths[path]);
    const PATH = [dirname(program('promtool')), process.env.PATH].join(delimiter);
    const { code, stderr } = await runProcess(
      entrypoint[0],
      [...entrypoint.slice(1), script],
      isolated({ PATH }),
    );
    expect(code, stderr).toBe(0);
  }
}

test('the demo loads its past before Prometheus starts, and not again at the next start', async () => {
  const { services, volumes } = resolveProject(DEMO);
  const folders = Object.fromEntries(Object.keys(volumes).map((name) => [name, scratchFolder()]));
  const data = folders[mountAt(services.prometheus, flagOf(services.prometheus, 'storage.tsdb.path')).source];
  expect(services['load-history'].image).toBe(services.prometheus.image);

  await runDependencies(services, 'prometheus', folders);
  const blocks = fs.readdirSync(data);
  await runDependencies(services, 'prometheus', folders);
  expect(fs.readdirSync(data)).toEqual(blocks);

  const retention = flagOf(services.prometheus, 'storage.tsdb.retention.time');
  const prometheus = await startPrometheus({}, { data, retention });
  for (const age of ['1d', '90d']) {
    const query = `last_over_time(claude_mem_stored_rows{job="claude-mem", instance="this-machine"}[1d] offset ${age})`;
    expect(await prometheus.query(query), age).not.toEqual([]);
  }
});
