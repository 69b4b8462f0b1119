// Imports only what starts fast: no collector, schema library or database driver.
import { parseArgs } from 'node:util';
import { type Result, attempt } from '../base/errors.js';
import { PROGRAM } from '../base/package.js';
import { CLOCK_SKEW, roughDuration } from '../base/time.js';
import type { Host } from '../sources/host/host.js';
import { locate } from '../sources/locations.js';
import { type LastVerdict, readLastVerdict } from '../sources/record/last-verdict.js';
import { defaultRecordFile } from '../sources/record/location.js';
import { type Flags, openInputs } from './config/inputs.js';
import { OPTIONS } from './config/options.js';

/** Undefined for another command, and for any words that take the full parser to explain. */
export function quickStatusFlags([command, ...args]: string[]): Flags | undefined {
  if (command !== 'status') return undefined;
  const options = Object.fromEntries(
    ['config.file', ...Object.keys(OPTIONS)].map((name) => [name, { type: 'string' as const }]),
  );
  return attempt(() => parseArgs({ args, options }).values);
}

export function statusLine(verdict: LastVerdict | undefined, now: number, maxAge: number): string {
  if (!verdict) return `no verdict yet; run ${PROGRAM} check`;
  const { at, failing, unknown, recovering, isAbsent } = verdict;
  const judged = Object.entries({ FAILING: failing, unknown, recovering }).flatMap(([word, failures]) =>
    failures.length > 0 ? `${word}: ${failures.join(', ')}` : [],
  );
  const troubles = isAbsent ? ['no database found'] : judged;
  if (now - at <= maxAge && at - now <= CLOCK_SKEW) return troubles.join('; ') || 'ok';
  const age = at > now ? 'dated in the future' : roughDuration(now - at);
  return [`verdict is old (${age})`, ...(troubles.length > 0 ? troubles : [`run ${PROGRAM} check`])].join(
    '; ',
  );
}

export function lastVerdictOf(flags: Flags, host: Host): { verdict?: LastVerdict; maxAge: number } {
  const inputs = openInputs(flags, host.environment, host.home);
  const given = { dataDir: inputs.option('data-dir'), claudeDir: inputs.option('claude-dir') };
  const recordFile =
    inputs.option('check.record-file') ?? defaultRecordFile(locate(given, host).dataDir, host);
  return { verdict: readLastVerdict(recordFile), maxAge: inputs.option('status.max-age') };
}

/** Exits 0 whatever it says: Claude Code shows no line from a command that fails. */
export function status(flags: Flags, host: Host): Result {
  const { verdict, maxAge } = lastVerdictOf(flags, host);
  return { output: `claude-mem: ${statusLine(verdict, Date.now(), maxAge)}\n`, exitCode: 0 };
}
