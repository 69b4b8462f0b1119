// What Claude Code runs as a session starts. The first prompt waits for it, so it loads next to nothing.
import { type Result, attempt } from '../base/errors.js';
import type { Host } from '../sources/host/host.js';
import { isFreshAndWell } from '../sources/record/last-verdict.js';
import { lastVerdictOf, quickStatusFlags } from './status.js';

export async function hook(script: string, flags: string[], host: Host): Promise<Result> {
  const { environment } = host;
  const isHeadless =
    environment.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk-') ||
    environment.CLAUDE_CODE_SESSION_ATTENDED === '0';
  const quickFlags = quickStatusFlags(['status', ...flags]);
  const verdict = quickFlags && attempt(() => lastVerdictOf(quickFlags, host).verdict);
  if (isHeadless || isFreshAndWell(verdict)) return { exitCode: 0 };
  const { waitForCheck } = await import('./hook-wait.js');
  return { output: attempt(() => waitForCheck(script, flags, host, verdict)), exitCode: 0 };
}
