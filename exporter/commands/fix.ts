import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { EXIT_CODES, Refusal, type Result, UsageError, attempt } from '../base/errors.js';
import { printable } from '../base/text.js';
import { MINUTE, SECOND } from '../base/time.js';
import { filePath } from '../base/values.js';
import { setMuted } from '../change/config-file.js';
import { type Approval, type Outcome, beginRun, dryRun, guarded, takeStep } from '../change/runner.js';
import { type Programs, REAL_PROGRAMS, type Tools } from '../change/tools.js';
import { REPAIRS } from '../checks/repairs/order.js';
import { type Repair, fixCommand } from '../checks/repairs/repair.js';
import type { Step } from '../judge/plan.js';
import type { Snapshot } from '../monitor/snapshot.js';
import { statFile } from '../sources/host/files.js';
import { locate } from '../sources/locations.js';
import { stateFolder } from '../state/location.cjs';
import { lock } from '../state/lock.js';
import type { FixFlags } from './arguments.js';
import { localMonitor } from './check.js';
import type { Config } from './config/config.js';
import type { Context } from '../monitor/monitor.js';

const BUDGET = { total: 2 * MINUTE, network: 10 * SECOND, isOneShot: true };
const WORDS = { done: 'Done', skipped: 'Skipped', left: 'Left', failed: 'Not done' };

export interface Terminal {
  print: (line: string) => void;
  ask?: (question: string) => Promise<string>;
  /** Mutes alerts, and says where. Undefined where there is no config file of the user's, as in the demo. */
  mute?: (alerts: string[]) => string;
  interruption: AbortSignal;
}

const isYes = (answer = '') => /^y(es)?$/i.test(answer);

export function toolsFor(config: Config, context: Context, programs: Programs, terminal: Terminal): Tools {
  const monitor = localMonitor(config, context);
  return {
    ...programs,
    interruption: terminal.interruption,
    say: (line) => terminal.print(`  ${line}`),
    ask: terminal.ask && (async (question) => isYes(await terminal.ask?.(`${question} [y/N] `))),
    watch() {
      monitor.dropCaches();
      return () => monitor.snapshot(BUDGET).finally(() => monitor.state.save());
    },
  };
}

function repairNamed(id: string): Repair {
  const repair = REPAIRS.find((known) => known.id === id);
  if (repair) return repair;
  throw new UsageError(
    `there is no step ${JSON.stringify(id)}. Without it, \`fix\` lists those that are due.`,
  );
}

const heading = ({ id, title, note }: Step) => `${title} (${id}). ${note}`;

async function show(steps: Step[], tools: Tools, { print }: Terminal, toTry?: Snapshot): Promise<void> {
  for (const [index, step] of steps.entries()) {
    print(`${index + 1}. ${heading(step)}`);
    if (!toTry || step.actions.length === 0) continue;
    const { status, text } = await guarded(async () => {
      for (const line of await dryRun(step, toTry, tools)) tools.say(line);
      return { status: 'done', text: '' };
    });
    if (status === 'failed') tools.say(`It would be refused. ${text}`);
  }
}

/** The plan is made anew after each step, since one step can end or reveal another. */
async function takePlan(
  tools: Tools,
  { print, ask, mute }: Terminal,
  isUnasked: boolean,
  report: (outcome: Outcome) => void,
) {
  const untaken = new Set<Repair>();
  const offered = new Set<Repair>();
  const approval: Approval = async (step) => {
    if (isUnasked) return !step.isChoice;
    // A restore asks once it has shown what it would add.
    const asksLater = step.actions.some((action) => action.type === 'restore' && !action.only);
    if (asksLater) return true;
    const answer = await ask?.(`${step.note}\nTake this step? [y/N${mute ? '/never' : ''}] `);
    if (mute && answer?.toLowerCase() === 'never') tools.say(mute(step.alerts));
    return isYes(answer);
  };
  while (!tools.interruption.aborted) {
    const { plan } = await (await tools.watch()()).report();
    const step = plan.find(({ repair, actions }) => actions.length > 0 && !offered.has(repair));
    if (!step) return;
    offered.add(step.repair);
    const earlier = step.after.find((repair) => untaken.has(repair));
    let outcome: Outcome = { status: 'left', text: earlier ? `It needs ${earlier.id} first.` : '' };
    if (isUnasked && step.isChoice)
      outcome.text = `That is your choice. To take it, run: ${fixCommand(step.id, step.fixFlags)}`;
    print(`\n${step.title} (${step.id})`);
    if (!outcome.text) outcome = await takeStep(step.repair, tools, approval);
    if (['left', 'failed'].includes(outcome.status)) untaken.add(step.repair);
    report(outcome);
  }
}

