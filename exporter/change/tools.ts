// What the runner is given to work with. The demo and the tests bring their own programs.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { attempt, errorCode } from '../base/errors.js';
import { shellLine } from '../base/shell.js';
import { exactDuration } from '../base/time.js';
import type { Snapshot } from '../judge/snapshot.js';
import type { Environment } from '../sources/host/host.js';
import { Refusal } from './refusal.js';

export interface Command {
  words: [program: 'npx' | 'claude', ...string[]];
  environment: Environment;
  folder: string;
  timeLimit: number;
}

export interface Programs {
  run: (command: Command) => Promise<void>;
  /** Waits are counted in pauses and not by the clock, so that a laptop's sleep uses none up. */
  pause: (duration: number) => Promise<unknown>;
}

export interface Tools extends Programs {
  /** Gives a function that takes snapshots. Its first reads everything anew. */
  watch: () => () => Promise<Snapshot>;
  say: (line: string) => void;
  interruption: AbortSignal;
}

async function run({ words, environment, folder, timeLimit }: Command): Promise<void> {
  const [program, ...rest] = words;
  const hasGroups = process.platform !== 'win32';
  // In a group of its own, Ctrl-C does not cut it short. Its output can hold secrets.
  const child = spawn(program, rest, { env: environment, cwd: folder, stdio: 'ignore', detached: hasGroups });
  const end = () => attempt(() => child.pid && process.kill(hasGroups ? -child.pid : child.pid, 'SIGKILL'));
  const timer = setTimeout(end, timeLimit);
  const fault = await once(child, 'exit').then(
    ([code]) =>
      code === null ? `did not end in ${exactDuration(timeLimit)}` : code !== 0 && `exited with ${code}`,
    (error: unknown) => `could not be started (${errorCode(error)})`,
  );
  clearTimeout(timer);
  if (fault) throw new Refusal(`\`${shellLine(words)}\` ${fault}. Run it yourself to see why.`);
}

export const REAL_PROGRAMS: Programs = { run, pause: sleep };
