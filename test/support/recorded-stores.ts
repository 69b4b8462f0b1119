import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { HOUR } from '../../exporter/base/time.js';
import { Machine } from './machine.js';

const ARCHIVE = join(import.meta.dirname, '../fixtures/recorded-stores.tar.gz');
export const STORES = [
  ...new Set(execFileSync('tar', ['-tzf', ARCHIVE], { encoding: 'utf8' }).match(/^[^/\n]+/gm)),
];

export async function recorded(name) {
  const machine = await Machine.empty();
  fs.mkdirSync(machine.home);
  execFileSync('tar', ['-xzf', ARCHIVE, '-C', machine.home, '--strip-components=1', name]);
  fs.renameSync(join(machine.home, 'data'), machine.dataDir);
  const read = (file) =>
    JSON.parse(fs.readFileSync(join(machine.home, file), 'utf8').replaceAll('/home/user', machine.home));
  machine.worker.routes = Object.fromEntries(
    Object.entries(read('http.json')).map(([route, { body }]) => [route, body]),
  );
  machine.health.pid = process.pid;
  machine.now = Date.parse(machine.worker.routes['/api/stats'].database.firstObservationAt) + 2 * HOUR;
  return { machine, expected: read('expected.json') };
}
