import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { readJson } from '../../exporter/sources/host/files.js';
import { scratchFile } from '../support/scratch.js';

test('a second edit is seen on a file system that keeps times to two seconds', () => {
  const [file, schema] = [scratchFile('settings.json', '1'), z.number()];
  const tick = Math.floor(Date.now() / 2000) * 2000;
  const stats = Object.assign(fs.statSync(file), { ctimeMs: tick, mtimeMs: tick });
  onTestFinished(() => vi.restoreAllMocks());
  vi.spyOn(fs, 'lstatSync').mockReturnValue(stats);
  vi.spyOn(Date, 'now').mockReturnValue(tick + 1500);
  expect(readJson(file, schema)).toBe(1);
  fs.writeFileSync(file, '2');
  expect(readJson(file, schema)).toBe(2);
});
