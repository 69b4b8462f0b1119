// What Claude Code runs as a session starts. The first prompt waits for it, so it loads next to nothing.
import { type Result, attempt } from '../base/errors.js';
import { HOUR, hasElapsed } from '../base/time.js';
import type { Host } from '../sources/host/host.js';
import type { LastVerdict } from '../sources/record/last-verdict.js';
import { lastVerdictOf, quickStatusFlags } from './status.js';

const FRESH_FOR = HOUR;

const isFreshAndWell = ({ at, failing, unknown }: LastVerdict) =>
  failing.length + unknown.length === 0 && !hasElapsed(at, Date.now(), FRESH_FOR);

export async function hook(script: string, flags: string[], host: Host): Promise<Result> {
  const { environment } = host;
  const isHeadless =
    environment.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk-') ||
    environment.CLAUDE_CODE_SESSION_ATTENDED === '0';
  const quickFlags = quickStatusFlags(['status', ...flags]);
  const verdict = quickFlags && attempt(() => lastVerdictOf(quickFlags, host).verdict);
  if (isHeadless || (verdict && isFreshAndWell(verdict))) return { exitCode: 0 };
  const { waitForLook } = await import('./hook-wait.js');
  return { output: attempt(() => waitForLook(script, flags, host, verdict)), exitCode: 0 };
}