function lastLine(outcomes: Outcome[], isInterrupted: boolean): string {
  const counts = Object.entries(WORDS).flatMap(([wanted, word]) => {
    const { length } = outcomes.filter(({ status }) => status === wanted);
    return length > 0 ? `${length} ${word.toLowerCase()}` : [];
  });
  const hasFailed = outcomes.some(({ status }) => status === 'failed');
  const lead = isInterrupted ? 'Interrupted' : hasFailed ? 'Failed' : 'Finished';
  return `${lead}: ${counts.join(', ') || 'there was no step to take'}.`;
}

const stepsOf = async (snapshot: Snapshot, wanted?: Repair) =>
  (await snapshot.steps(wanted)).filter(({ repair }) => repair === wanted);

/** Says what is due. Gives whether to go ahead. */
async function announce(tools: Tools, terminal: Terminal, flags: FixFlags, chosen?: Repair) {
  const { print, ask } = terminal;
  if (flags.step && !flags.dryRun) return true;
  const snapshot = await tools.watch()();
  const { plan, sentence } = await snapshot.report();
  const due = flags.step ? await stepsOf(snapshot, chosen) : plan;
  if (!flags.step) print(sentence);
  if (flags.step === 'backup') print('It would copy the database, and verify the copy.');
  if (flags.dryRun || !flags.yes) await show(due, tools, terminal, flags.dryRun ? snapshot : undefined);
  if (!flags.dryRun && (flags.yes || ask)) return true;
  const step = due.find(({ actions, isChoice }) => actions.length > 0 && (flags.step ?? !isChoice));
  const from = flags.from ? [`--from=${flags.from}`] : [];
  const command = step && fixCommand(flags.step ?? '--yes', [...from, ...step.fixFlags]);
  print(command ? `Nothing was changed. To go ahead, run: ${command}` : 'Nothing was changed.');
  return false;
}

export async function fixInstall(tools: Tools, terminal: Terminal, flags: FixFlags, host: Context['host']) {
  const { print } = terminal;
  const chosen = flags.step && flags.step !== 'backup' ? repairNamed(flags.step) : undefined;
  if (!(await announce(tools, terminal, flags, chosen))) return 0;

  const outcomes: Outcome[] = [];
  function report(outcome: Outcome): void {
    outcomes.push(outcome);
    tools.say(`${WORDS[outcome.status]}. ${outcome.text}`.trimEnd());
  }
  const last = await guarded(async () => {
    const path = join(stateFolder(host.home, host.environment, host.platform), 'fix.lock');
    const unlock = attempt(() => lock(path) ?? false);
    if (unlock === undefined)
      throw new Refusal(`Cannot lock ${path}. Set XDG_STATE_HOME to a writable folder.`);
    if (!unlock) throw new Refusal('Another `fix` is running. Wait for it to end.');
    try {
      // Each run of the demo starts from the same install, so it must catch up.
      const [due] = flags.demo && chosen ? await stepsOf(await tools.watch()(), chosen) : [];
      for (const repair of chosen ? [...(due?.after ?? []), chosen] : []) {
        print(`\n${repair.title} (${repair.id})`);
        report(await takeStep(repair, tools));
      }
      if (flags.step === 'backup') await (await beginRun(await tools.watch()(), tools)).backUp();
      if (!flags.step) await takePlan(tools, terminal, flags.yes === true, report);
    } finally {
      unlock();
    }
    return { status: 'done', text: '' };
  });
  if (last.status === 'failed' || flags.step === 'backup') report(last);
  if (!flags.step && !tools.interruption.aborted) {
    const left = await (await tools.watch()()).report();
    if (outcomes.length > 0) print(`\n${left.sentence}`);
    if (outcomes.length > 0 || flags.yes) await show(left.plan, tools, terminal);
  }
  const summary = lastLine(outcomes, tools.interruption.aborted);
  print(`\n${summary}`);
  return summary.startsWith('Finished') ? 0 : EXIT_CODES.failing;
}

