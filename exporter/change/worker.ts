// Stops and starts the worker. Its route and its commands report success either way, so only what is seen counts.
import { optional } from '../base/async.js';
import { Refusal, attempt } from '../base/errors.js';
import { MINUTE, SECOND } from '../base/time.js';
import { isVersion, releaseHas } from '../sources/claude-mem/releases.js';
import { publicUrl, requestJson } from '../sources/host/http-client.js';
import type { Install, WorkerState } from '../sources/install.js';
import { WORK_POLL, untilIdle } from './idle.js';
import { noteTime } from './settings-file.js';
import type { Command, Tools } from './tools.js';

/** A shutdown can take 36 seconds. */
const PATIENCE = { exit: 45 * SECOND, start: MINUTE };
const POLL = SECOND / 2;
const MOST_STOPS = 3;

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

function startCommand(install: Install, release: string | undefined): Command {
  const command = claudeMemCommand(install, ['start'], release);
  const environment = { ...command.environment, CLAUDE_MEM_WORKER_PORT: new URL(install.workerUrl).port };
  return { ...command, environment, timeLimit: 2 * MINUTE };
}

const isGone = ({ state, processes }: WorkerState) => state === 'stopped' && processes.length === 0;
const has = ({ running, processes }: WorkerState, pid?: number) =>
  running?.pid === pid || processes.some((one) => one.pid === pid);
/** A hook can start the next worker between two polls. */
const isReplaced = (old: WorkerState, { running }: WorkerState) => !!running && !has(old, running.pid);

export class Worker {
  /** Set once it may have been stopped, and so must be started again. */
  wasStopped = false;
  #pids: number[] = [];
  /** The time of the last row when it was last found idle. */
  #idleAt: number | undefined;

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

  async finishWork(): Promise<void> {
    if (!isGone(await this.#ask())) this.requireStartable();
    const ask = async () =>
      [await this.#ask()].find((found) => !isGone(found) && (!this.isHung || found.running));
    this.#idleAt = await untilIdle(this.tools, this.install, ask, this.#idleAt);
  }

  /** Called before each action that needs it, since any hook starts a stopped worker. */
  async stop(): Promise<void> {
    for (let stops = 0; !isGone(await this.#ask()); stops++) {
      if (stops === MOST_STOPS)
        throw new Refusal('Something starts the worker again at once. Close Claude Code, and try again.');
      await this.finishWork();
      const old = await this.#ask();
      this.wasStopped = true;
      // Not `npx claude-mem stop`, which looks for the worker by the terminal's settings, and can hang.
      if (old.running) {
        const request = { post: {}, headers: old.running.headers, timeout: 5 * SECOND, limit: 0 };
        await requestJson(`${publicUrl(old.running.url)}/api/admin/shutdown`, request).catch(() => undefined);
      } else if (this.isHung) await this.#end(old);
      if (!(await this.#until(PATIENCE.exit, (now) => isGone(now) || isReplaced(old, now))))
        throw new Refusal('The worker did not stop. Close Claude Code, and try again.');
      this.tools.say('Stopped the worker.');
    }
  }

  /** Before a write to the database. True where a worker runs that waits for our lock. Any other is stopped. */
  async shareOrStop(): Promise<boolean> {
    const version = (await this.#ask()).running?.version;
    if (isVersion(version) && releaseHas(version, 'waitsForLock')) return true;
    await this.stop();
    return false;
  }

  /** A hung worker ignores HTTP. A frozen one needs SIGKILL. */
  async #end(hung: WorkerState): Promise<void> {
    const own = (now: WorkerState) => now.processes.filter(({ pid, isWorker }) => isWorker && has(hung, pid));
    if (own(hung).length === 0)
      throw new Refusal("No process shows that it is claude-mem's worker. End what holds its port yourself.");
    for (const signal of ['SIGTERM', 'SIGKILL']) {
      for (const { pid } of own(await this.#ask())) attempt(() => process.kill(pid, signal));
      this.tools.say(`Sent ${signal} to the hung worker.`);
      if (await this.#until(5 * SECOND, (now) => own(now).length === 0)) return;
    }
  }

  requireStartable(): void {
    if (this.install.isPluginOff)
      throw new Refusal('No worker starts while the plugin is off. Take the step enable-plugin first.');
    if (!this.install.settings.hooksStartWorker)
      throw new Refusal(
        'With CLAUDE_MEM_WORKER_AUTOSTART off, nothing of ours would start the worker. Stop it with your own process manager, take this step, and start it again.',
      );
    claudeMemCommand(this.install, []);
  }

  async start(): Promise<void> {
    const answers = (found: WorkerState) => found.running?.isReady === true;
    if (await this.#until(POLL, ({ state }) => state !== 'stopped')) return;
    const { install } = this;
    const startWith = (release?: string) => this.tools.run(startCommand(install, release));
    // An upgrade has changed the release, and npm may not have the new one yet.
    const release = await optional(async () => (await (await this.tools.watch()()).install()).release);
    if (!release || release === install.release) await startWith(install.release);
    else await startWith(release).catch(() => startWith(install.release));
    const hasStarted = await this.#until(PATIENCE.start, answers);
    noteTime(install, 'restartedAt');
    if (!hasStarted)
      throw new Refusal("The worker did not start. The newest file in claude-mem's logs folder says why.");
    this.tools.say('Started the worker.');
  }
}
