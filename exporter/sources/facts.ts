import { once, optional, shared, unwrap } from '../base/async.js';
import { type Clock, SECOND } from '../base/time.js';
import { readClaudeSettings } from './claude-code/settings.js';
import { Disk } from './claude-mem/disk.js';
import { readHealthFiles } from './claude-mem/health-files.js';
import { StoreAndIndex } from './claude-mem/store-and-index.js';
import { type GivenLocations, type Host, locate } from './locations.js';
import { createNativeMemoryReader } from './claude-code/native-memory.js';
import { readPlugin } from './claude-code/plugin.js';
import { createProbe } from './claude-mem/probe.js';
import { createProcessReader } from './claude-mem/processes.js';
import { Registry } from './claude-mem/registry.js';
import { isVersion } from './claude-mem/releases.js';
import { readSettings } from './claude-mem/settings.js';
import { Sessions } from './claude-code/sessions.js';
import { type WorkerAddress, readPidFile, workerAddresses } from './claude-mem/worker-address.js';
import { WorkerClient } from './claude-mem/worker.js';

const WORKER_TIMEOUT = 2 * SECOND;

export interface SourceOptions extends GivenLocations {
  workerUrl?: string;
  registryUrl: string;
  readsIndex: boolean;
  host: Host;
  clock: Clock;
}

export interface Budget {
  /** The time that the whole scrape has. */
  total: number;
  /** How long to wait for the registry, a Chroma server or the probe before going on without. */
  network: number;
}

/** Holds what the sources remember between scrapes. Each call of the result is one look, in which nothing is read twice. */
export function createSources(options: SourceOptions) {
  const { host, clock, workerUrl } = options;
  const mirror = new StoreAndIndex(clock);
  const workerClient = new WorkerClient(clock);
  const readStoreAndIndex = shared(mirror.read.bind(mirror));
  const readWorker = shared(workerClient.read.bind(workerClient));
  const registry = new Registry(options.registryUrl, host.environment, clock);
  const disk = new Disk(clock);
  const sessions = new Sessions(clock);
  const readNativeMemory = createNativeMemoryReader(clock);
  const readProcesses = createProcessReader();
  const probe = createProbe(clock);

  return (budget: Budget) => {
    const locations = locate(options, host);
    const settings = once(() => readSettings(locations.dataDir, host.environment));
    const plugin = once(() => readPlugin(locations.claudeDir));
    const pidFile = once(() => readPidFile(locations));
    const addresses = once((): [WorkerAddress, ...WorkerAddress[]] =>
      workerUrl ? [{ url: workerUrl, foundBy: '--worker.url' }] : workerAddresses(locations, host, pidFile()),
    );
    const storeAndIndex = once(() =>
      readStoreAndIndex(
        locations,
        () => (options.readsIndex ? settings().chroma : undefined),
        budget.network,
      ),
    );
    const worker = once(async () =>
      readWorker({
        urls: addresses().map(({ url }) => url),
        database: locations.database,
        pidFile: pidFile(),
        // A hung worker must leave time for the collectors that only ask it in passing.
        timeout: Math.min(WORKER_TIMEOUT, budget.total / 2),
      }),
    );

    return {
      locations,
      workerAddress: () => addresses()[0],
      settings,
      plugin,
      pidFile,
      worker,
      runningVersion: async () => [(await optional(worker))?.version].find(isVersion),
      store: async () => (await storeAndIndex()).store,
      coverage: async () => unwrap((await storeAndIndex()).coverage),
      claudeSettings: once(() => readClaudeSettings(locations, host)),
      healthFiles: () => readHealthFiles(locations.dataDir),
      releases: () => registry.read(budget.network),
      probe: (url: string) => probe(url, budget.network),
      disk: (pluginFolders: string[]) => disk.read(locations, pluginFolders, budget.total),
      nativeMemory: () => readNativeMemory(locations.claudeDir, budget.total),
      sessions: () =>
        sessions.read(
          {
            locations,
            home: host.home,
            excludedProjects: settings().excludedProjects,
            installedAt: plugin().installedAt,
          },
          budget.total,
        ),
      processes: async () => {
        const running = await optional(worker);
        return readProcesses({
          locations,
          platform: host.platform,
          answeringPid: running?.servesOtherStore ? undefined : running?.pid,
          recordedPid: pidFile()?.pid,
        });
      },
    };
  };
}

export type Sources = ReturnType<typeof createSources>;
export type Facts = ReturnType<Sources>;
