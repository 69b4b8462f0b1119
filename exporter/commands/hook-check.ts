// The session hook's check of the install, and its choice of what to say.
import { EXIT_CODES, type Result } from '../base/errors.js';
import { PROGRAM } from '../base/package.js';
import { shellLine } from '../base/shell.js';
import { listed, printable } from '../base/text.js';
import { DAY, SECOND, hasElapsed } from '../base/time.js';
import { BLIND, type Fault, faultsIn, shownKey } from '../judge/faults.js';
import { checkInstall } from './check.js';
import type { Config } from './config/config.js';
import { flagWords } from './config/handed-on.js';
import type { Flags } from './config/inputs.js';
import { shownToUser } from './hook-wait.js';
import type { Context } from './monitor.js';

/** From the start of the process. It leaves time to judge what was read before the hook ends it. */
const READ_UNTIL = 2.2 * SECOND;
const REMIND_AFTER = 7 * DAY;

/** Exits 3 where it has nothing to say, and ran out of time. */
export async function hookCheck(
  config: Config,
  context: Context,
  flags: Flags,
  timeoutMs = READ_UNTIL - performance.now(),
): Promise<Result> {
  const deadline = performance.now() + timeoutMs;
  const { monitor, snapshot, report } = await checkInstall(config, context, Math.max(timeoutMs, 0));
  const { record } = monitor;
  function isDue({ name, severity }: Fault): boolean {
    const [shown] = record.spans(shownKey(name));
    if (severity !== 'warning') return severity === 'critical';
    return !shown || (name !== BLIND && hasElapsed(shown.until, record.now, REMIND_AFTER));
  }
  const due = report.isAbsent ? [] : faultsIn(snapshot, record).filter(isDue);
  const [worst] = due;
  if (!worst) return { exitCode: performance.now() < deadline ? 0 : EXIT_CODES.unknown };
  for (const { name } of due) record.note((notes) => notes.sinceProgress(shownKey(name)));
  record.save();

  const [headline, command] =
    worst.name === BLIND
      ? ['claude-mem cannot be checked.', 'check']
      : [`claude-mem is failing: ${listed([...new Set(due.map(({ failure }) => failure))])}.`, 'fix'];
  // claude-mem prints a screenful of its own below this, and Claude Code draws both in grey.
  const colour = worst.severity === 'critical' ? 31 : 33;
  const output = shownToUser([
    context.host.environment.NO_COLOR ? headline : `\u001B[${colour}m${headline}\u001B[39m`,
    worst.describe(),
    `Run: ${printable(shellLine([PROGRAM, command, ...flagWords(flags, [])]))}`,
  ]);
  return { output, exitCode: 0 };
}
