import fs from 'node:fs';
import { join, sep } from 'node:path';
import { forEachYielding } from '../../base/async.js';
import { SourceError } from '../../base/errors.js';
import { type Clock, DAY } from '../../base/time.js';
import { Walk } from '../host/background.js';
import { ifPresent, listFolder, signature, statFile } from '../host/files.js';
import type { Locations } from '../locations.js';
import { isObserverFolder } from '../claude-code/transcript-head.js';

export const LOG_LIFETIME = 30 * DAY;
export const COPY_LIFETIME = 14 * DAY;
const BLOCK_BYTES = 512;

export const COMPONENTS = ['database', 'index', 'logs', 'backups', 'other'] as const;
type Component = (typeof COMPONENTS)[number];

export interface Usage {
  bytes: number;
  files: number;
  /** The part of `bytes` that nothing will read again. */
  deadBytes: number;
}

export interface DiskFacts {
  components: Record<Component, Usage>;
  observerTranscripts: Usage;
  pluginCopies: Map<string, Usage>;
  filesystem: { available: number; size: number };
}

interface Entry {
  /** Below the root of the walk, with forward slashes. Empty for the root. */
  name: string;
  stats: fs.Stats;
}

/** Like `du`: follows no link below the root, and meets a hard-linked file once. */
function* entriesUnder(root: string): Generator<Entry> {
  const linked = new Set<number>();
  const names = [''];
  for (let name = names.pop(); name !== undefined; name = names.pop()) {
    const path = `${root}${sep}${name}`;
    const stats = ifPresent(path, () => fs.lstatSync(path));
    if (!stats) continue;
    if (stats.isDirectory()) {
      for (const child of listFolder(path)) names.push(name ? `${name}/${child.name}` : child.name);
    } else if (stats.nlink > 1) {
      if (linked.has(stats.ino)) continue;
      linked.add(stats.ino);
    }
    yield { name, stats };
  }
}

const noUsage = (): Usage => ({ bytes: 0, files: 0, deadBytes: 0 });

function add(usage: Usage, stats: fs.Stats, deadBefore = -Infinity): void {
  const bytes = stats.blocks * BLOCK_BYTES;
  usage.bytes += bytes;
  if (stats.isDirectory()) return;
  usage.files++;
  if (stats.mtimeMs < deadBefore) usage.deadBytes += bytes;
}

function componentOf(name: string): Component {
  if (/^claude-mem\.db(-wal|-shm|-journal)?$/.test(name)) return 'database';
  if (/^chroma($|\/|-sync-state\.json$)/.test(name)) return 'index';
  if (/^logs($|\/)/.test(name)) return 'logs';
  return /^(backups($|\/)|claude-mem\.db\.bak-)/.test(name) ? 'backups' : 'other';
}

/** Age goes by the last write: a log's name carries the day its worker started, which can be months earlier. */
function lifetimeOf(name: string): number {
  if (/^logs\/[^/]*\.log$/.test(name)) return LOG_LIFETIME;
  return /^(claude-mem\.db\.bak-|backups\/claude-mem-pre-)[^/]*$/.test(name) ? COPY_LIFETIME : Infinity;
}

/** Differs once a log, a migration copy or the whole index has been added or deleted. */
function fingerprintOf(dataDir: string): string {
  return listFolder(dataDir)
    .map(({ name }) => {
      const component = componentOf(name);
      if (component === 'logs' || component === 'backups')
        return signature(ifPresent(join(dataDir, name), (path) => fs.lstatSync(path)));
      return component === 'index' ? name : '';
    })
    .join('');
}

async function measureDataDir(dataDir: string, now: number) {
  const components = {
    database: noUsage(),
    index: noUsage(),
    logs: noUsage(),
    backups: noUsage(),
    other: noUsage(),
  };
  let filesVisited = 0;
  await forEachYielding(entriesUnder(dataDir), ({ name, stats }) => {
    filesVisited++;
    add(components[componentOf(name)], stats, now - lifetimeOf(name));
  });
  return { components, filesVisited };
}

async function measureFolders(folders: string[], deadBefore?: number) {
  const usage = noUsage();
  let filesVisited = 0;
  for (const folder of folders) {
    await forEachYielding(entriesUnder(folder), ({ stats }) => {
      filesVisited++;
      add(usage, stats, deadBefore);
    });
  }
  return { ...usage, filesVisited };
}

export class Disk {
  readonly #dataDir: Walk<Awaited<ReturnType<typeof measureDataDir>>>;
  readonly #transcripts: Walk<Usage & { filesVisited: number }>;
  #copies = new Map<string, Walk<Usage & { filesVisited: number }>>();

  constructor(private readonly clock: Clock) {
    this.#dataDir = new Walk('the walk of the data dir', clock);
    this.#transcripts = new Walk('the walk of observer transcripts', clock);
  }

  async read({ dataDir, claudeDir }: Locations, pluginFolders: string[], waitMs: number): Promise<DiskFacts> {
    const volume = statFile(dataDir)?.isDirectory() && ifPresent(dataDir, (path) => fs.statfsSync(path));
    if (!volume) {
      throw new SourceError(
        `there is no folder ${dataDir}`,
        'Install claude-mem and use it once, or set --data-dir.',
      );
    }
    const now = this.clock();
    const projects = join(claudeDir, 'projects');
    const observerFolders = () =>
      listFolder(projects)
        .filter(({ name }) => isObserverFolder(name))
        .map(({ name }) => join(projects, name));
    this.#copies = new Map(
      pluginFolders.map((path) => [
        path,
        this.#copies.get(path) ?? new Walk(`the walk of ${path}`, this.clock),
      ]),
    );
    const [{ components }, observerTranscripts, copies] = await Promise.all([
      this.#dataDir.read(() => measureDataDir(dataDir, now), waitMs, fingerprintOf(dataDir)),
      this.#transcripts.read(() => measureFolders(observerFolders(), now - LOG_LIFETIME), waitMs),
      Promise.all(
        [...this.#copies].map(
          async ([path, walk]) => [path, await walk.read(() => measureFolders([path]), waitMs)] as const,
        ),
      ),
    ]);
    return {
      components,
      observerTranscripts,
      pluginCopies: new Map(copies),
      filesystem: { available: volume.bavail * volume.bsize, size: volume.blocks * volume.bsize },
    };
  }
}
