import { join } from 'node:path';
import { Memo, once, optional, shared, unwrap } from '../base/async.js';
import { attempt } from '../base/errors.js';
import { type Clock, MINUTE, SECOND } from '../base/time.js';
import { habitsOf } from './claude-code/habits.js';
import { createNativeMemoryReader } from './claude-code/native-memory.js';
import { readPlugin } from './claude-code/plugin.js';
import { findOffReasons } from './claude-code/scope.js';
import { Sessions } from './claude-code/sessions.js';
import { type ClaudeSettings, readClaudeSettings } from './claude-code/settings.js';
import { Transcripts } from './claude-code/transcripts.js';
import { type CaptureFacts, readCapture } from './claude-mem/capture.js';
import { Disk } from './claude-mem/disk.js';
import { fallsBack } from './claude-mem/fallback.js';
import {
  readCooldowns,
  readHookFailures,
  readInputLoss,
  readObserverHealth,
} from './claude-mem/health-files.js';
import { createProbe } from './claude-mem/probe.js';
import { createProcessReader } from './claude-mem/processes.js';
import { projectName } from './claude-mem/project-name.js';
import { Registry } from './claude-mem/registry.js';
import { isVersion, releaseHas } from './claude-mem/releases.js';
import { readSettingsFile } from './claude-mem/settings-file.js';
import { LOG_LIFETIME, type Settings, interpretSettings } from './claude-mem/settings.js';
import { StoreAndIndex } from './claude-mem/store-and-index.js';
import { createLogCheck } from './claude-mem/store/damage.js';
import { createExcessReader } from './claude-mem/store/excess.js';
import { type Outbox, readOutbox } from './claude-mem/store/outbox.js';
import { type WorkerAddress, readPidFile, workerAddresses } from './claude-mem/worker-address.js';
import { type RunningWorker, WorkerClient, readHeartbeat } from './claude-mem/worker.js';
import { statFile } from './host/files.js';
import type { Host } from './host/host.js';
import { createLeftoverCounter, uvFolders } from './host/uv.js';
import { type GivenLocations, locate } from './locations.js';
import type { ExporterRecord } from './record/record.js';

const WORKER_TIMEOUT = 2 * SECOND;

export interface SourceOptions extends GivenLocations {
  workerUrl?: string;
  registryUrl: string;
  readsIndex: boolean;
  /** The host's files are out of sight, but for what is mounted. */
  isContainer: boolean;
  host: Host;
  clock: Clock;
  record: ExporterRecord;
}

export interface Budget {
  /** The time that the whole scrape has. */
  total: number;
  /** How long to wait for the registry, a Chroma server or the probe before going on without. */
  network: number;
}

