// Ways to shape a scratch install, for the tests of sources and collectors.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join, sep } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { DAY } from '../../exporter/base/time.js';
import { Machine } from './machine.js';

export const prefixed = (settings) =>
  Object.fromEntries(Object.entries(settings).map(([name, value]) => [`CLAUDE_MEM_${name}`, value]));

/** A healthy install of a release. Settings are named without their prefix. */
export async function installOf(version, settings = {}) {
  const machine = await Machine.healthy();
  machine.installPlugin(version, 'user', machine.now - 100 * DAY);
  machine.health.version = version;
  machine.write(join(machine.home, '.local/bin/claude-mem'), 'launcher');
  machine.writeSettings(prefixed(settings));
  return machine;
}

export function addClaudeSettings(machine, more) {
  const path = join(machine.claudeDir, 'settings.json');
  machine.write(path, { ...JSON.parse(fs.readFileSync(path, 'utf8')), ...more });
}

export const valuesOf = (scrape, ...names) => names.map((name) => scrape.value(name));

/** Fails reads of these paths as a mode of 000 would. A real mode does not stop root, who may run the tests. */
export function makeUnreadable(...paths) {
  const spies = ['openSync', 'readdirSync'].map((name) => {
    const real = fs[name];
    return vi.spyOn(fs, name).mockImplementation((path, ...more) => {
      if (!paths.some((refused) => [refused, refused + sep].includes(path))) return real(path, ...more);
      throw Object.assign(new Error('permission denied'), { code: 'EACCES' });
    });
  });
  const undo = () => spies.forEach((spy) => spy.mockRestore());
  onTestFinished(undo);
  return undo;
}

/** Moves a file or folder elsewhere in the home, and leaves a symbolic link. Returns the new path. */
export function moveAndLink(machine, path, name) {
  const target = join(machine.home, 'larger disk', name);
  fs.mkdirSync(join(machine.home, 'larger disk'), { recursive: true });
  fs.renameSync(path, target);
  fs.symlinkSync(target, path);
  return target;
}

/** Runs SQL in WAL mode, in a process with no busy timeout that is then killed. Returns its error output. */
export function killWriter(database, sql) {
  const driver = new URL('../../dist/exporter/base/sqlite-driver.js', import.meta.url);
  const script = `const store = (await import('${driver}')).openDatabase(process.argv[1], { timeout: 0 });
    store.exec('PRAGMA journal_mode = WAL; ' + process.argv[2]);
    process.kill(process.pid, 'SIGKILL');`;
  return spawnSync(process.execPath, ['--input-type=module', '-e', script, database, sql], {
    encoding: 'utf8',
  }).stderr;
}
