import { homedir } from 'node:os';
import { posix } from 'node:path';

const GUARDED = [
  'Desktop',
  'Documents',
  'Downloads',
  'Library/Mobile Documents',
  'Library/CloudStorage',
  '/Volumes',
];

/**
 * Under launchd or cron, which set no TERM, macOS holds a read in these folders until someone answers a prompt.
 * A project there is treated as out of sight, as it is from a container.
 */
export const isBehindPrompt = (path: string): boolean =>
  process.platform === 'darwin' &&
  !process.env.TERM &&
  GUARDED.some((folder) =>
    `${path}/`.toLowerCase().startsWith(`${posix.resolve(homedir(), folder)}/`.toLowerCase()),
  );
