// Takes one step. The guards are here and not in the steps, so that no step can forget one.
import { isDeepStrictEqual } from 'node:util';
import { Refusal, SourceError, errorMessage } from '../base/errors.js';
import { shellLine } from '../base/shell.js';
import { capitalised, listed } from '../base/text.js';
import { SECOND } from '../base/time.js';
import type { Action } from '../checks/repairs/actions.js';
import { type Repair, versionsOf } from '../checks/repairs/repair.js';
import { workerHung } from '../checks/worker/ClaudeMemWorkerHung.js';
import { notesFor } from '../judge/findings.js';
import type { Step } from '../judge/plan.js';
import type { Snapshot } from '../monitor/snapshot.js';
import type { Status } from '../judge/verdicts.js';
import { backupFolder } from '../sources/claude-mem/copies.js';
import { noteFile } from '../sources/claude-mem/fix-notes.js';
import { closeDatabases } from '../sources/host/sqlite.js';
import { BACKUPS_KEPT, backUp, surplusBackups } from './backups.js';
import { deleteCopy } from './deleting.js';
import { type Operation, type Run, operationFor } from './operations.js';
import type { Tools } from './tools.js';
import { Worker, claudeMemCommand } from './worker.js';

export interface Outcome {
  status: 'done' | 'skipped' | 'left' | 'failed';
  text: string;
}

const LEFT: Outcome = { status: 'left', text: '' };

const SETTLING_SECONDS = 20;

export async function beginRun(snapshot: Snapshot, tools: Tools): Promise<Run> {
  const install = await snapshot.install();
  const isHung = alertsThatAre('failing', [workerHung.name], snapshot).length > 0;
  let backup: Promise<string> | undefined;
  async function takeBackup(): Promise<string> {
    const path = await backUp(install);
    tools.say(`Backed up the database to ${path}`);
    for (const old of surplusBackups(install, path)) await deleteCopy(run, old);
    return path;
  }
  const run: Run = {
    tools,
    install,
    worker: new Worker(tools, install, isHung),
    backUp: () => (backup ??= takeBackup()),
  };
  return run;
}

function requireWantedRelease(actions: Action[], { install }: Run, snapshot: Snapshot): void {
  const { latest } = versionsOf(snapshot);
  if (
    actions.some(({ bringsNewest }) => bringsNewest) &&
    !install.isFork &&
    install.failedReleases.includes(latest)
  )
    throw new Refusal(
      `That would install ${latest ?? ''}, which claude-mem's own updater notes as failed here. Wait for the next release.`,
    );
}

async function apply(actions: Action[], run: Run): Promise<boolean> {
  const { tools, install, worker } = run;
  // A worker that the user's own process manager runs is theirs to start.
  const mustStart = actions.some(({ type }) => type === 'restart') && install.settings.hooksStartWorker;
  if (mustStart) worker.requireStartable();
  const operations: (Operation & { action: Action })[] = [];
  try {
    for (const action of actions) operations.push({ action, ...(await operationFor(action, run)) });
    for (const { lines, question } of operations.filter(({ isShown }) => isShown)) {
      lines.forEach(tools.say);
      if (question && (await tools.ask?.(question)) === false) return false;
    }
    for (const [index, { action, run: take }] of operations.entries()) {
      // Before the backup, so that it holds that work too.
      if (action.stopsWorker) await worker.finishWork();
      if (action.needsBackup && install.hasDatabase) await run.backUp();
      if (action.stopsWorker) await worker.stop();
      // Claude Code's commands belong together: between two, the plugin can be uninstalled.
      if (action.type !== 'claude' || actions[index - 1]?.type !== 'claude') {
        tools.interruption.throwIfAborted();
        install.requireUnchanging();
      }
      const done = await take();
      closeDatabases();
      if (typeof done === 'string' && done) tools.say(done);
    }
  } catch (error) {
    closeDatabases();
    if (worker.wasStopped) await worker.start().catch((other: unknown) => tools.say(errorMessage(other)));
    throw error;
  } finally {
    for (const { close } of operations) close?.();
  }
  if (worker.wasStopped || mustStart) await worker.start();
  return true;
}

