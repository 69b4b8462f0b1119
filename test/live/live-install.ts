import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { eventually, freePort } from '../support/scratch.js';
import { Exporter } from './exporter.js';
import { editJson, readJson } from './files.js';
import { Home } from './home.js';
import { RELEASES } from './tools.js';
import { Upstream } from './upstream.js';

export const PLUGIN = 'claude-mem@thedotmack';
export const [BROKEN, ...SOUND] = RELEASES;
export const NEWEST = RELEASES.at(-1);

function killIfAlive(pid) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

/** The processes of this namespace that were started with the given home. */
const processesOf = (home) =>
  fs.readdirSync('/proc').filter((pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`HOME=${home.path}`);
    } catch {
      return false;
    }
  });

/** A real claude-mem in a scratch home, installed by the real `claude` and `npx`. */
export class LiveInstall {
  async prepare(version, settings) {
    this.upstream = await Upstream.start();
    this.upstream.publish(version);
    this.home = new Home(this.upstream);
    this.exporter = new Exporter(this.home, this.upstream.registry);
    const port = await freePort();
    this.url = `http://127.0.0.1:${port}`;
    editJson(this.home.settings, { CLAUDE_MEM_WORKER_PORT: String(port), ...settings });
    // The worker and its children are detached, and would go on writing to the home while it is deleted.
    onTestFinished(() =>
      eventually(() => {
        const running = processesOf(this.home);
        for (const pid of running) killIfAlive(Number(pid));
        expect(running).toEqual([]);
      }),
    );
  }

  async addPlugin(scope = 'user', cwd = this.home.path) {
    await this.home.shell('claude plugin marketplace add thedotmack/claude-mem');
    await this.home.shell(`claude plugin install ${PLUGIN} --scope ${scope}`, cwd);
  }

  /** Claude Code brings the plugin without its packages. */
  async addPackages() {
    await this.home.shell('npx claude-mem repair');
  }

  async worker(command) {
    const stopping = command === 'stop' && this.workerPid;
    await this.home.shell(`npx claude-mem ${command}`);
    // `stop` returns once the port is free. The worker closes its index and its database after that.
    if (stopping) await eventually(() => expect(fs.existsSync(`/proc/${stopping}`)).toBe(false));
    else await this.workerReady();
  }

  workerReady() {
    return eventually(async () => expect((await fetch(`${this.url}/api/readiness`)).status).toBe(200));
  }

  get workerPid() {
    return readJson(join(this.home.dataDir, 'worker.pid')).pid;
  }

  async askWorker(route) {
    return (await fetch(`${this.url}/api/${route}`)).json();
  }

  /** By the worker's own count. */
  async stored() {
    return (await this.askWorker('stats')).database;
  }

  untilStored(kind, count) {
    return eventually(async () => expect((await this.stored())[kind], kind).toBeGreaterThanOrEqual(count));
  }

  /** Takes a lock, which only the releases with a write-ahead log can bear. */
  async sql(...statements) {
    const words = ['-json', '-cmd', '.timeout 10000', this.home.database, ...statements];
    const { stdout, stderr } = await this.home.run('sqlite3', words);
    expect(stderr).toBe('');
    return JSON.parse(stdout || '[]');
  }

  /** The rows that claude-mem's search puts first. `type` is `observations`, `sessions` or `prompts`. */
  async found(type, query, more) {
    const words = new URLSearchParams({ type, query, format: 'json', orderBy: 'relevance', ...more });
    return (await this.askWorker(`search?${words}`))[type];
  }

  async deleteDatabase() {
    await this.worker('stop');
    for (const suffix of ['', '-wal', '-shm']) fs.rmSync(this.home.database + suffix, { force: true });
  }

  setEmbedderDown(isDown) {
    const flag = join(this.home.path, 'embedder-down');
    if (isDown) fs.writeFileSync(flag, '');
    else fs.rmSync(flag);
  }
}
