// What Claude Code runs as a session starts. The first prompt waits for it, so it loads next to nothing.
import { EXIT_CODES, type Result, attempt } from '../base/errors.js';
import { HOUR, SECOND, hasElapsed } from '../base/time.js';
import type { Host } from '../sources/host/host.js';
import type { LastVerdict } from '../sources/record/last-verdict.js';
import { lastVerdictOf, quickStatusFlags } from './status.js';

const FRESH_FOR = HOUR;
const TIME_LIMIT = 2.8 * SECOND;

/** Claude Code shows this to the user, where plain text would go to the model. */
export const shownToUser = (lines: string[]): string =>
  `${JSON.stringify({ systemMessage: lines.join('\n') })}\n`;

const isFreshAndWell = ({ at, failing, unknown }: LastVerdict) =>
  failing.length + unknown.length === 0 && !hasElapsed(at, Date.now(), FRESH_FOR);

/** In a process of its own: only that can be ended in time, whatever call it hangs in, and crash unnoticed. */
async function look(script: string, flags: string[]): Promise<string> {
  const { spawnSync } = await import('node:child_process');
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [...process.execArgv, script, 'hook', 'look', ...flags],
    {
      stdio: ['ignore', 'pipe', 'pipe'],
      encoding: 'utf8',
      timeout: Math.ceil(Math.max(1, TIME_LIMIT - performance.now())),
      killSignal: 'SIGKILL',
      windowsHide: true,
    },
  );
  if (status !== EXIT_CODES.usage) return stdout;
  return shownToUser(['claude-mem is not being watched.', ...stderr.split('\n', 1)]);
}

export async function hook(script: string, flags: string[], host: Host): Promise<Result> {
  const { environment } = host;
  const isHeadless =
    environment.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk-') ||
    environment.CLAUDE_CODE_SESSION_ATTENDED === '0';
  const quickFlags = quickStatusFlags(['status', ...flags]);
  const verdict = quickFlags && attempt(() => lastVerdictOf(quickFlags, host).verdict);
  if (isHeadless || (verdict && isFreshAndWell(verdict))) return { exitCode: 0 };
  return { output: (await look(script, flags).catch(() => '')) || '', exitCode: 0 };
}
