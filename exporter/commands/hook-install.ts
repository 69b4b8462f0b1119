import { join } from 'node:path';
import { EXIT_CODES, type Result, errorCode } from '../base/errors.js';
import { writeError } from '../base/log.js';
import { PROGRAM } from '../base/package.js';
import { Refusal } from '../change/refusal.js';
import { setSessionHook } from '../change/session-hook.js';
import type { Host } from '../sources/host/host.js';
import { locate } from '../sources/locations.js';
import { RECORD_HINT } from '../sources/record/last-verdict.js';
import { defaultRecordFile } from '../sources/record/location.js';
import type { Config } from './config/config.js';
import { type Installation, lastingCommand } from './config/handed-on.js';
import type { Flags } from './config/inputs.js';

/** Without `installation`, it removes the hook. */
export function installHook(config: Config, flags: Flags, host: Host, installation?: Installation): Result {
  const { claudeDir, dataDir } = locate(config.sources, host);
  const file = join(claudeDir, 'settings.json');
  const { words, warnings = [] } = installation ? lastingCommand(installation, 'hook', flags) : {};
  words?.splice(
    words.indexOf('hook') + 1,
    0,
    RECORD_HINT + (config.recordFile ?? defaultRecordFile(dataDir, host)),
  );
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
    writeError(`${PROGRAM}: ${cause}\n`);
    return { exitCode: EXIT_CODES.failing };
  }
}
