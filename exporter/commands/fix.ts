import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { EXIT_CODES, type Result, UsageError } from '../base/errors.js';
import { printable } from '../base/text.js';
import { MINUTE, SECOND } from '../base/time.js';
import { lock } from '../change/lock.js';
import { type Outcome, dryRun, guarded, takeBackup, takeStep } from '../change/runner.js';
import { type Programs, REAL_PROGRAMS, type Tools } from '../change/tools.js';
import { REPAIRS } from '../checks/repairs/order.js';
import type { Repair } from '../checks/repairs/repair.js';
import type { Step } from '../judge/plan.js';
import { defaultRecordFile } from '../sources/record/location.js';
import type { FixFlags } from './arguments.js';
import { localMonitor } from './check.js';
import type { Config } from './config/config.js';
import type { Context } from './monitor.js';

const BUDGET = { total: 2 * MINUTE, network: 10 * SECOND };
const WORDS = { done: 'Done', skipped: 'Skipped', failed: 'Not done' };

export interface Terminal {
  print: (line: string) => void;
  /** Undefined where nobody is there to answer. */
  ask?: (question: string) => Promise<boolean>;
  interruption: AbortSignal;
}

export function toolsFor(config: Config, context: Context, programs: Programs, terminal: Terminal): Tools {
  return {
    ...programs,
    interruption: terminal.interruption,
    say: (line) => terminal.print(`  ${line}`),
    watch() {
      const monitor = localMonitor(config, context);
      return () => monitor.snapshot(BUDGET).finally(() => monitor.record.save());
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

async function show(steps: Step[], tools: Tools, { print }: Terminal, isDryRun = false): Promise<void> {
  for (const [place, step] of steps.entries()) {
    print(`${place + 1}. ${heading(step)}`);
    if (!isDryRun || step.actions.length === 0) continue;
    const { status, text } = await guarded(async () => {
      for (const line of await dryRun(step, tools)) tools.say(line);
      return { status: 'done', text: '' };
    });
    if (status === 'failed') tools.say(`It would be refused. ${text}`);
  }
}

/** The plan is made anew after each step, since one step can end or reveal another. */
async function takePlan(tools: Tools, offer: (step: Step) => Promise<void>): Promise<void> {
  const offered = new Set<string>();
  while (!tools.interruption.aborted) {
    const { plan } = await (await tools.watch()()).report();
    const step = plan.find(({ id, actions }) => actions.length > 0 && !offered.has(id));
    if (!step) return;
    offered.add(step.id);
    await offer(step);
  }
}

export async function fixInstall(tools: Tools, terminal: Terminal, flags: FixFlags, host: Context['host']) {
  const { print, ask } = terminal;
  const chosen = flags.step && flags.step !== 'backup' ? repairNamed(flags.step) : undefined;
  const snapshot = await tools.watch()();
  const { plan, sentence } = await snapshot.report();
  const due = flags.step ? (await snapshot.steps()).filter(({ repair }) => repair === chosen) : plan;
  const isUnasked = Boolean(flags.step) || flags.yes === true;
  if (!flags.step) print(sentence);
  if (flags.dryRun && flags.step === 'backup') print('It would copy the database, and verify the copy.');
  if (flags.dryRun || !isUnasked) await show(due, tools, terminal, flags.dryRun);
  if (flags.dryRun || (!isUnasked && !ask)) {
    const command = due
      .flatMap(({ commands }) => commands)[0]
      ?.replace(/ fix \S+/, ` fix ${flags.step ?? '--yes'}`);
    print(command ? `Nothing was changed. To go ahead, run: ${command}` : 'Nothing was changed.');
    return 0;
  }

  const outcomes: Outcome[] = [];
  function report(outcome: Outcome): void {
    outcomes.push(outcome);
    tools.say(`${WORDS[outcome.status]}. ${outcome.text}`);
  }
  async function take(repair: Repair): Promise<void> {
    print(`\n${repair.title}`);
    report(await takeStep(repair, tools));
  }
  async function offer(step: Step): Promise<void> {
    if (flags.yes && !step.repair.isChoice) await take(step.repair);
    if (!flags.yes && (await ask?.(`\n${heading(step)}\nTake this step? [y/N] `)))
      report(await takeStep(step.repair, tools));
  }
  const last = await guarded(async () => {
    const unlock = lock(join(dirname(defaultRecordFile('', host)), 'fix.lock'));
    try {
      // Each run of the demo starts from the same install, so it must catch up.
      for (const repair of (flags.demo && chosen && due[0]?.after) || []) await take(repair);
      if (flags.step === 'backup') await takeBackup(tools, snapshot.view, await snapshot.install());
      else if (chosen) await take(chosen);
      else await takePlan(tools, offer);
    } finally {
      unlock();
    }
    return { status: 'done', text: '' };
  });
  if (last.status === 'failed') report(last);
  if (!flags.step && !tools.interruption.aborted) {
    const left = await (await tools.watch()()).report();
    if (outcomes.length > 0) print(`\n${left.sentence}`);
    if (outcomes.length > 0 || flags.yes) await show(left.plan, tools, terminal);
  }
  return tools.interruption.aborted || outcomes.some(({ status }) => status === 'failed')
    ? EXIT_CODES.failing
    : 0;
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
  async function ask(question: string): Promise<boolean> {
    const lines = createInterface(process.stdin, process.stdout)
      .on('SIGINT', interrupt)
      .on('close', interrupt);
    // What was typed during the last step is no answer to this question.
    await sleep(SECOND / 10);
    lines.write(null, { ctrl: true, name: 'u' });
    const answer = await lines.question(clean(question), { signal: stop.signal }).catch(() => '');
    lines.off('close', interrupt).close();
    return /^y(es)?$/i.test(answer.trim());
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
  const terminal = thisTerminal();
  if (context.caveat) terminal.print(context.caveat);
  const tools = toolsFor(config, context, programs, terminal);
  return { exitCode: await fixInstall(tools, terminal, flags, context.host) };
}