/** Every file, statement and command that a step would touch or run. */
export async function dryRun({ actions }: Step, snapshot: Snapshot, tools: Tools): Promise<string[]> {
  const run = await beginRun(snapshot, tools);
  requireWantedRelease(actions, run, snapshot);
  const { locations, workerUrl } = run.install;
  const lines = [];
  for (const action of actions) {
    if (action.needsBackup)
      lines.push(
        `copy ${locations.database} to ${backupFolder(locations)}, and keep the newest ${BACKUPS_KEPT} there`,
      );
    if (action.stopsWorker)
      lines.push(`wait for the queue and backfill, and ask the worker at ${workerUrl} to stop, if it runs`);
    const operation = await operationFor(action, run);
    lines.push(...operation.lines);
    operation.close?.();
  }
  if (actions.some(({ stopsWorker }) => stopsWorker)) {
    const { words } = claudeMemCommand(run.install, ['start']);
    lines.push(`run ${shellLine(words)}, and note that in ${noteFile(locations)}`);
  }
  return lines.filter((line, index, all) => line.startsWith(' ') || all.indexOf(line) === index);
}

const stepFor = async (repair: Repair, snapshot: Snapshot) =>
  (await snapshot.steps()).find((step) => step.repair === repair);

const alertsThatAre = (wanted: Status, names: string[], { verdicts }: Snapshot) =>
  verdicts.flatMap(({ alert, status }) =>
    status === wanted && names.includes(alert.name) ? alert.name : [],
  );

function requireJudged(soFar: string, alerts: string[], snapshot: Snapshot): void {
  const unknown = alertsThatAre('unknown', alerts, snapshot);
  if (unknown.length > 0)
    throw new Refusal(`${soFar}, and ${listed(unknown)} cannot be judged. Run check to see why.`);
}

async function confirm({ repair, alerts, actions }: Step, before: Snapshot, tools: Tools): Promise<Outcome> {
  const snapshot = tools.watch();
  let after = await snapshot();
  const mayYetTake = async () =>
    alertsThatAre('too_early', alerts, after).length > 0 ||
    (actions.some(({ stopsWorker }) => stopsWorker) &&
      Boolean((await stepFor(repair, after))?.actions.length));
  for (let left = SETTLING_SECONDS; left > 0 && !tools.interruption.aborted && (await mayYetTake()); left--) {
    await tools.pause(SECOND);
    after = await snapshot();
  }
  const { confirm: shown = 'run check.', otherwise = 'See its runbook.' } = repair;
  const change = capitalised(
    typeof shown === 'string'
      ? `to see that it took, ${shown}`
      : `${shown[0]}: ${shown[1](notesFor(before.view))} → ${shown[1](notesFor(after.view))}.`,
  );
  const left = await stepFor(repair, after);
  // What only the next session can show, or a restore from one file of several, has done its part.
  const hasMoreToCome =
    left?.actions.length === 0 || actions.some((action) => action.type === 'restore' && action.only?.length);
  if (left && !hasMoreToCome)
    throw new Refusal(`It ran, and the fault is still there. ${change} ${otherwise}`);
  requireJudged('It ran', alerts, after);
  const isOpen =
    left ?? alertsThatAre('too_early', alerts, after)[0] ?? alertsThatAre('failing', alerts, after)[0];
  return {
    status: 'done',
    text: change + (isOpen ? ' Run check again afterwards, to see what is left.' : ''),
  };
}

export type Approval = (step: Step) => Promise<boolean>;

/** Looks again, and takes the step if that snapshot calls for it. It looks once more after each question. */
export const takeStep = (
  repair: Repair,
  tools: Tools,
  approval?: Approval,
  approved?: Step,
): Promise<Outcome> =>
  guarded(async () => {
    const before = await tools.watch()();
    const step = (await before.steps(repair)).find((one) => one.repair === repair);
    if (!step) {
      const cured = before.verdicts.filter(({ alert }) => alert.repairs.some((one) => one.repair === repair));
      requireJudged(
        'Nothing was done',
        cured.map(({ alert }) => alert.name),
        before,
      );
      return { status: 'skipped', text: 'Nothing calls for it now.' };
    }
    if (step.actions.length === 0) throw new Refusal(`This is for you to do. ${step.note}`);
    if (step.after[0]) throw new Refusal(`Take the step ${step.after[0].id} first.`);
    if (
      approval &&
      !isDeepStrictEqual([step.actions, step.isChoice], [approved?.actions, approved?.isChoice])
    ) {
      if (approved) tools.say('The install has changed, and so has this step.');
      return (await approval(step)) ? takeStep(repair, tools, approval, step) : LEFT;
    }
    const run = await beginRun(before, tools);
    requireWantedRelease(step.actions, run, before);
    return (await apply(step.actions, run)) ? confirm(step, before, tools) : LEFT;
  });

export const guarded = (work: () => Promise<Outcome>): Promise<Outcome> =>
  work().catch((error: unknown) => ({
    status: 'failed',
    text: error instanceof SourceError ? `${capitalised(error.message)}. ${error.fix}` : errorMessage(error),
  }));
