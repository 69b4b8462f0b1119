// Waits until the worker can be stopped. Its queue is in memory, and dies with it.
import { Refusal } from '../base/errors.js';
import { counted } from '../base/text.js';
import { MINUTE, SECOND, hasElapsed, roughDuration } from '../base/time.js';
import { index, store } from '../checks/series.js';
import type { View } from '../metrics/expression.js';
import { statFile } from '../sources/host/files.js';
import type { Install, WorkerState } from '../sources/install.js';
import type { Tools } from './tools.js';

/** Queued work waits 3 minutes for the slot of an idle observer. */
const PATIENCE = { progress: 4 * MINUTE, work: 15 * MINUTE, lastAnswers: 30 * SECOND, hook: 15 * SECOND };
/** An item can leave the queue before the model has answered it. */
const LAST_ANSWERS = "the observer's last answers";
export const WORK_POLL = 5 * SECOND;

/** In words. Undefined where none is left. */
function workLeft({ running }: WorkerState, view: View): string | undefined {
  const queued = running?.isReady === false ? 0 : running?.queueDepth;
  if (queued === undefined) return 'the worker to say what it has queued';
  // A stop during backfill strands the rows that a live write has passed.
  const rate = view.first(index.backfillRate.and(index.lastBackfill.age().shorterThan(MINUTE)))?.value;
  const rows = rate && view.first(index.totals.where({ state: ['backlog', 'stranded'] }).sumBy())?.value;
  const duration = rate && rows ? (rows / rate) * SECOND : 0;
  if (duration > PATIENCE.work)
    throw new Refusal(`Backfill has about ${roughDuration(duration)} left. Take this step after it.`);
  const parts = [queued && counted(queued, 'queued item'), rows && `${counted(rows, 'row')} of backfill`];
  return parts.filter(Boolean).join(' and ') || undefined;
}

/**
 * Waits for as long as the work shrinks. `ask` gives undefined once there is no worker to wait for.
 * Takes and gives the time of the last row at which the worker was found idle.
 */
export async function untilIdle(
  tools: Tools,
  install: Install,
  ask: () => Promise<WorkerState | undefined>,
  idleAt: number | undefined,
): Promise<number | undefined> {
  const snapshot = tools.watch();
  const byHand = `To drop that work knowingly, run \`npx claude-mem@${install.release ?? 'latest'} stop\` with CLAUDE_MEM_WORKER_PORT set to ${new URL(install.workerUrl).port}, and then this step.`;
  for (let waited = 0, changedAt = 0, last = '', rowBefore = 0; ; waited += WORK_POLL) {
    tools.interruption.throwIfAborted();
    const { view } = await snapshot();
    const found = await ask();
    if (!found) return idleAt;
    if (found.running?.servesOtherStore)
      throw new Refusal('The worker on this port serves another data dir. See ClaudeMemWorkerStoreMismatch.');
    if (found.running?.isReady && !statFile(install.locations.database))
      throw new Refusal(`The database was deleted, and the worker may hold its last copy open. ${byHand}`);

    const lastRow = view.first(store.lastStored.maxBy())?.value ?? 0;
    // A session at work has an empty queue between its tool calls, so each new row starts the wait again.
    if (lastRow !== rowBefore) [rowBefore, changedAt] = [lastRow, waited];
    // A hook that starts a worker waits for it, and only then hands it the prompt or the tool call.
    const isNew = !hasElapsed(found.running?.startedAt ?? 0, install.clock(), PATIENCE.hook);
    const mayAnswer = waited > 0 || isNew || (view.now - lastRow * SECOND < MINUTE && lastRow !== idleAt);
    const work = workLeft(found, view);
    if (!work && (!mayAnswer || (last === LAST_ANSWERS && waited - changedAt >= PATIENCE.lastAnswers)))
      return lastRow;
    if ((work ?? LAST_ANSWERS) !== last) {
      [last, changedAt] = [work ?? LAST_ANSWERS, waited];
      tools.say(`Waiting for ${last}.`);
    }
    if (waited - changedAt >= PATIENCE.progress || waited >= PATIENCE.work)
      throw new Refusal(
        `The worker was still busy after ${roughDuration(waited)}. Close Claude Code, and try again. ${byHand}`,
      );
    await tools.pause(WORK_POLL);
  }
}
