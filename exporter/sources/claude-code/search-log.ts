// Claude Code keeps a small log for each launch of claude-mem's search server. It holds no query and no result.
import { basename, join, sep } from 'node:path';
import { z } from 'zod';
import { forEachYielding } from '../../base/async.js';
import { WEEK, unlessFuture } from '../../base/time.js';
import { inBackground, untilChanged } from '../cache.js';
import { MIB, fileInputs, listFolder, parseJson, readHead, statFile } from '../host/files.js';
import type { Host } from '../host/host.js';
import { walkSchedule } from '../host/walks.js';
import { projectFolders } from './transcripts.js';

interface Attempt {
  at: number;
  /** A call that fails by the model's arguments, or is interrupted, is no fault of the install. */
  outcome: 'ok' | 'failed' | 'misused';
}

interface Launch {
  connections: Attempt[];
  calls: Attempt[];
  writtenAt: number;
}

const logLine = z.object({
  timestamp: z.string().transform(Date.parse).pipe(z.number()),
  event: z.string().optional(),
  debug: z.string().default(''),
});
/** The server's other tools read code or write, and fail for reasons of their own. */
const CALL =
  /^Tool '(?:search|timeline|get_observations|get_tool_uses)' (completed successfully|failed after)/;
const MISUSE = /\((400|404|422)\)|invalid (arg|param|input)|aborterror|cancel|interrupt/i;

function readLaunch(path: string): Launch {
  const head = statFile(path)?.isFile() ? readHead(path, MIB) : undefined;
  const launch: Launch = { connections: [], calls: [], writtenAt: head?.stats.mtimeMs ?? 0 };
  for (const text of (head?.bytes.toString() ?? '').split('\n')) {
    const line = /Tool '|Successfully|dial_failed/.test(text) && logLine.safeParse(parseJson(text)).data;
    if (!line) continue;
    const { timestamp: at, event, debug } = line;
    const result = CALL.exec(debug)?.[1];
    if (event === 'dial_failed') launch.connections.push({ at, outcome: 'failed' });
    else if (debug.startsWith('Successfully connected')) launch.connections.push({ at, outcome: 'ok' });
    else if (result === 'completed successfully') launch.calls.push({ at, outcome: 'ok' });
    else if (result) launch.calls.push({ at, outcome: MISUSE.test(debug) ? 'misused' : 'failed' });
  }
  return launch;
}

/** When one last succeeded, and for each launch that has failed since, when it last did. */
function sinceSuccess(launches: Attempt[][]) {
  const lastOf = (attempts: Attempt[], wanted: Attempt['outcome']) =>
    attempts.reduce((last, { at, outcome }) => (outcome === wanted ? Math.max(last, at) : last), 0);
  const succeededAt = lastOf(launches.flat(), 'ok');
  const failedAt = launches.map((attempts) => lastOf(attempts, 'failed')).filter((at) => at > succeededAt);
  return { succeededAt, failedAt: failedAt.sort((a, b) => a - b) };
}

function summarise(launches: Launch[], now: number) {
  const isRecent = ({ at }: Attempt) => (unlessFuture(at, now) ?? 0) >= now - WEEK;
  const calls = launches.map((launch) => launch.calls.filter(isRecent));
  const ok = calls.flat().filter(({ outcome }) => outcome === 'ok').length;
  return {
    counts: launches.length > 0 ? { ok, failed: calls.flat().length - ok } : undefined,
    connections: sinceSuccess(launches.map((launch) => launch.connections.filter(isRecent))),
    calls: sinceSuccess(calls),
  };
}

export function searchLogFolder(
  projectFolder: string,
  { home, platform, environment }: Pick<Host, 'home' | 'platform' | 'environment'>,
): string {
  const name = 'claude-cli-nodejs';
  let cache = join(environment.XDG_CACHE_HOME || join(home, '.cache'), name);
  if (platform === 'darwin') cache = join(home, 'Library', 'Caches', name);
  if (platform === 'win32')
    cache = join(environment.LOCALAPPDATA || join(home, 'AppData', 'Local'), name, 'Cache');
  return join(cache, basename(projectFolder), 'mcp-logs-plugin-claude-mem-mcp-search');
}

// A log that has rested for a week is looked at again only when the project has a new launch.
const recentIn = untilChanged(fileInputs, (folder: string, now: number) =>
  listFolder(folder)
    .flatMap(({ name }) => (name.endsWith('.jsonl') ? `${folder}${sep}${name}` : []))
    .filter((path) => (statFile(path)?.mtimeMs ?? 0) >= now - WEEK),
);
const launchIn = untilChanged(fileInputs, readLaunch);

export const readSearchLogs = inBackground(walkSchedule('the scan of search logs'), async (scan) => {
  // All of a user's Claude Code profiles share the logs' folder, so it is entered only by this one's projects.
  const folders = projectFolders(scan.locations.claudeDir).map((one) => searchLogFolder(one, scan.host));
  const paths: string[] = [];
  await forEachYielding(folders, (folder) => paths.push(...recentIn(folder, scan.now)));
  const launches: Launch[] = [];
  await forEachYielding(paths, (path) => launches.push(launchIn(path)));
  const recent = launches.filter(({ writtenAt }) => writtenAt >= scan.now - WEEK);
  return { ...summarise(recent, scan.now), filesVisited: folders.length + paths.length };
});
