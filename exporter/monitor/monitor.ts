import { isDeepStrictEqual } from 'node:util';
import type { Log } from '../base/log.js';
import { type Render, rendererFor } from '../base/private-text.js';
import { sqliteDriver } from '../base/sqlite-driver.js';
import type { Clock } from '../base/time.js';
import type { Alert } from '../checks/alert.js';
import { databaseBloated } from '../checks/disk/ClaudeMemDatabaseBloated.js';
import type { Collector } from '../collectors/collector.js';
import { createScraper } from '../collectors/scraper.js';
import type { ProjectOptions } from '../metrics/projects.js';
import { State } from '../state/state.js';
import { USUAL_EXCESS } from '../sources/claude-mem/store/excess.js';
import type { Host } from '../sources/host/host.js';
import { untilStill } from '../sources/host/replaced-files.js';
import { closeDatabases } from '../sources/host/sqlite.js';
import { type GivenLocations, locate, recordPlace } from '../sources/locations.js';
import { type Budget, type Scan, type SourceOptions, beginScan } from '../sources/scan.js';
import { type Place, chooseRegistry, placesOf } from './places.js';
import { remember } from './remember.js';
import { Snapshot } from './snapshot.js';

export interface Context {
  host: Host;
  clock: Clock;
  log: Log;
  /** What every report must say of this install. */
  caveat?: string;
  /** In place of the flags with which `fix` would find this install. */
  fixFlags?: string[];
  restoreFrom?: string;
}

export interface MonitorOptions {
  file: string | undefined;
  sources: GivenLocations & { workerUrl?: string; registryUrl?: string; isContainer: boolean };
  collectors: Collector[];
  alerts: Alert[];
  projects: ProjectOptions;
  recordFile: string | undefined;
  notifyUrl: string | undefined;
  statusMaxAge: number;
}

export class Monitor {
  state = new State('', '');
  options!: MonitorOptions;
  configError: string | undefined;
  render!: Render;
  /** Every cache belongs to this object. */
  #sources!: SourceOptions;
  #scrape!: ReturnType<typeof createScraper>;
  #current: Scan | undefined;
  #last: Snapshot | undefined;

  constructor(
    options: MonitorOptions,
    readonly context: Context,
    readonly isOneShot = false,
  ) {
    sqliteDriver();
    this.configure(options);
  }

  /** Takes new settings, and keeps what was read under the old ones wherever that still holds. */
  configure(options: MonitorOptions): void {
    const { host, clock, log } = this.context;
    const { collectors, alerts } = options;
    const registryUrl = chooseRegistry(options);
    const { path, profile } = recordPlace(options.sources, host, options.recordFile);
    if (this.state.path !== path || this.state.claudeDir !== profile) this.state = new State(path, profile);
    const excess = alerts.find(({ name }) => name === databaseBloated.name)?.limits.size ?? Infinity;
    const sources = {
      ...options.sources,
      registryUrl,
      ignoredProjects: options.projects.ignore,
      readsIndex: collectors.some(({ name }) => name === 'index'),
      smallestExcess: excess < USUAL_EXCESS ? excess : undefined,
      host,
      clock,
      state: this.state,
    };
    if (!isDeepStrictEqual(sources, this.#sources)) this.#sources = sources;
    this.render = rendererFor(options.projects.names, host.home);
    this.#scrape = createScraper({ collectors, clock, log, render: this.render, isOneShot: this.isOneShot });
    this.options = options;
    this.#last = undefined;
  }

  dropCaches(): void {
    this.#sources = { ...this.#sources };
    this.configure(this.options);
  }

  places(): Place[] {
    return placesOf(beginScan(this.#sources, { total: 0, network: 0 }), this.options, this.render);
  }

  async snapshot(budget: Budget): Promise<Snapshot> {
    await untilStill(() => locate(this.options.sources, this.context.host).stateDir, budget.network);
    // A scrape that arrives during another shares its scan.
    const isFirst = this.#current === undefined;
    const scan = (this.#current ??= beginScan(this.#sources, budget));
    if (isFirst) this.state.begin(scan.now);
    try {
      const scrape = await this.#scrape(scan, budget.total);
      const snapshot = new Snapshot(this, scan, scrape, this.options.projects, this.#last);
      if (isFirst) remember((this.#last = snapshot));
      return snapshot;
    } finally {
      if (isFirst) {
        this.#current = undefined;
        closeDatabases();
      }
    }
  }
}
