// Stops and starts the worker. claude-mem's own commands exit 0 either way, so only what is seen counts.
import { optional } from '../base/async.js';
import { attempt } from '../base/errors.js';
import { counted } from '../base/text.js';
import { MINUTE, SECOND, roughDuration } from '../base/time.js';
import { index, store } from '../checks/series.js';
import type { View } from '../metrics/expression.js';
import { noteFile } from '../sources/claude-mem/fix-notes.js';
import type { Install, WorkerState } from '../sources/install.js';
import { Refusal } from './refusal.js';
import { setInJsonFile } from './settings-file.js';
import type { Command, Tools } from './tools.js';

/** A shutdown can take 36 seconds, and queued work waits 3 minutes for the slot of an idle observer. */
const PATIENCE = {
  progress: 4 * MINUTE,
  work: 15 * MINUTE,
  lastAnswers: 30 * SECOND,
  exit: 45 * SECOND,
  start: MINUTE,
};
/** An item can leave the queue before the model has answered it. */
const LAST_ANSWERS = "the observer's last answers";
const POLL = SECOND / 2;
const WORK_POLL = 5 * SECOND;

export function claudeMemCommand(install: Install, words: string[], release = install.release): Command {
  // With no version, npx takes whichever it has or can fetch, and `repair` installs that one.
  if (!release) throw new Refusal('It is not known which release is installed, so none can be run.');
  return {
    words: ['npx', '--yes', `claude-mem@${release}`, ...words],
    environment: install.environment,
    folder: install.home,
    timeLimit: 10 * MINUTE,
  };
}

function onPort(install: Install, verb: string, url: string): Command {
  const command = claudeMemCommand(install, [verb]);
  const environment = { ...command.environment, CLAUDE_MEM_WORKER_PORT: new URL(url).port };
  return { ...command, environment, timeLimit: 2 * MINUTE };
}

const isGone = ({ state, processes }: WorkerState) => state === 'stopped' && processes.length === 0;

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

export class Worker {
  /** Set once it may have been stopped, and so must be started again. */
  wasStopped = false;
  #pids: number[] = [];
  /** The time of the last row when it was last found idle. */
  #settledAt: number | undefined;

  constructor(
    private readonly tools: Tools,
    private readonly install: Install,
    /** Whether the verdict is that it hangs. One slow answer is no reason to end it. */
    private readonly isHung: boolean,
  ) {}

  async #ask(): Promise<WorkerState> {
    const found = await this.install.askWorker(this.#pids);
    this.#pids = found.processes.map(({ pid }) => pid);
    return found;
  }

  async #until(limit: number, isReached: (found: WorkerState) => boolean): Promise<boolean> {
    for (let waited = 0; waited < limit; waited += POLL) {
      const found = await optional(() => this.#ask());
      if (found && isReached(found)) return true;
      // A request that gets no answer has taken its own time.
      if (found?.state === 'hung') waited += WORK_POLL;
      await this.tools.pause(POLL);
    }
    return false;
  }

  /** Waits for as long as its work shrinks. Its queue is in memory, and dies with it. */
  async finishWork(): Promise<WorkerState> {
    const snapshot = this.tools.watch();
    const byHand = `To drop that work knowingly, run \`npx claude-mem@${this.install.release ?? 'VERSION'} stop\` with CLAUDE_MEM_WORKER_PORT set to ${new URL(this.install.workerUrl).port}, and then this step.`;
    for (let waited = 0, changedAt = 0, last = ''; ; waited += WORK_POLL) {
      this.tools.interruption.throwIfAborted();
      const { view } = await snapshot();
      const found = await this.#ask();
      if (isGone(found) || (this.isHung && !found.running)) return found;
      if (found.running?.servesOtherStore)
        throw new Refusal(
          'The worker on this port serves another data dir. See ClaudeMemWorkerStoreMismatch.',
        );
      if (found.running?.isReady && !this.install.hasDatabase)
        throw new Refusal(`The database was deleted, and the worker may hold its last copy open. ${byHand}`);

      const lastRow = view.first(store.lastStored.maxBy())?.value ?? 0;
      const isStirring = waited > 0 || (view.now - lastRow * SECOND < MINUTE && lastRow !== this.#settledAt);
      const work = workLeft(found, view);
      if (!work && (!isStirring || (last === LAST_ANSWERS && waited - changedAt >= PATIENCE.lastAnswers))) {
        this.#settledAt = lastRow;
        return found;
      }
      if ((work ?? LAST_ANSWERS) !== last) {
        [last, changedAt] = [work ?? LAST_ANSWERS, waited];
        this.tools.say(`Waiting for ${last}.`);
      }
      if (waited - changedAt >= PATIENCE.progress || waited >= PATIENCE.work)
        throw new Refusal(`Waited in vain for ${last}. Close Claude Code, and try again. ${byHand}`);
      await this.tools.pause(WORK_POLL);
    }
  }

  /** Called before each action that needs it, since any hook starts a stopped worker. */
  async stop(): Promise<void> {
    if (isGone(await this.#ask())) return;
    this.requireStartable();
    const { running, processes } = await this.finishWork();
    const command = running && onPort(this.install, 'stop', running.url);
    this.wasStopped = true;
    if (command) await this.tools.run(command);
    else await this.#end(processes);
    if (!(await this.#until(PATIENCE.exit, isGone)))
      throw new Refusal('The worker did not stop. Close Claude Code, and try again.');
    this.tools.say('Stopped the worker.');
  }

  /** A hung worker heeds no request, and a frozen one no signal but the last. */
  async #end(processes: WorkerState['processes']): Promise<void> {
    const own = () => processes.filter(({ isWorker }) => isWorker);
    if (own().length === 0)
      throw new Refusal("No process shows that it is claude-mem's worker. End what holds its port yourself.");
    for (const signal of ['SIGTERM', 'SIGKILL']) {
      for (const { pid } of own()) attempt(() => process.kill(pid, signal));
      this.tools.say(`Sent ${signal} to the hung worker.`);
      if (await this.#until(5 * SECOND, isGone)) return;
      ({ processes } = await this.#ask());
    }
  }

  requireStartable(): void {
    if (this.install.isPluginOff)
      throw new Refusal('No worker starts while the plugin is off. Take the step enable-plugin first.');
    claudeMemCommand(this.install, []);
  }

  async start(): Promise<void> {
    const answers = (found: WorkerState) => found.running?.isReady === true;
    if (await this.#until(POLL, ({ state }) => state !== 'stopped')) return;
    const { install } = this;
    const startWith = (release?: string) =>
      this.tools.run(onPort({ ...install, release }, 'start', install.workerUrl));
    // An upgrade has changed the release, and npm may not have the new one yet.
    const release = await optional(async () => (await (await this.tools.watch()()).install()).release);
    if (!release || release === install.release) await startWith(install.release);
    else await startWith(release).catch(() => startWith(install.release));
    const hasStarted = await this.#until(PATIENCE.start, answers);
    setInJsonFile(noteFile(install.locations), ['restartedAt'], install.clock());
    if (!hasStarted)
      throw new Refusal("The worker did not start. The newest file in claude-mem's logs folder says why.");
    this.tools.say('Started the worker.');
  }
}