/** A file that another user makes, the worker cannot use. */
function otherOwner({ sources }: Config, { host }: Context): string | undefined {
  const { dataDir } = locate(sources, host);
  const [owner, user] = [attempt(statFile, dataDir)?.uid, process.getuid?.()];
  if (owner === undefined || user === undefined || owner === user) return undefined;
  return `Failed: ${dataDir} belongs to user ${owner}, and \`fix\` runs as user ${user}, so nothing was changed. Run it as the owner, without sudo. If the owner is wrong, correct that with chown.\n`;
}

function thisTerminal(): Terminal {
  const stop = new AbortController();
  function interrupt(): void {
    process.stdout.write('\nStopping, once what is under way has ended and the worker runs again.\n');
    stop.abort(new Error('Interrupted.'));
  }
  // A step that is cut short still starts the worker again.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, interrupt);
  const clean = (text: string) => text.split('\n').map(printable).join('\n');
  async function ask(question: string): Promise<string> {
    const lines = createInterface(process.stdin, process.stdout)
      .on('SIGINT', interrupt)
      .on('close', interrupt);
    // What was typed during the last step is no answer to this question.
    await sleep(SECOND / 10);
    lines.write(null, { ctrl: true, name: 'u' });
    const answer = await lines.question(clean(question), { signal: stop.signal }).catch(() => '');
    lines.off('close', interrupt).close();
    return answer.trim();
  }
  return {
    print: (line) => process.stdout.write(`${clean(line)}\n`),
    ask: process.stdin.isTTY && process.stdout.isTTY ? ask : undefined,
    interruption: stop.signal,
  };
}

export async function fix(givenConfig: Config, given: Context, flags: FixFlags): Promise<Result> {
  const { config, context, programs } = flags.demo
    ? await (await import('./demo.js')).inDemo(givenConfig, given)
    : { config: givenConfig, context: given, programs: REAL_PROGRAMS };
  if (config.sources.isContainer)
    throw new UsageError('a container cannot stop or start the worker. Run `fix` on the host.');
  if (flags.from !== undefined && flags.step !== 'restore-backup')
    throw new UsageError('--from goes with one step: `fix restore-backup --from FILE`.');
  const refusal = otherOwner(config, context);
  if (refusal) return { output: refusal, exitCode: EXIT_CODES.failing };
  const restoreFrom =
    flags.from === undefined ? undefined : (filePath.parse(flags.from, process.cwd()) ?? '');
  // A restore makes garbage of every row, which V8 would let pile up to four times what is in use.
  setFlagsFromString('--heap-growing-percent=100');
  const terminal = thisTerminal();
  if (!flags.demo)
    terminal.mute = (alerts) => {
      const done = setMuted(config, context.host, alerts, true);
      // This run's own settings follow the file.
      for (const alert of config.alerts) if (alerts.includes(alert.name)) alert.isOn = false;
      return done;
    };
  if (context.caveat) terminal.print(context.caveat);
  const tools = toolsFor(config, { ...context, restoreFrom }, programs, terminal);
  return { exitCode: await fixInstall(tools, terminal, flags, context.host) };
}
