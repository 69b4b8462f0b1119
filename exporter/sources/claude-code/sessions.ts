// Joins Claude Code's transcripts to claude-mem's sessions. What is in doubt is left out.
import { join } from 'node:path';
import { forEachYielding } from '../../base/async.js';
import { attempt } from '../../base/errors.js';
import { groupBy, sumOf } from '../../base/lists.js';
import { CLOCK_SKEW, DAY, MINUTE } from '../../base/time.js';
import { NEVER, inBackground, perScan, untilChanged } from '../cache.js';
import { exclusions, projectName } from '../claude-mem/project-name.js';
import { readSettings } from '../claude-mem/settings.js';
import { findSessions } from '../claude-mem/store/sessions.js';
import { statFile } from '../host/files.js';
import { databaseVersion } from '../host/sqlite.js';
import { walkSchedule } from '../host/walks.js';
import type { Scan } from '../scan.js';
import { readPlugin } from './plugin.js';
import { isTurnedOffIn } from './scope.js';
import type { SessionStart } from './session-start.js';
import { listTranscripts } from './transcripts.js';

/** How far back the start of a run of missed sessions is looked for. Claude Code keeps 30 days unless told otherwise. */
const LOOK_BACK = 180 * DAY;
/** A session this young may simply not have reached the store yet. */
const GRACE = 15 * MINUTE;

export interface Session extends SessionStart {
  path: string;
  project: string;
  startedAt: number;
  isCaptured: boolean;
  /** It was missed, and its repository's own settings say why. */
  isTurnedOff: boolean;
}

const namesByFolder = untilChanged<Map<string, string>>(NEVER, () => new Map());

const settingsOf = (scan: Scan) => [
  readPlugin(scan).installedAt,
  readSettings(scan).file.text('EXCLUDED_PROJECTS'),
];

const joined = untilChanged(
  (scan, { transcripts, unreadable }, turnedOff) => [
    ...settingsOf(scan),
    [...turnedOff].join('\0'),
    attempt(databaseVersion, scan.locations.database),
    unreadable,
    transcripts.length,
    sumOf(transcripts, ({ startedAt }) => (scan.now - startedAt >= GRACE ? startedAt : 0)),
  ],
  joinSessions,
);

export const readSessions = perScan(
  inBackground(walkSchedule('the scan of transcripts', settingsOf), async (scan) => {
    const listed = await listTranscripts(scan, scan.now - LOOK_BACK);
    const turnedOff = new Set<string>();
    await forEachYielding(
      new Set(listed.transcripts.map(({ cwd }) => cwd)),
      (cwd) => isTurnedOffIn(cwd) && turnedOff.add(cwd),
    );
    return joined(scan, listed, turnedOff);
  }),
);

async function joinSessions(
  scan: Scan,
  { transcripts, ...counts }: Awaited<ReturnType<typeof listTranscripts>>,
  turnedOff: Set<string>,
) {
  const { now, host, locations } = scan;
  const { claudeDir, database } = locations;
  const [settings, names] = [readSettings(scan), namesByFolder(scan)];
  const isExcluded = exclusions(settings, host.home, [
    join(claudeDir, 'plugins', 'cache', 'thedotmack', 'claude-mem'),
    join(claudeDir, 'plugins', 'marketplaces', 'thedotmack'),
  ]);
  const excluded = new Set([...new Set(transcripts.map(({ cwd }) => cwd))].filter(isExcluded));
  const expected = transcripts
    .filter(
      ({ runsHooks, cwd, startedAt }) => runsHooks && !excluded.has(cwd) && startedAt <= now + CLOCK_SKEW,
    )
    .sort((first, second) => first.startedAt - second.startedAt);
  // A worker that has never started has made no database.
  const store = statFile(database);
  const ids = expected.map(({ id }) => id);
  const known = store && (await findSessions(database, ids));
  const hooksRanFrom = readPlugin(scan).installedAt ?? known?.firstStartedAt ?? (store?.birthtimeMs || now);

  // Where claude-mem has named a folder, its name holds for the missed sessions there too.
  for (const { id, cwd } of expected) {
    const name = known?.projects.get(id);
    if (name) names.set(cwd, name);
  }
  const all: Session[] = [];
  await forEachYielding(expected, ({ id, path, sessionId = id, cwd, startedAt, hook, hasSearch }) => {
    const isCaptured = known?.projects.has(id) ?? false;
    if (!isCaptured && (startedAt < hooksRanFrom || sessionId !== id || now - startedAt < GRACE)) return;
    const name = names.get(cwd) ?? projectName(cwd, settings, host.home);
    names.set(cwd, name);
    const isTurnedOff = !isCaptured && turnedOff.has(cwd);
    all.push({ path, project: name, startedAt, isCaptured, isTurnedOff, hook, hasSearch });
  });
  // Each list is oldest first.
  return { all, byProject: groupBy(all, ({ project }) => project), ...counts };
}

export type SessionFacts = Awaited<ReturnType<typeof joinSessions>>;
