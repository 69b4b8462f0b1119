import { join } from 'node:path';
import { EXIT_CODES, type Result, errorCode } from '../base/errors.js';
import { PROGRAM } from '../base/package.js';
import { Refusal } from '../change/refusal.js';
import { setSessionHook } from '../change/session-hook.js';
import type { Host } from '../sources/host/host.js';
import { locate } from '../sources/locations.js';
import type { Config } from './config/config.js';
import { type Installation, lastingCommand } from './config/handed-on.js';
import type { Flags } from './config/inputs.js';

/** Without `installation`, it removes the hook. */
export function installHook(config: Config, flags: Flags, host: Host, installation?: Installation): Result {
  const file = join(locate(config.sources, host).claudeDir, 'settings.json');
  const { words, warnings = [] } = installation ? lastingCommand(installation, 'hook', flags) : {};
  const [changed, unchanged] = words
    ? ['Added the hook to', 'The hook is already in']
    : ['Removed the hook from', 'There is no hook in'];
  try {
    const lines = [
      `${setSessionHook(file, words) ? changed : unchanged} ${file}`,
      ...warnings.map((text) => `Warning: ${text}`),
    ];
    return { output: `${lines.join('\n')}\n`, exitCode: 0 };
  } catch (error) {
    const cause =
      error instanceof Refusal
        ? error.message
        : `cannot edit ${file} (${errorCode(error)}). Check its mode, and any link to it.`;
    process.stderr.write(`${PROGRAM}: ${cause}\n`);
    return { exitCode: EXIT_CODES.failing };
  }
}
