import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { listening } from './cli.js';
import { parseScrape } from './scrape.js';
import { eventually, runProcess, scratchFolder, startProcess } from './scratch.js';

export const NO_COMPILER = { CC: 'false', CXX: 'false' };

export async function shell(command, cwd, environment) {
  const env = { ...process.env, NODE_ENV: undefined, ...environment };
  const { code, stdout, stderr } = await runProcess('sh', ['-ec', command], { cwd, env });
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

/** The files that git tracks or would track, as they are now. */
export function cleanCopy() {
  const folder = scratchFolder();
  const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: PACKAGE_ROOT,
    encoding: 'utf8',
  });
  for (const file of files.split('\0').filter((name) => name && fs.existsSync(join(PACKAGE_ROOT, name))))
    fs.cpSync(join(PACKAGE_ROOT, file), join(folder, file));
  return folder;
}

export const isolated = (environment) => ({
  env: { PATH: process.env.PATH, HOME: scratchFolder(), TMPDIR: scratchFolder(), ...environment },
});

/** Between them, these read SQLite and every kind of file that is shipped beside the code. */
export async function expectWorkingCopy([command, ...words], environment) {
  const options = isolated(environment);
  const { url } = await listening(
    startProcess(command, [...words, 'demo', '--web.listen-address=127.0.0.1:0'], options),
  );
  await eventually(async () => {
    const scrape = parseScrape(await (await fetch(`${url}/metrics`)).text());
    expect([scrape.failed, scrape.value('stored_rows', { kind: 'observation' })]).toEqual([[], 49_902]);
  });
  for (const route of ['/', '/runbooks/ClaudeMemIndexEmpty.html'])
    expect((await fetch(url + route)).status, route).toBe(200);
  const { code, stderr } = await runProcess(
    command,
    [...words, 'generate', '--out', scratchFolder()],
    options,
  );
  expect(code, stderr).toBe(0);
}
