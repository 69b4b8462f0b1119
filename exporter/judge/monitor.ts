import registryUrl from 'registry-url';
import type { Config } from '../commands/config/config.js';
import { httpUrl } from '../base/values.js';
import { UsageError, toSourceError } from '../base/errors.js';
import { sqliteDriver } from '../base/sqlite-driver.js';
import type { Log } from '../base/log.js';
import { type Scraper, createScraper } from '../collectors/scraper.js';
import { createSources } from '../sources/facts.js';
import { publicUrl } from '../sources/host/http-client.js';
import type { Host, Locations } from '../sources/locations.js';
import type { Clock } from '../base/time.js';

export interface Surroundings {
  host: Host;
  clock: Clock;
  log: Log;
}

export interface Place {
  what: string;
  where: string;
  foundBy: string;
}

export interface Monitor {
  scrape: Scraper;
  locations: () => Locations;
  /** What is watched, for the log and the landing page. */
  places: () => Place[];
}

function chooseRegistry({ sources, collectors }: Config): string {
  if (!collectors.some(({ name }) => name === 'registry')) return '';
  const url = sources.registryUrl ?? httpUrl.parse(registryUrl(), '');
  if (!url)
    throw new UsageError(
      `npm's registry setting must be ${httpUrl.accepts}. Correct it, or set --registry.url.`,
    );
  return url;
}

/** Wires the sources to the collectors, as the config asks. */
export function createMonitor(config: Config, { host, clock, log }: Surroundings): Monitor {
  sqliteDriver();
  const { collectors, projects } = config;
  const registry = chooseRegistry(config);
  const readsIndex = collectors.some(({ name }) => name === 'index');
  const sources = createSources({ ...config.sources, registryUrl: registry, readsIndex, host, clock });
  const glance = () => sources({ total: 0, network: 0 });

  function workerPlace(): Place {
    try {
      const { url, foundBy } = glance().workerAddress();
      return { what: 'worker', where: publicUrl(url), foundBy };
    } catch (error) {
      return { what: 'worker', where: 'unknown', foundBy: toSourceError(error).message };
    }
  }

  return {
    scrape: createScraper({ collectors, sources, projects, clock, log }),
    locations: () => glance().locations,
    places() {
      const { dataDir, claudeDir, foundBy } = glance().locations;
      const registryBy = config.sources.registryUrl ? '--registry.url' : "npm's settings";
      return [
        { what: 'data dir', where: dataDir, foundBy: foundBy.dataDir },
        { what: "Claude Code's dir", where: claudeDir, foundBy: foundBy.claudeDir },
        workerPlace(),
        ...(registry ? [{ what: 'registry', where: publicUrl(registry), foundBy: registryBy }] : []),
      ];
    },
  };
}
