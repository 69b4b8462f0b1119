import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { openDatabase } from '../../exporter/base/sqlite-driver.js';
import { expect, onTestFinished, test } from 'vitest';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { asWords, listening, runCli } from '../support/cli.js';
import { Machine } from '../support/machine.js';
import { program } from '../support/programs.js';
import { parseScrape } from '../support/scrape.js';
import { eventually, runProcess, scratchFile, scratchFolder, startProcess } from '../support/scratch.js';

const NOBODY = 65_534;

test('systemd-analyze accepts the unit', async () => {
  const { stdout } = await runCli(
    ['service', '--manager=systemd', '--data-dir', '/srv/my "100%" $mem', '--no-collector.disk'],
    { CLAUDE_CONFIG_DIR: '/srv/Zoë x' },
  );
  const unit = scratchFile('claude-mem-exporter.service', stdout);
  const env = { PATH: process.env.PATH, HOME: scratchFolder(), XDG_RUNTIME_DIR: scratchFolder() };
  expect(
    await runProcess(program('systemd-analyze', 'sudo apt-get install systemd'), ['--user', 'verify', unit], {
      env,
    }),
  ).toEqual({ code: 0, stdout: '', stderr: '' });
});

/** Starts the exporter as another user, in a mount namespace where the home folder is read-only. */
async function startConfined(machine) {
  if (process.getuid() !== 0) throw new Error('This test mounts folders and changes user. Run it as root.');
  const app = scratchFolder();
  execFileSync('chmod', ['-R', 'a+rX', join(machine.home, '..'), app]);
  const script = `set -e; home=$1 root=$2 app=$3 node=$4; shift 4
    mount --bind -o ro "$home" "$home"; mkdir "$app/package"; mount --bind -o ro "$root" "$app/package"
    touch "$app/node"; mount --bind "$node" "$app/node"; cd "$app"
    exec setpriv --reuid ${NOBODY} --regid ${NOBODY} --clear-groups ./node package/dist/exporter/main.js "$@"`;
  const words = [
    '--mount',
    'sh',
    '-c',
    script,
    'sh',
    machine.home,
    PACKAGE_ROOT,
    app,
    process.execPath,
    ...asWords(machine.flags),
    '--no-collector.process',
  ];
  const { url } = await listening(
    startProcess('unshare', words, { env: { PATH: process.env.PATH, HOME: machine.home } }),
  );
  return async () => parseScrape(await (await fetch(`${url}/metrics`)).text());
}

const expectRows = (scrape, rows) =>
  eventually(async () => {
    const found = await scrape();
    expect([found.failed, found.value('stored_rows')]).toEqual([[], rows]);
  });

test('as another user on a read-only mount, it reads a rollback journal, a live WAL and a closed WAL', async () => {
  const machine = await Machine.healthy();
  const scrape = await startConfined(machine);
  await expectRows(scrape, 95);

  const worker = openDatabase(machine.database);
  onTestFinished(() => worker.close());
  worker.pragma('journal_mode = WAL');
  for (const rows of [96, 97]) {
    worker.exec("INSERT INTO observations (project, created_at_epoch) VALUES ('shop', 1)");
    await expectRows(scrape, rows);
  }
  worker.exec("INSERT INTO observations (project, created_at_epoch) VALUES ('shop', 1)").close();
  await expectRows(scrape, 98);
});

test('what that user may not read fails its collector, until it may', async () => {
  const machine = await Machine.healthy();
  const scrape = await startConfined(machine);
  for (const [path, failed] of [
    [machine.indexFile, ['index', 'watermarks']],
    [join(machine.dataDir, 'chroma'), ['disk', 'index', 'watermarks']],
    [machine.claudeFolder('shop'), ['context', 'native', 'sessions']],
  ]) {
    fs.chmodSync(path, 0o700);
    await eventually(async () => expect((await scrape()).failed).toEqual(failed));
    fs.chmodSync(path, 0o755);
    await expectRows(scrape, 95);
  }
});
