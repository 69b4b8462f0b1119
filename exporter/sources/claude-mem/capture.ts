import { attempt } from '../../base/errors.js';
import { earliest, latest } from '../../base/lists.js';
import { CLOCK_SKEW, DAY, HOUR } from '../../base/time.js';
import { untilChanged } from '../cache.js';
import { readPlugin } from '../claude-code/plugin.js';
import { isMutedIn } from '../claude-code/scope.js';
import { findHeads } from '../claude-code/transcripts.js';
import type { Scan } from '../scan.js';
import { releaseHas } from './releases.js';
import { readStore } from './store-and-index.js';
import { IS_LOCAL, type Rows } from './store/rows.js';
import { type SessionDetails, describeSessions } from './store/sessions.js';
import type { StoreFacts } from './store/summary.js';

const SESSION_WINDOW = 14 * DAY;
const TRANSCRIPT_LIFETIME = 30 * DAY;

interface PromptedSession extends Partial<SessionDetails> {
  promptTimes: number[];
  /** It ran without a terminal, as `claude -p` does. */
  isHeadless: boolean;
}

function promptsAfter(sessions: PromptedSession[], time: number) {
  const times = sessions
    .map(({ promptTimes }) => promptTimes.filter((at) => at > time))
    .filter(({ length }) => length > 0);
  const all = times.flat();
  return { prompts: all.length, sessions: times.length, oldestAt: earliest(all) };
}

export const spanOf = (rows: { at: number }[]) => ({
  count: rows.length,
  oldestAt: earliest(rows.map(({ at }) => at)),
});

function stallOf({ promptTimes, answeredAt }: PromptedSession, observations: Rows) {
  const unanswered = promptTimes.filter((at) => at > (answeredAt ?? Infinity));
  const [oldestAt, newestAt] = [earliest(unanswered), latest(unanswered)];
  if (oldestAt === undefined || newestAt === undefined) return [];
  // Without that, it is the observer that had stopped, and not this session.
  const othersWorked = observations.localBetween(oldestAt, newestAt).length > 0;
  return othersWorked ? { prompts: unanswered.length, oldestAt, newestAt } : [];
}

async function measureCapture(scan: Scan, { tables, kinds }: StoreFacts) {
  const now = scan.options.clock();
  const observedAt = kinds.observation.newestLocalAt ?? -Infinity;
  const summarisedAt = kinds.summary.newestLocalAt ?? -Infinity;
  const openFrom = Math.min(observedAt, summarisedAt);
  // A session can show a stall only if it was in use in the last day awake.
  const relevantFrom = Math.min(openFrom, scan.state.awakeAgo(DAY));
  const [prompts, observations] = [tables.prompt.rows, tables.observation.rows];

  const relevant = prompts.localBetween(relevantFrom, now + CLOCK_SKEW);
  const timesBySession = new Map(relevant.map(({ session }) => [session, new Array<number>()]));
  prompts.forEachBetween(Math.min(relevantFrom, now - SESSION_WINDOW), now + CLOCK_SKEW, (position, at) => {
    const times = timesBySession.get(prompts.session[position] ?? 0);
    if (times && prompts.has(position, IS_LOCAL)) times.push(at);
  });
  const details = await describeSessions(scan.locations.database, [...timesBySession.keys()]);
  const transcriptIds = details.map(({ transcriptId }) => transcriptId);
  const heads = await findHeads(scan, transcriptIds);
  const folders = new Set([...(heads?.values() ?? [])].flatMap((head) => head?.cwd ?? []));
  const muted = new Set([...folders].filter(isMutedIn));
  const byNumber = new Map(details.map((session) => [session.number, session]));
  const sessions = [...timesBySession].flatMap(([number, promptTimes]): PromptedSession | [] => {
    const known = byNumber.get(number);
    if (known && heads?.has(known.transcriptId)) {
      const { cwd = '', isHeadless = false } = heads.get(known.transcriptId) ?? {};
      return muted.has(cwd) ? [] : { ...known, promptTimes, isHeadless };
    }
    // A lone prompt gets the benefit of the doubt where its transcript is deleted, or was never to be written.
    const lacksTranscript =
      (heads && known?.isClaudeCode) || promptTimes.every((at) => at < now - TRANSCRIPT_LIFETIME);
    const isLone = prompts.countBySession[number] === 1;
    return { ...known, promptTimes, isHeadless: isLone && Boolean(lacksTranscript) };
  });

  // A headless run exits before its summary, so without a tool call it has nothing to show but its prompt.
  const answerable = sessions.filter(({ isHeadless, lastToolAt }) => !isHeadless || lastToolAt);
  // Newer releases store no summary of mere talk, so there a prompt is due an answer only if a tool call follows.
  const release = attempt(readPlugin, scan)?.version;
  const skipsTalk = release !== undefined && releaseHas(release, 'noSummaryOfTalk');
  const due = answerable.map((session) => ({
    ...session,
    promptTimes: session.promptTimes.filter(
      (at) => !skipsTalk || !session.isClaudeCode || at <= (session.lastToolAt ?? Infinity),
    ),
  }));
  const summarisable = due.filter(({ isHeadless, isClaudeCode }) => !isHeadless && isClaudeCode);
  return {
    sinceObservation: promptsAfter(answerable, observedAt),
    sinceObservationOrSummary: promptsAfter(due, Math.max(observedAt, summarisedAt)),
    sinceSummary: promptsAfter(summarisable, summarisedAt),
    observationsSinceSummary: spanOf(observations.localBetween(summarisedAt, now + CLOCK_SKEW)),
    stalledSessions: summarisable.flatMap((session) => stallOf(session, observations)),
    // Its windows are of days, and a repository's settings can change.
    expiresAt: now + HOUR,
  };
}

const measured = untilChanged((_scan, { tables }) => [tables], measureCapture);

export const readCapture = async (scan: Scan) => measured(scan, await readStore(scan));
