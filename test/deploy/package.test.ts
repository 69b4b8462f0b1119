import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { listening } from '../support/cli.js';
import { parseScrape } from '../support/scrape.js';
import { eventually, runProcess, scratchFolder, startProcess } from '../support/scratch.js';

// SQLite is compiled for each install. Unoptimised, that takes a fraction of the time.
const env = { ...process.env, CFLAGS: '-O0', CXXFLAGS: '-O0', NODE_ENV: undefined };

async function shell(command, cwd) {
  const { code, stdout, stderr } = await runProcess('sh', ['-ec', command], { cwd, env });
  expect(code, stdout + stderr).toBe(0);
}

/** A repository of the files that git tracks or would track, as they are now. */
async function cleanCopy() {
  const folder = scratchFolder();
  const files = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: PACKAGE_ROOT,
    encoding: 'utf8',
  });
  for (const file of files.split('\0').filter((name) => name && fs.existsSync(join(PACKAGE_ROOT, name))))
    fs.cpSync(join(PACKAGE_ROOT, file), join(folder, file));
  await shell(
    'git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm copy',
    folder,
  );
  return folder;
}

async function expectWorkingCopy(command, ...words) {
  const isolated = { env: { PATH: process.env.PATH, HOME: scratchFolder(), TMPDIR: scratchFolder() } };
  const { url } = await listening(
    startProcess(command, [...words, 'demo', '--web.listen-address=127.0.0.1:0'], isolated),
  );
  await eventually(async () => {
    const scrape = parseScrape(await (await fetch(`${url}/metrics`)).text());
    expect([scrape.failed, scrape.value('stored_rows', { kind: 'observation' })]).toEqual([[], 49_902]);
  });
  expect((await fetch(`${url}/runbooks/ClaudeMemIndexEmpty.html`)).status).toBe(200);
  expect((await runProcess(command, [...words, 'generate', '--out', scratchFolder()], isolated)).code).toBe(
    0,
  );
}

test('installed from npm pack, it works', async () => {
  const folder = scratchFolder();
  await shell(
    `npm pack --silent --ignore-scripts '${PACKAGE_ROOT}' && npm init -y && npm install ./*.tgz`,
    folder,
  );
  await expectWorkingCopy(join(folder, 'node_modules/.bin/claude-mem-exporter'));
});

test('installed from a git URL, it works', async () => {
  const folder = scratchFolder();
  await shell(`npm init -y && npm install 'git+file://${await cleanCopy()}'`, folder);
  await expectWorkingCopy(join(folder, 'node_modules/.bin/claude-mem-exporter'));
});

test("the Dockerfile's steps, replayed in clean folders, give a working program", async () => {
  const context = await cleanCopy();
  const stages = [];
  for (const line of fs.readFileSync(join(context, 'deploy/Dockerfile'), 'utf8').split('\n')) {
    const [instruction, ...words] = line.split(' ');
    if (instruction === 'FROM') stages.push(scratchFolder());
    // This machine stands in for the base image and its compiler.
    if (instruction === 'RUN' && words[0] !== 'apt-get') await shell(words.join(' '), stages.at(-1));
    if (instruction === 'COPY') {
      const target = words.pop();
      const from = words[0] === '--from=build' ? (words.shift(), stages[0]) : context;
      for (const source of words) {
        fs.cpSync(
          join(from, source.replace('/app/', '')),
          join(stages.at(-1), target, target.endsWith('/') ? basename(source) : ''),
          { recursive: true },
        );
      }
    }
    if (instruction === 'ENTRYPOINT') stages.push(JSON.parse(words.join(' ').replace('/app', stages.at(-1))));
  }
  await expectWorkingCopy(...stages.at(-1));
});
