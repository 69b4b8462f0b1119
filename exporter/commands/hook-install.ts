import { join } from 'node:path';
import { Refusal, attempt, errorCode } from '../base/errors.js';
import { setSessionHook } from '../change/session-hook.js';
import { lastClaudeCodeVersion } from '../sources/claude-code/session-hook.js';
import { isBefore } from '../sources/claude-mem/releases.js';
import type { Host } from '../sources/host/host.js';
import { locate } from '../sources/locations.js';
import type { Config } from './config/config.js';
import { type Installation, installedCommand } from './config/installed-command.js';
import type { Flags } from './config/inputs.js';

/** The first that takes a hook's arguments as a list. */
const OLDEST_CLAUDE_CODE = '2.1.139';

const hookOf = ({ node, script }: Installation) => ({ node, script: join(script, '../commands/hook.cjs') });

/** Without `installation`, it removes the hook. */
export function installHook(config: Config, flags: Flags, host: Host, installation?: Installation): string {
  const { claudeDir } = locate(config.sources, host);
  const file = join(claudeDir, 'settings.json');
  const { words, warnings = [] } = installation ? installedCommand(hookOf(installation), 'hook', flags) : {};
  const [changed, unchanged] = words
    ? ['Added the hook to', 'The hook is already in']
    : ['Removed the hook from', 'There is no hook in'];
  const version = words && attempt(lastClaudeCodeVersion, claudeDir);
  if (version && isBefore(version, OLDEST_CLAUDE_CODE))
    throw new Refusal(
      `the last session ran on Claude Code ${version}, and the hook needs ${OLDEST_CLAUDE_CODE}, so nothing was changed. Update Claude Code, start a session, and try again.`,
    );
  try {
    const done = setSessionHook(file, words?.slice(0, 3), words?.slice(3)) ? changed : unchanged;
    return `${done} ${file}\n${warnings.map((text) => `Warning: ${text}\n`).join('')}`;
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(`cannot edit ${file} (${errorCode(error)}). Check its mode, and any link to it.`);
  }
}
