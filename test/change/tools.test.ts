import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SECOND } from '../../exporter/base/time.js';
import { REAL_PROGRAMS } from '../../exporter/change/tools.js';
import { scratchFile } from '../support/scratch.js';

test.each([
  ['fails', 'exit 3', 'exited with 3'],
  ['never ends', 'sleep 60 & wait', 'did not end in'],
  ['is missing', undefined, 'could not be started \\(ENOENT\\)'],
])('a command that %s is reported', async (_case, script, words) => {
  const npx = scratchFile(script ? 'npx' : 'other', `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}`);
  fs.chmodSync(npx, 0o755);
  const folder = join(npx, '..');
  const command = { words: ['npx', 'stop'], environment: { PATH: folder }, folder, timeLimit: SECOND };
  await expect(REAL_PROGRAMS.run(command)).rejects.toThrow(new RegExp(`npx stop\` ${words}`));
});
