// Sets this machine's prompts against the observations and summaries that should have followed them.
import { CLOCK_SKEW, DAY } from '../../base/time.js';
import type { Habits } from '../claude-code/habits.js';
import { IS_LOCAL, type Rows } from './store/rows.js';
import { type SessionDetails, describeSessions } from './store/sessions.js';
import type { StoreFacts } from './store/summary.js';

/** Long enough that a session which stalled before a holiday is still seen after it. */
const SESSION_WINDOW = 14 * DAY;
/** Fewer prompts than this say nothing about a single session. */
const TELLING_PROMPTS = 10;
const TRANSCRIPT_LIFETIME = 30 * DAY;

export interface Prompts {
  prompts: number;
  sessions: number;
  oldestAt: number | undefined;
}

export interface StalledSession {
  prompts: number;
  oldestAt: number;
  newestAt: number;
}

export interface CaptureFacts {
  sinceObservation: Prompts;
  sinceObservationOrSummary: Prompts;
  sinceSummary: Prompts;
  observationsSinceSummary: { count: number; oldestAt: number | undefined };
  /** Sessions that stored only prompts while others stored observations. */
  stalledSessions: StalledSession[];
}

/** By transcript id, for the sessions that have a transcript. Undefined where none can be seen at all. */
type HabitLookup = (ids: string[]) => Promise<Map<string, Habits> | undefined>;

interface Session extends Partial<SessionDetails>, Habits {
  promptTimes: number[];
}

const earliest = (times: number[]) => times.reduce((a, b) => Math.min(a, b));
const latest = (times: number[]) => times.reduce((a, b) => Math.max(a, b));

export function localRowsBetween(rows: Rows, after: number, until: number) {
  let count = 0;
  let oldestAt: number | undefined;
  rows.forEachBetween(after, until, (position) => {
    if (!rows.has(position, IS_LOCAL)) return;
    const at = rows.createdAt[position] ?? 0;
    count++;
    if (at < (oldestAt ?? Infinity)) oldestAt = at;
  });
  return { count, oldestAt };
}

function promptsAfter(sessions: Session[], time: number): Prompts {
  const times = sessions
    .map(({ promptTimes }) => promptTimes.filter((at) => at > time))
    .filter(({ length }) => length > 0);
  const all = times.flat();
  return {
    prompts: all.length,
    sessions: times.length,
    oldestAt: all.length > 0 ? earliest(all) : undefined,
  };
}

function stallOf({ promptTimes, answeredAt }: Session, observations: Rows): StalledSession | [] {
  const unanswered = promptTimes.filter((at) => at > (answeredAt ?? Infinity));
  if (unanswered.length < TELLING_PROMPTS) return [];
  const [oldestAt, newestAt] = [earliest(unanswered), latest(unanswered)];
  // Without that, it is the observer that had stopped, and not this session.
  const othersWorked = localRowsBetween(observations, oldestAt, newestAt).count > 0;
  return othersWorked ? { prompts: unanswered.length, oldestAt, newestAt } : [];
}

export async function readCapture(
  { tables, kinds }: StoreFacts,
  database: string,
  findHabits: HabitLookup,
  now: number,
): Promise<CaptureFacts> {
  const observedAt = kinds.observation.newestLocalAt ?? -Infinity;
  const summarisedAt = kinds.summary.newestLocalAt ?? -Infinity;
  const openFrom = Math.min(observedAt, summarisedAt);
  const [prompts, observations] = [tables.prompt.rows, tables.observation.rows];

  const timesBySession = new Map<number, number[]>();
  prompts.forEachBetween(Math.min(openFrom, now - SESSION_WINDOW), now + CLOCK_SKEW, (position) => {
    const number = prompts.session[position] ?? 0;
    const at = prompts.createdAt[position] ?? 0;
    const mayTell = at > openFrom || (prompts.countBySession[number] ?? 0) >= TELLING_PROMPTS;
    if (!mayTell || !prompts.has(position, IS_LOCAL)) return;
    if (!timesBySession.get(number)?.push(at)) timesBySession.set(number, [at]);
  });
  const telling = [...timesBySession].filter(
    ([, times]) => times.length >= TELLING_PROMPTS || latest(times) > openFrom,
  );
  const details = await describeSessions(
    database,
    telling.map(([number]) => number),
  );
  const habits = await findHabits(details.map(({ transcriptId }) => transcriptId));
  const byNumber = new Map(details.map((session) => [session.number, session]));
  const sessions = telling
    .map(([number, promptTimes]): Session => {
      const known = byNumber.get(number);
      // A lone prompt gets the benefit of the doubt where its transcript is deleted, or was never to be written.
      const lacksTranscript =
        (habits && known?.isClaudeCode) || latest(promptTimes) < now - TRANSCRIPT_LIFETIME;
      const guess = {
        isHeadless: prompts.countBySession[number] === 1 && Boolean(lacksTranscript),
        isMuted: false,
      };
      return { ...known, promptTimes, ...(habits?.get(known?.transcriptId ?? '') ?? guess) };
    })
    .filter(({ isMuted }) => !isMuted);

  // A headless run exits before its summary, so without a tool call it has nothing to show but its prompt.
  const answerable = sessions.filter(({ isHeadless, hasUsedTools }) => !isHeadless || hasUsedTools);
  const summarisable = sessions.filter(({ isHeadless, isClaudeCode }) => !isHeadless && isClaudeCode);
  return {
    sinceObservation: promptsAfter(answerable, observedAt),
    sinceObservationOrSummary: promptsAfter(answerable, Math.max(observedAt, summarisedAt)),
    sinceSummary: promptsAfter(summarisable, summarisedAt),
    observationsSinceSummary: localRowsBetween(observations, summarisedAt, now + CLOCK_SKEW),
    stalledSessions: summarisable.flatMap((session) => stallOf(session, observations)),
  };
}
