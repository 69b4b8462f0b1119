import { join } from 'node:path';
import { PROGRAM } from '../../base/package.js';
import { realPath } from '../host/files.js';
import type { Host } from '../host/host.js';

/** One record for each install that is watched. */
export function defaultRecordFile(dataDir: string, { home, environment, platform }: Host): string {
  const usual =
    platform === 'darwin' ? join(home, 'Library', 'Application Support') : join(home, '.local', 'state');
  // On Windows, one folder has many spellings.
  const folder = platform === 'win32' ? realPath(dataDir) : dataDir;
  // An import would load Web Crypto too, which `status` would wait for.
  const { createHash } = process.getBuiltinModule('node:crypto');
  const install = createHash('sha256').update(folder).digest('hex').slice(0, 12);
  return join(environment.XDG_STATE_HOME || usual, PROGRAM, `check-${install}.json`);
}
