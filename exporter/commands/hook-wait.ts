// The hook checks in a process of its own: only that can be ended in time, whatever call it hangs in.
import { spawn, spawnSync } from 'node:child_process';
import { EXIT_CODES } from '../base/errors.js';
import { PROGRAM } from '../base/package.js';
import { shellLine } from '../base/shell.js';
import { listed, printable } from '../base/text.js';
import { SECOND, localTime } from '../base/time.js';
import type { Host } from '../sources/host/host.js';
import type { LastVerdict } from '../sources/record/last-verdict.js';

const TIME_LIMIT = 2.8 * SECOND;
/** These find the install, and hold no secret. */
const PATH_FLAG = /^--[\w.-]+(-dir|file)=/;

/** Claude Code shows this to the user, where plain text would go to the model. */
export const shownToUser = (lines: string[]): string =>
  `${JSON.stringify({ systemMessage: lines.join('\n') })}\n`;

export function waitForCheck(script: string, flags: string[], { home }: Host, last?: LastVerdict): string {
  const words = (...command: string[]) => [...process.execArgv, script, ...command, ...flags];
  // Not in the session's folder, whose .npmrc may name another registry.
  const options = { cwd: home, windowsHide: true };
  const { status, signal, stdout, stderr } = spawnSync(process.execPath, words('hook', 'check'), {
    ...options,
    stdio: ['ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
    timeout: Math.ceil(Math.max(1, TIME_LIMIT - performance.now())),
    killSignal: 'SIGKILL',
  });
  if (status === EXIT_CODES.usage)
    return shownToUser(['claude-mem is not being watched.', ...stderr.split('\n', 1)]);
  if (stdout || (status !== EXIT_CODES.unknown && signal !== 'SIGKILL')) return stdout;

  // On a large install or a busy machine, a whole check goes on unseen, for the next session to go by.
  spawn(process.execPath, words('check'), { ...options, stdio: 'ignore', detached: true })
    .on('error', () => undefined)
    .unref();
  if (!last?.critical) return '';
  return shownToUser([
    `claude-mem was failing when last checked, at ${localTime(last.at)}: ${listed(last.critical)}.`,
    `Run: ${printable(shellLine([PROGRAM, 'fix', ...flags.filter((flag) => PATH_FLAG.test(flag))]))}`,
  ]);
}
