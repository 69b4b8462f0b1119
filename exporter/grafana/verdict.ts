// Turns a failure's alerts into one verdict per machine, from the alerts' own expressions and without the rules.
import type { Alert, Failure } from '../checks/alert.js';
import { type Expression, machineAnd, select } from '../metrics/expression.js';
import { earlier, seenWithin, stepFor, subquery } from '../metrics/over-time.js';
import { failedCollectors, watchedLongEnough } from '../prometheus/promql.js';
import { ownMetrics } from '../collectors/scraper.js';
import { DAY } from '../base/time.js';
import { GREY, type Words } from './panels.js';
import { ON_MACHINE, SELECTED, isScraped } from './queries.js';

/** A higher code wins, so nothing unknown hides behind an OK. */
const CODES = { notApplicable: 0, ok: 1, catchingUp: 2, watching: 3, unknown: 4, failing: 5 };
const REMEMBERED = 35 * DAY;

const FAILING_WORDS: Partial<Record<Failure, string>> = {
  scope: 'Missing projects',
  index: 'Not searchable',
  routing: 'Not routing',
  version: 'Upgrade',
  backfill: 'Stalled',
  disk: 'Clean up',
  capture: 'Not recording',
};

export const verdictWords = (failure: Failure): Words => ({
  [CODES.notApplicable]: ['Not applicable', GREY],
  [CODES.ok]: ['OK', 'green'],
  [CODES.catchingUp]: ['Catching up', 'blue'],
  [CODES.watching]: ['Too early to tell', GREY],
  [CODES.unknown]: ['Unknown', GREY],
  [CODES.failing]: [FAILING_WORDS[failure] ?? 'Failing', 'red'],
});

const coded = (query: string, code: number) => `group by (${machineAnd()}) (${query}) * ${code}`;

type Case = [where: Expression | undefined, code: number];

/** What one scrape can tell apart, given that the alert's collectors work. */
function cases(alert: Alert): Case[] {
  const { when, lasting, needs, undecided, applies } = alert;
  const progress = lasting?.progress?.(stepFor(lasting.duration));
  return [
    // A short duration is judged by its two ends. One that counts watched time is judged apart.
    [lasting && !progress ? when.and(earlier(when, lasting.duration)) : undefined, CODES.failing],
    [progress ? when.unless(progress) : when, lasting ? CODES.watching : CODES.failing],
    [progress && when, CODES.catchingUp],
    [undecided?.where, CODES.unknown],
    [applies?.where ?? select(ownMetrics.success, { collector: needs.slice(0, 1) }), CODES.ok],
  ];
}

/** A fault that has lasted fails, provided that the machine's last scrape still showed it. */
function lastingFailure(alert: Alert, hold: number): string[] {
  const watched = watchedLongEnough(alert, hold, SELECTED);
  if (!watched) return [];
  const isPresent = `${coded(alert.when.print(SELECTED), 1)} or ${isScraped} * 0`;
  return [coded(`${watched} and ${ON_MACHINE} (${carried(isPresent, hold)}) == 1`, CODES.failing)];
}

const carried = (query: string, hold: number) => `${query}\nor last_over_time((${query})${subquery(hold)})`;

export function verdictByMachine(failure: Failure, allAlerts: Alert[], hold: number): string {
  const alerts = allAlerts.filter((alert) => alert.isOn && alert.failure === failure);
  const unreadable: Case = [
    failedCollectors([...new Set(alerts.flatMap(({ needs }) => needs))]),
    CODES.unknown,
  ];
  // `or` keeps the first result for each machine, so the highest code comes first.
  const now = [unreadable, ...alerts.flatMap(cases)]
    .toSorted(([, a], [, b]) => b - a)
    .flatMap(([where, code]) => (where ? coded(where.print(SELECTED), code) : []));
  const longUnseen = `up{job=~"$job", instance=~"$instance"} and ${ON_MACHINE} ${seenWithin(select(ownMetrics.build), REMEMBERED).print(SELECTED)}`;
  return [
    ...alerts.flatMap((alert) => lastingFailure(alert, hold)),
    carried([...new Set(now), coded(isScraped, CODES.notApplicable)].join('\nor '), hold),
    coded(longUnseen, CODES.unknown),
  ].join('\nor ');
}

export const worstVerdict = (byMachine: string): string => `max(${byMachine}) or vector(${CODES.unknown})`;
