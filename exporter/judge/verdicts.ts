// The one judge: `check`, the status page, the status line and the gauge that the tiles read all come from here.
import type { SourceError } from '../base/errors.js';
import { earliest } from '../base/lists.js';
import { SECOND, isTime } from '../base/time.js';
import type { Alert } from '../checks/alert.js';
import { collectorFailing } from '../checks/exporter/ClaudeMemCollectorFailing.js';
import { type Exception, type Fault, isTimed } from '../checks/outcomes.js';
import { dataDirClosed } from '../checks/store/ClaudeMemDataDirClosed.js';
import { ownMetrics } from '../collectors/scraper.js';
import type { Expression, Series, View } from '../metrics/expression.js';
import { Reading, type Sample, gauge } from '../metrics/metric.js';
import { NEVER, untilChanged } from '../sources/cache.js';

/** Each one's place is its code. A higher code wins, so nothing unknown hides behind an ok. */
const STATUSES = ['not_applicable', 'ok', 'recovering', 'too_early', 'unknown', 'failing'] as const;
export type Status = (typeof STATUSES)[number];

export const codeOf = (status: Status): number => STATUSES.indexOf(status);
export const worst = (statuses: Status[]): Status =>
  STATUSES.findLast((status) => statuses.includes(status)) ?? 'not_applicable';

export const verdictMetrics = {
  status: gauge(
    'check_status',
    'The verdict: 0 not applicable, 1 ok, 2 recovering, 3 too early, 4 unknown, 5 failing.',
    ['alert', 'failure', 'severity'],
  ),
  muted: gauge('check_muted', '1 for each muted alert.', ['alert']),
  since: gauge('check_since_timestamp_seconds', 'When a fault began, where evidence shows it.', ['alert']),
};

/** One result of an alert's condition, such as one project. */
export interface Subject extends Series {
  status: Status;
  /** What keeps its fault from firing the alert. */
  exception?: Exception;
  /** For a fault that must last. In milliseconds. */
  timing?: { lasted: number; needed: number; settledBy: 'timestamps' | 'record' };
}

/** Told all the subjects that show an alert's fault now, it says for how long each has, in milliseconds. */
export type Timer = (alert: string, subjects: string[]) => number[];

export interface Verdict {
  alert: Alert;
  status: Status;
  subjects: Subject[];
  reason?: string;
  /** It does not apply only for lack of evidence, so a fault that it showed earlier may still be there. */
  isUnseen?: boolean;
  unreadable?: [collector: string, error: SourceError][];
  /** In seconds. */
  since?: number;
}

export const sinceOf = ({ since }: Alert, subjects: Series[], view: View): number | undefined =>
  since &&
  earliest(
    subjects
      .flatMap(({ labels }) => view.all(since, labels))
      .flatMap(({ value }) => (isTime(value * SECOND) ? value : [])),
  );

const collectorsIn = untilChanged(
  NEVER,
  (all: Sample[]) => new Set(all.map(({ labels }) => labels.collector)),
);

const keyOf = ({ labels }: Series) => Object.values(labels).join(' ');

function judgeSubjects({ name, when, above, faults }: Alert, view: View, timer: Timer): Subject[] {
  const holds = (where: Expression, { labels }: Series) => view.first(where, labels) !== undefined;
  const present = view.all(when).map((series) => ({
    ...series,
    exception: above.find(({ where }) => holds(where, series)),
  }));
  const unexcused = present.filter(({ exception }) => !exception);
  const keys = faults.some(isTimed) ? [...new Set(unexcused.map(keyOf))] : undefined;
  const durations = keys && timer(name, keys);
  const timed = new Map(keys?.map((key, index) => [key, durations?.[index]]));

  function timingOf({ wait }: Fault, series: Series): Subject['timing'] {
    if (!wait) return undefined;
    const { duration: needed, lasted, isRecorded } = wait;
    if (!lasted) return { lasted: timed.get(keyOf(series)) ?? 0, needed, settledBy: 'record' };
    const settledBy = isRecorded && holds(isRecorded, series) ? 'record' : 'timestamps';
    return { lasted: (view.first(lasted, series.labels)?.value ?? 0) * SECOND, needed, settledBy };
  }

  return present.map((subject) => {
    if (subject.exception) return { ...subject, status: subject.exception.status };
    const timings = faults.filter(({ where }) => holds(where, subject)).map((one) => timingOf(one, subject));
    const proven = timings.filter((timing) => !timing || timing.lasted >= timing.needed);
    return proven.length > 0
      ? { ...subject, status: 'failing', timing: proven[0] }
      : { ...subject, status: 'too_early', timing: timings[0] };
  });
}

type Errors = Map<string, SourceError>;

function judgeOne(alert: Alert, view: View, errors: Errors, timer: Timer): Omit<Verdict, 'alert'> {
  const because = (status: Status, reason?: string) => ({ status, subjects: [], reason });
  if (!alert.isOn) return because('not_applicable', 'it is muted');
  // What rules out the whole machine needs no other source to be read.
  const ruledOut = alert.above.find(
    ({ status, where }) => status === 'not_applicable' && where.labels.length === 0 && view.first(where),
  );
  if (ruledOut) return because('not_applicable', ruledOut.words);

  const off = alert.needs.find((name) => !collectorsIn(view.samplesOf(ownMetrics.success)).has(name));
  if (off) return { ...because('not_applicable', `the ${off} collector is off`), isUnseen: true };
  // What Prometheus reports as a failing collector is, here, something that could not be told.
  const unreadable = [...errors].filter(
    ([name]) => alert.name === collectorFailing.name || alert.needs.includes(name),
  );
  if (unreadable.length > 0) return { status: 'unknown', subjects: [], unreadable };

  const all = judgeSubjects(alert, view, timer);
  const status = worst(all.map((subject) => subject.status));
  const subjects = all.filter((subject) => subject.status === status);
  if (status === 'failing') return { status, subjects, since: sinceOf(alert, subjects, view) };
  if (status === 'recovering') return { status, subjects };
  if (status !== 'not_applicable') return { status, subjects, reason: subjects[0]?.exception?.words };
  const other = alert.below.find(({ where }) => view.first(where));
  return { ...because(other?.status ?? 'ok', other?.words), isUnseen: other?.keepsFiring };
}

export function judge(alerts: Alert[], view: View, errors: Errors, timer: Timer): Verdict[] {
  const verdicts = alerts.map((alert) => ({ alert, ...judgeOne(alert, view, errors, timer) }));
  if (!verdicts.some(({ alert, status }) => alert.name === dataDirClosed.name && status === 'failing'))
    return verdicts;
  const unseen = { status: 'not_applicable', reason: 'the data dir is closed', isUnseen: true } as const;
  return verdicts.map((one) =>
    one.status === 'failing' ? one : { alert: one.alert, subjects: [], ...unseen },
  );
}

export function verdictReading(verdicts: Verdict[]): Reading {
  const reading = new Reading();
  for (const { alert, status, since } of verdicts) {
    reading.set(verdictMetrics.status, codeOf(status), {
      alert: alert.name,
      failure: alert.failure,
      severity: alert.severity,
    });
    if (!alert.isOn) reading.set(verdictMetrics.muted, 1, { alert: alert.name });
    reading.set(verdictMetrics.since, since, { alert: alert.name });
  }
  return reading;
}