/** Holds what the sources remember between scrapes. Each call of the result is one look, in which nothing is read twice. */
export function createSources(options: SourceOptions) {
  const { host, clock, workerUrl, record, isContainer } = options;
  const mirror = new StoreAndIndex(clock);
  const workerClient = new WorkerClient(clock);
  const readStoreAndIndex = shared(mirror.read.bind(mirror));
  const readWorker = shared(workerClient.read.bind(workerClient));
  const registry = new Registry(options.registryUrl, host.environment, clock);
  const disk = new Disk(clock);
  const transcripts = new Transcripts();
  const sessions = new Sessions(transcripts, clock);
  const [capture, outbox] = [new Memo<CaptureFacts>(), new Memo<Outbox>()];
  const readNativeMemory = createNativeMemoryReader(clock);
  const readProcesses = createProcessReader();
  const readExcess = createExcessReader(clock);
  const isOnlyTheLog = createLogCheck();
  const uvLeftovers = createLeftoverCounter();
  const probe = createProbe(clock);

  return (budget: Budget) => {
    const now = clock();
    const locations = locate(options, host);
    const { dataDir, claudeDir, database } = locations;
    const plugin = once(() => readPlugin(claudeDir));
    const claudeSettings = once(() => readClaudeSettings(locations, host));
    // Hooks get Claude Code's variables, and pass them on to the worker that they start.
    const environment = once(() => attempt(claudeSettings)?.environment ?? host.environment);
    function readSettings(isLocal?: boolean): Settings {
      const installed = attempt(plugin)?.version;
      const file = readSettingsFile(dataDir, environment(), {
        acceptsMark: releaseHas(installed, 'byteOrderMarkInSettings'),
      });
      return interpretSettings(file, installed, environment(), isLocal);
    }
    const settings = once(readSettings);
    const pidFile = once(() => readPidFile(locations));
    const addresses = once((): [WorkerAddress, ...WorkerAddress[]] =>
      workerUrl
        ? [{ url: workerUrl, foundBy: '--worker.url' }]
        : workerAddresses(locations, { ...host, environment: environment() }, pidFile()),
    );
    const processesOf = (answeringPid?: number) =>
      readProcesses({ locations, platform: host.platform, answeringPid, recordedPid: pidFile()?.pid });
    const worker = once(async () => {
      if (attempt(settings)?.exitsWhenIdle)
        return readHeartbeat(dataDir, now, async () => Boolean((await optional(processesOf))?.worker.count));
      return readWorker({
        urls: addresses().map(({ url }) => url),
        database,
        pidFile: pidFile(),
        token: attempt(settings)?.workerToken,
        // A hung worker must leave time for the collectors that only ask it in passing.
        timeoutMs: Math.min(WORKER_TIMEOUT, budget.total / 2),
      });
    });
    const running = async () => (await optional(worker))?.running;
    const runningVersion = async () => [(await running())?.version].find(isVersion);

    const indexSetup = () => ({
      chroma: settings().chroma,
      sweepsAll: attempt(plugin)?.version !== undefined && settings().has('backfillOfAllProjects'),
    });
    const storeAndIndex = once(() =>
      readStoreAndIndex({
        locations,
        index: () => (options.readsIndex ? indexSetup() : undefined),
        mayBeAbsent: attempt(settings)?.isCaptureLocal === false,
        waitMs: budget.network,
      }),
    );
    const store = async () => unwrap((await storeAndIndex()).store);
    const observerHealth = once(() => readObserverHealth(dataDir, now));
    const pluginCopies = async () => {
      const version = await runningVersion();
      return plugin().cached.map((copy) => ({ ...copy, isInUse: copy.isInUse || copy.version === version }));
    };

    return {
      now,
      locations,
      record,
      settings,
      environment,
      /** As the hooks were seen to apply them. */
      settingsInEffect: once(async () => {
        if (settings().isCaptureLocal) return settings();
        const files = [settings().file.path, join(claudeDir, 'settings.json')];
        return fallsBack(files, await optional(store), record) ? readSettings(true) : settings();
      }),
      plugin,
      pluginCopies,
      claudeSettings,
      offReasons: once(() => {
        const found = claudeSettings();
        return (
          found && findOffReasons({ settings: found, plugin: attempt(plugin), claudeDir, host, isContainer })
        );
      }),
      managedDir: host.managedDir,
      isPolicyUnseen: () => isContainer && !attempt(() => statFile(host.managedDir)),
      workerAddress: () => addresses()[0],
      pidFile,
      worker,
      running,
      runningVersion,
      // A provider without a key falls back to Claude, which only the worker knows.
      provider: async () => (await running())?.provider ?? settings().provider,
      store,
      coverage: async () => unwrap((await storeAndIndex()).coverage),
      isOnlyTheLogDamaged: () => isOnlyTheLog(database, now),
      async capture() {
        const found = await store();
        return capture.get([found.tables], now, async () => ({
          facts: await readCapture(
            found,
            database,
            (ids) => transcripts.findHeads(claudeDir, ids).then((heads) => heads && habitsOf(heads)),
            clock(),
          ),
          expiresAt: now + MINUTE,
        }));
      },
      outbox: async () =>
        outbox.get([(await store()).tables], now, async () => ({
          facts: await readOutbox(database),
          expiresAt: Infinity,
        })),
      excess: async () => readExcess(database, await store(), settings(), budget.total),
      observerHealth,
      hookFailures: () => readHookFailures(dataDir, now),
      inputLostAt: () => readInputLoss(dataDir, now),
      cooldowns: () => readCooldowns(dataDir, attempt(observerHealth), now),
      releases: () => registry.read(budget.network),
      probe: (answering: RunningWorker) => probe(answering, budget.network),
      disk: async () =>
        disk.read(
          locations,
          await optional(pluginCopies),
          attempt(settings)?.logLifetime ?? LOG_LIFETIME,
          budget.total,
        ),
      uvLeftovers,
      uvFolders: isContainer ? undefined : uvFolders(host),
      nativeMemory(found: ClaudeSettings) {
        const nameOf = (cwd: string) => projectName(cwd, settings(), host.home);
        return readNativeMemory({ claudeDir, home: host.home, settings: found, nameOf }, budget.total);
      },
      sessions: () =>
        sessions.read(
          { locations, home: host.home, settings: settings(), installedAt: plugin().installedAt },
          budget.total,
        ),
      async processes() {
        const answering = await running();
        return processesOf(answering?.servesOtherStore ? undefined : answering?.pid);
      },
    };
  };
}

export type Sources = ReturnType<typeof createSources>;
export type Facts = ReturnType<Sources>;
