import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { lock } from '../../exporter/change/lock.js';
import { scratchFile, scratchFolder } from '../support/scratch.js';

test('the lock makes its folder for the user alone, and has one holder at a time', () => {
  const path = join(scratchFolder(), 'state/exporter/fix.lock');
  const free = lock(path);
  expect(fs.statSync(dirname(path)).mode & 0o777).toBe(0o700);
  expect(() => lock(path)).toThrow('Another `fix` is running');
  free();
  lock(path)();
});

test('a folder that cannot be made is named, with what to set', () => {
  const path = join(scratchFile('state', ''), 'exporter/fix.lock');
  expect(() => lock(path)).toThrow(/Cannot lock .*ENOTDIR.*XDG_STATE_HOME/);
});
