// Takes one step. The guards are here and not in the steps, so that no step can forget one.
import fs from 'node:fs';
import { SourceError, attempt, errorMessage } from '../base/errors.js';
import { shellLine } from '../base/shell.js';
import { capitalised, listed } from '../base/text.js';
import { SECOND } from '../base/time.js';
import type { Action } from '../checks/repairs/actions.js';
import type { Repair } from '../checks/repairs/repair.js';
import { integrity, loss } from '../checks/series.js';
import { workerHung } from '../checks/worker/ClaudeMemWorkerHung.js';
import { remarksOn } from '../judge/findings.js';
import type { Step } from '../judge/plan.js';
import type { Snapshot } from '../judge/snapshot.js';
import type { Status } from '../judge/verdicts.js';
import type { View } from '../metrics/expression.js';
import { backupFolder, holdsMoreThan } from '../sources/claude-mem/copies.js';
import { noteFile } from '../sources/claude-mem/fix-notes.js';
import type { Install } from '../sources/install.js';
import { BACKUPS_KEPT, backUp, requireWhole, surplusBackups } from './backups.js';
import { operationFor } from './operations.js';
import { Refusal } from './refusal.js';
import type { Tools } from './tools.js';
import { Worker, claudeMemCommand } from './worker.js';

export interface Outcome {
  status: 'done' | 'skipped' | 'failed';
  text: string;
}

/** A worker that has just started gets this many seconds to show its effect. */
const SETTLING_SECONDS = 20;

/** Only what was read and found sound counts: a missing figure is not a zero. */
const isStoreSound = (view: View): boolean =>
  view.first(integrity.damaged.where({ part: ['database', 'log'] }).sumBy())?.value === 0 &&
  view.first(loss.rows.sumBy())?.value === 0;

async function requireOtherCopy(view: View, { locations }: Install, paths: string[]): Promise<void> {
  if (!isStoreSound(view))
    throw new Refusal(
      'Backups and the index stay while the database is damaged, unreadable or has lost rows.',
    );
  await requireWhole(locations.database);
  for (const path of paths)
    if (await holdsMoreThan(path, locations.database))
      throw new Refusal(
        `${path} holds far more rows than the database has left of them, so it stays. If it can go, delete it.`,
      );
}

export async function takeBackup(tools: Tools, view: View, install: Install): Promise<void> {
  const path = await backUp(install);
  tools.say(`Backed up the database to ${path}`);
  if (!isStoreSound(view)) return;
  for (const old of surplusBackups(install, path))
    if (!(await holdsMoreThan(old, install.locations.database))) fs.rmSync(old);
}

async function apply(actions: Action[], { view, verdicts }: Snapshot, install: Install, tools: Tools) {
  const isHung = verdicts.some(({ alert, status }) => alert.name === workerHung.name && status === 'failing');
  const worker = new Worker(tools, install, isHung);
  const mustStart = actions.some(({ type }) => type === 'restart');
  if (mustStart) worker.requireStartable();
  const operations = [];
  for (const action of actions) operations.push({ action, ...(await operationFor(action, install, tools)) });

  let previous: Action | undefined;
  let needsNoBackup = !install.hasDatabase;
  try {
    for (const { action, paths = [], prepare, run } of operations) {
      // Before the backup, so that it holds that work too.
      if (action.stopsWorker) await worker.finishWork();
      if (action.needsBackup && !needsNoBackup) await takeBackup(tools, view, install);
      needsNoBackup ||= action.needsBackup === true;
      await prepare?.();
      if (action.stopsWorker) await worker.stop();
      if (action.removesCopy) {
        // The waits can be long, so the store is judged anew. That takes time too, in which a hook can come.
        await requireOtherCopy((await tools.watch()()).view, install, paths);
        if (action.stopsWorker) await worker.stop();
      }
      // Claude Code's commands belong together: between two, the plugin can be uninstalled.
      if (!(action.type === 'claude' && previous?.type === 'claude')) tools.interruption.throwIfAborted();
      previous = action;
      const done = await run();
      if (done) tools.say(done);
    }
  } catch (error) {
    if (worker.wasStopped) await worker.start().catch((other: unknown) => tools.say(errorMessage(other)));
    for (const { discard } of operations) attempt(() => discard?.());
    throw error;
  }
  if (worker.wasStopped || mustStart) await worker.start();
}

/** Every file, statement and command that a step would touch or run. */
export async function dryRun({ actions }: Step, tools: Tools): Promise<string[]> {
  const install = await (await tools.watch()()).install();
  if (install.doubt) throw new Refusal(install.doubt);
  const command = (verb: string) => shellLine(claudeMemCommand(install, [verb]).words);
  const backup = `copy ${install.locations.database} to ${backupFolder(install.locations)}, and keep the newest ${BACKUPS_KEPT} there`;
  const stop = () => `wait for the queue and backfill, and run ${command('stop')}, if the worker runs`;
  const lines = [];
  for (const action of actions) {
    if (action.needsBackup) lines.push(backup);
    if (action.stopsWorker) lines.push(stop());
    lines.push(...(await operationFor(action, install, tools)).lines);
  }
  if (actions.some(({ stopsWorker }) => stopsWorker))
    lines.push(`run ${command('start')}, and note that in ${noteFile(install.locations)}`);
  return [...new Set(lines)];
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
  const { confirm: shown, otherwise = 'See its runbook.' } = repair;
  const change = capitalised(
    typeof shown === 'string'
      ? `to see that it took, ${shown}`
      : `${shown[0]}: ${shown[1](remarksOn(before.view))} → ${shown[1](remarksOn(after.view))}.`,
  );
  const left = await stepFor(repair, after);
  // What only the next session can show, or a choice that leaves another, has done its part.
  const hasMoreToCome = left?.actions.length === 0 && (typeof shown === 'string' || repair.isChoice);
  if (left && !hasMoreToCome)
    throw new Refusal(`It ran, and the fault is still there. ${change} ${otherwise}`);
  requireJudged('It ran', alerts, after);
  const isOpen = left ?? alertsThatAre('too_early', alerts, after)[0];
  return {
    status: 'done',
    text: change + (isOpen ? ' Run check again afterwards, to see what is left.' : ''),
  };
}

/** Looks again, and takes the step if that snapshot calls for it. */
export const takeStep = (repair: Repair, tools: Tools): Promise<Outcome> =>
  guarded(async () => {
    const before = await tools.watch()();
    const step = await stepFor(repair, before);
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
    const install = await before.install();
    if (install.doubt) throw new Refusal(install.doubt);
    if (step.after[0]) throw new Refusal(`Take the step ${step.after[0].id} first.`);
    await apply(step.actions, before, install, tools);
    return confirm(step, before, tools);
  });

/** Any error ends the step, and not the program. */
export const guarded = (work: () => Promise<Outcome>): Promise<Outcome> =>
  work().catch((error: unknown) => ({
    status: 'failed',
    text: error instanceof SourceError ? `${capitalised(error.message)}. ${error.fix}` : errorMessage(error),
  }));
