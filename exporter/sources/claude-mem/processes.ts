import { join } from 'node:path';
import { isSameFile } from '../host/files.js';
import type { Locations } from '../locations.js';
import { type ProcessEntry, cannotSee, createProcLister, listFromPs } from '../host/process-table.js';

export const ROLES = ['worker', 'chroma', 'observer'] as const;
export type ProcessFacts = Record<(typeof ROLES)[number], { count: number; residentBytes: number }>;

export interface ProcessQuestion {
  locations: Locations;
  platform: NodeJS.Platform;
  /** From the worker's own answer. */
  answeringPid: number | undefined;
  /** From the pid file, which may be stale. */
  recordedPid: number | undefined;
}

// Hooks run the same script with other arguments.
const isDaemon = ({ command }: ProcessEntry) => /worker-service\.cjs"?( --daemon)?$/.test(command);
const isChroma = ({ command }: ProcessEntry) => command.includes('chroma-mcp');
const isClaude = ({ command }: ProcessEntry) =>
  /(^|\/)claude( |$)|\/claude(-code|-agent-sdk)?\/(cli\.js|versions\/)/.test(command);

function findRoles(all: ProcessEntry[], { locations, answeringPid, recordedPid }: ProcessQuestion) {
  const { dataDir, claudeDir } = locations;
  const indexOf = ({ command }: ProcessEntry) => / --data-dir[ =](.*?)( --|$)/.exec(command)?.[1];
  const usesOurIndex = (entry: ProcessEntry) => isSameFile(indexOf(entry) ?? '', join(dataDir, 'chroma'));
  const chromas = all.filter(isChroma);
  // Two installs can share one copy of the plugin; the Chroma that a worker started tells them apart.
  const otherWorkers = new Set(
    chromas.filter((entry) => indexOf(entry) && !usesOurIndex(entry)).map(({ parent }) => parent),
  );
  const worker = all.filter(
    (entry) =>
      entry.pid === answeringPid ||
      (isDaemon(entry) &&
        (entry.pid === recordedPid ||
          (entry.command.includes(join(claudeDir, 'plugins')) && !otherWorkers.has(entry.pid)))),
  );
  const workerPids = new Set(worker.map(({ pid }) => pid));

  const chromaPids = new Set(
    chromas
      .filter((entry) => usesOurIndex(entry) || (!indexOf(entry) && workerPids.has(entry.parent)))
      .map(({ pid }) => pid),
  );
  // A set's iterator meets what is added on the way, so this reaches every descendant.
  for (const ancestor of chromaPids) {
    for (const { pid, parent } of all) if (parent === ancestor) chromaPids.add(pid);
  }
  // An observer that outlived its worker still sits in the observer's folder.
  const observer = all.filter(
    (entry) =>
      isClaude(entry) &&
      (workerPids.has(entry.parent) || isSameFile(entry.cwd() ?? '', join(dataDir, 'observer-sessions'))),
  );
  return { worker, chroma: all.filter(({ pid }) => chromaPids.has(pid)), observer };
}

const total = (entries: ProcessEntry[]) => ({
  count: entries.length,
  residentBytes: entries.reduce((sum, entry) => sum + entry.residentBytes(), 0),
});

export function createProcessReader(): (question: ProcessQuestion) => Promise<ProcessFacts> {
  // Only a running worker shows whether we are shut in a container, so the last finding stands while it is stopped.
  let isShutIn = false;
  const listFromProc = createProcLister((entry) => isDaemon(entry) || isChroma(entry) || isClaude(entry));
  return async (question) => {
    const { platform, answeringPid } = question;
    if (platform === 'win32') throw cannotSee('Windows is not supported');
    const all = await (platform === 'linux' ? listFromProc() : listFromPs());
    if (answeringPid !== undefined) isShutIn = !all.some(({ pid }) => pid === answeringPid);
    if (isShutIn) throw cannotSee('the worker answered, but its process was not listed');
    const { worker, chroma, observer } = findRoles(all, question);
    return { worker: total(worker), chroma: total(chroma), observer: total(observer) };
  };
}
