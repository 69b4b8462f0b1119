// Imports only what starts fast: no collector, schema library or database driver.
import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { type Result, attempt } from '../base/errors.js';
import { PROGRAM } from '../base/package.js';
import { CLOCK_SKEW, roughDuration } from '../base/time.js';
import type { Host } from '../sources/host/host.js';
import { recordPlace } from '../sources/locations.js';
import { peek } from '../state/file.cjs';
import type { Notable, Profile } from '../state/schema.js';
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

function troublesIn(alerts: Notable[]): string[] {
  const bySeverity = ['critical', 'warning', 'info'].flatMap((wanted) =>
    alerts.filter(({ severity }) => severity === wanted),
  );
  const named = new Set<string>();
  return ['FAILING', 'unknown', 'recovering'].flatMap((word) => {
    const alike = bySeverity.filter(({ status }) => status === word.toLowerCase());
    const failures = [...new Set(alike.map(({ failure }) => failure))].filter((one) => !named.has(one));
    for (const failure of failures) named.add(failure);
    return failures.length > 0 ? `${word}: ${failures.join(', ')}` : [];
  });
}

export function statusLine(verdict: Profile['verdict'], now: number, maxAge: number): string {
  if (!verdict) return `no verdict yet; run ${PROGRAM} check`;
  const { at, alerts, isAbsent } = verdict;
  const troubles = isAbsent ? ['no database found'] : troublesIn(alerts);
  if (now - at <= maxAge && at - now <= CLOCK_SKEW) return troubles.join('; ') || 'ok';
  const age = at > now ? 'dated in the future' : roughDuration(now - at);
  return `verdict is old (${age}); ${troubles.join('; ') || `run ${PROGRAM} check`}`;
}

async function readProfile(path: string, claudeDir: string): Promise<Profile | undefined> {
  const quick = peek(path, claudeDir);
  if (quick || !existsSync(path)) return quick?.profile;
  const state = new (await import('../state/state.js')).State(path, claudeDir);
  state.load();
  return state.profile;
}

/** Exits 0 whatever it says: Claude Code shows no line from a command that fails. */
export async function status(flags: Flags, host: Host): Promise<Result> {
  const inputs = openInputs(flags, host.environment, host.home);
  const given = { dataDir: inputs.option('data-dir'), claudeDir: inputs.option('claude-dir') };
  const { path, profile } = recordPlace(given, host, inputs.option('check.record-file'));
  const { verdict } = (await readProfile(path, profile)) ?? {};
  const heard = verdict && { ...verdict, alerts: verdict.alerts.filter(({ alert }) => inputs.isOn(alert)) };
  const line = statusLine(heard, Date.now(), inputs.option('status.max-age'));
  return { output: `claude-mem: ${line}\n`, exitCode: 0 };
}
