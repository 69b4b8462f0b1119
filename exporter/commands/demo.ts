import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Config } from './config/config.js';
import { AUDITED_VERSION, auditedReleases, buildAuditedInstall } from '../demo/audited.js';
import { MadeUpInstall } from '../demo/made-up-install.js';
import { registryRoutes, serveJson, workerRoutes } from '../demo/made-up-servers.js';
import { UsageError, errorCode } from '../base/errors.js';
import type { Surroundings } from '../judge/monitor.js';
import { shellWord } from '../base/shell.js';
import { serve } from './serve.js';

function buildInstall(now: number): MadeUpInstall {
  try {
    const home = fs.mkdtempSync(join(tmpdir(), 'claude-mem-demo-'));
    process.on('exit', () => fs.rmSync(home, { recursive: true, force: true }));
    const install = new MadeUpInstall(home);
    buildAuditedInstall(install, now);
    return install;
  } catch (error) {
    throw new UsageError(
      `cannot build the demo in ${tmpdir()} (${errorCode(error)}). Set TMPDIR to a folder with 320 MB free.`,
    );
  }
}

/** `program` is how the user can run this copy again. */
export async function demo(config: Config, surroundings: Surroundings, program: string[]): Promise<string> {
  const now = surroundings.clock();
  const { home, dataDir, claudeDir, database } = buildInstall(now);
  const worker = await serveJson(() =>
    workerRoutes(AUDITED_VERSION, database, (surroundings.clock() - now) / 1000),
  );
  const registry = await serveJson(() => registryRoutes(auditedReleases(now)));

  const sources = { dataDir, stateDir: dataDir, claudeDir, workerUrl: worker.url, registryUrl: registry.url };
  // The real install's variables and policies must not reach the made-up one.
  const host = {
    ...surroundings.host,
    home,
    environment: {},
    managedSettingsFile: join(home, 'managed-settings.json'),
  };
  const { url } = await serve({ ...config, sources }, { ...surroundings, host });

  const flags = {
    'data-dir': dataDir,
    'claude-dir': claudeDir,
    'worker.url': worker.url,
    'registry.url': registry.url,
    'check.record-file': join(home, 'check.json'),
  };
  const check = [
    ...program,
    'check',
    ...Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value]),
  ];
  return `
A made-up install with all six failures is served at ${url}
For its verdicts, run this in another terminal:

  ${check.map(shellWord).join(' ')}

Ctrl-C stops the demo and removes its files.
`;
}
