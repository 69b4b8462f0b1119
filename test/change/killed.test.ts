// The real command, killed before each of its writes in turn.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDatabase } from '../../exporter/base/sqlite-driver.js';
import { asWords, runCli } from '../support/cli.js';
import { killWriter } from '../support/installs.js';
import { scratchFile } from '../support/scratch.js';
import { FAULTS, copyDatabase, fixable, makeDatabaseAnew } from './troubles.js';

const killedAt = (write) => `
  const fs = require('node:fs');
  let writes = 0;
  for (const name of ['writeFileSync', 'copyFileSync', 'renameSync', 'rmSync', 'truncateSync']) {
    const real = fs[name];
    fs[name] = (path, ...rest) => {
      if (String(path).includes('/.claude') && ++writes === ${write}) process.kill(process.pid, 'SIGKILL');
      return real(path, ...rest);
    };
  }`;

/** `finish` gets each install that a kill left. No worker runs, so no other program is needed. */
async function afterEachKill(step, make, finish) {
  for (let write = 1; ; write++) {
    const { machine, fixer } = await fixable();
    fixer.stopWorker();
    make(machine);
    const flags = asWords(machine.flags).filter((word) => !word.startsWith('--web.'));
    const { code } = await runCli(['fix', step, ...flags], {
      HOME: machine.home,
      PATH: '',
      NODE_OPTIONS: `--require ${scratchFile('kill.cjs', killedAt(write))}`,
    });
    if (code !== null) return expect([code, write > 2]).toEqual([0, true]);
    await finish(machine, () => fixer.fix({ step }));
  }
}

function rowsIn(path, table) {
  const store = openDatabase(path, { fileMustExist: true });
  const rows = store.prepare(`SELECT count(*) FROM ${table}`).pluck().get();
  store.close();
  return rows;
}

test('a restore keeps the rows that only the log held, and the next run finishes it', () =>
  afterEachKill(
    'restore-backup',
    (machine) => {
      copyDatabase(machine, '.claude-mem/backups/weekly.db');
      makeDatabaseAnew(machine);
      machine.addRows({ kind: 'prompt', project: 'shop', at: machine.now, count: 2, isIndexed: false });
      killWriter(machine.database, 'CREATE TABLE late AS SELECT 1');
    },
    async (machine, fixAgain) => {
      expect((await fixAgain()).code).toBe(0);
      const folder = join(machine.dataDir, 'backups/exporter');
      const kept = fs.readdirSync(folder).flatMap((name) => (name.endsWith('.db') ? join(folder, name) : []));
      const withLog = kept.filter((path) => fs.existsSync(`${path}-wal`)).at(-1);
      expect([rowsIn(withLog, 'late'), rowsIn(withLog, 'user_prompts')]).toEqual([1, 2]);
      expect(rowsIn(machine.database, 'observations')).toBe(40);
    },
  ));

test('an edit of the database loses no row, and the next run finishes it', () =>
  afterEachKill('adopt-rows', FAULTS.doubledName, async (machine, fixAgain) => {
    expect(rowsIn(machine.database, 'observations')).toBe(50);
    expect(await fixAgain()).toEqual({ code: 0, output: expect.stringContaining('10 → 0') });
    expect(fs.readdirSync(join(machine.dataDir, 'backups/exporter'))).not.toContain('draft.tmp');
  }));

test('a settings file is valid after every kill', () =>
  afterEachKill('enable-hooks', FAULTS.hooksOff, async (machine, fixAgain) => {
    const settings = () => JSON.parse(fs.readFileSync(join(machine.claudeDir, 'settings.json')));
    const left = settings();
    expect(left.enabledPlugins).toEqual({ 'claude-mem@thedotmack': true });
    expect([(await fixAgain()).code, settings()]).toEqual([0, { ...left, disableAllHooks: false }]);
  }));
