import { attempt } from '../base/errors.js';
import { PROGRAM } from '../base/package.js';
import { shellLine } from '../base/shell.js';
import { listed, printable } from '../base/text.js';
import { peek, writeRecord } from '../state/file.cjs';
import { lockRecord } from '../state/lock.js';
import type { Notable } from '../state/schema.js';
import { type Checked, dueFaults } from '../state/shown.cjs';
import { Inputs } from './config/inputs.js';

const MOST_SESSIONS = 100;

/** Notes the due faults as shown. Of two sessions that answer at once, only one gets a warning. */
function takeDue({ record, profile: claudeDir }: Checked, session: string): Notable[] {
  const unlock = lockRecord(record);
  if (!unlock) return [];
  try {
    const { data, profile } = peek(record, claudeDir) ?? {};
    const due = dueFaults(profile, session);
    if (!data || !profile) return [];
    for (const { alert } of due) {
      const last = profile.shown.find((one) => one.alert === alert);
      const [at, sessions] = [Date.now(), [...(last?.sessions ?? []), session].slice(-MOST_SESSIONS)];
      profile.shown = profile.shown.filter((one) => one !== last);
      profile.shown.push({ alert, firstAt: last?.firstAt ?? at, at, sessions });
    }
    writeRecord(record, data);
    return due;
  } finally {
    unlock();
  }
}

export function showFaults(checked: Checked, session: string): string | undefined {
  // An alert may have been muted since the verdict.
  const isMuted = ({ alert }: Notable) => attempt(() => !new Inputs({}, {}, checked.configFile).isOn(alert));
  const due = takeDue(checked, session).filter((fault) => !isMuted(fault));
  const failing = due.filter(({ status }) => status === 'failing');
  const [worst] = [...failing, ...due];
  if (!worst) return undefined;
  const [headline, command] =
    failing.length > 0
      ? [`claude-mem is failing: ${listed([...new Set(failing.map(({ failure }) => failure))])}.`, 'fix']
      : ['claude-mem cannot be checked.', 'check'];
  // Claude Code draws the message in grey.
  const colour = worst.severity === 'critical' ? 31 : 33;
  return [
    process.env.NO_COLOR ? headline : `\u001B[${colour}m${headline}\u001B[39m`,
    ...new Set([worst, due.find(({ status }) => status === 'unknown') ?? worst].map(({ line }) => line)),
    `Run: ${printable(shellLine([PROGRAM, command, ...checked.flags]))}`,
  ].join('\n');
}

export function crashMessage(output: string, log: string): string {
  const cause = output
    .split('\n')
    .find((line) => line.startsWith(`${PROGRAM}: `) || line.startsWith('error: '));
  return `claude-mem is not being watched.\n${printable(cause ?? `The check crashed. What it printed is in ${log}`)}`;
}
