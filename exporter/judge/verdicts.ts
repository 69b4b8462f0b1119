// The one judge: `check`, the status page, the status line and the gauge that the tiles read all come from here.
import type { SourceError } from '../base/errors.js';
import type { Alert } from '../checks/alert.js';
import { collectorFailing } from '../checks/exporter.js';
import { ownMetrics } from '../collectors/scraper.js';
import { type Expression, type Series, View } from '../metrics/expression.js';
import { Reading, type Sample, gauge } from '../metrics/metric.js';

/** Each one's place is its code. A higher code wins, so nothing unknown hides behind an ok. */
const STATUSES = ['not_applicable', 'ok', 'recovering', 'too_early', 'unknown', 'failing'] as const;
export type Status = (typeof STATUSES)[number];

export const codeOf = (status: Status): number => STATUSES.indexOf(status);
export const worst = (statuses: Status[]): Status =>
  STATUSES.findLast((status) => statuses.includes(status)) ?? 'not_applicable';

export const verdictMetrics = {
  status: gauge(
    'check_status',
    "The exporter's verdict on an alert's condition: 0 not applicable, 1 ok, 2 recovering, 3 too early to tell, 4 unknown, 5 failing.",
    ['alert', 'failure', 'severity'],
  ),
  since: gauge(
    'check_since_timestamp_seconds',
    'For a failing alert, the earliest time at which the evidence shows the fault. Absent where nothing shows it.',
    ['alert'],
  ),
};

export interface Verdict {
  alert: Alert;
  status: Status;
  /** The results of the condition that have this status. */
  subjects: Series[];
  /** Why the alert does not apply or cannot be judged. */
  reason?: string;
  /** It does not apply only for lack of evidence, so a fault that it showed earlier may still be there. */
  isUnseen?: boolean;
  /** The collectors that it needs, and that failed. */
  unreadable?: [collector: string, error: SourceError][];
  /** In seconds. */
  since?: number;
}

export function earliest(view: View, since: Expression | undefined, subjects: Series[]): number | undefined {
  const times = subjects.flatMap(({ labels }) =>
    (since ? view.all(since, labels) : []).map(({ value }) => value),
  );
  return times.length > 0 ? times.reduce((a, b) => Math.min(a, b)) : undefined;
}

function judgeOne(alert: Alert, view: View, errors: Map<string, SourceError>): Omit<Verdict, 'alert'> {
  const because = (status: Status, reason: string) => ({ status, subjects: [], reason });
  const holds = (where: Expression | undefined, subject?: Series) =>
    where && view.first(where, subject?.labels);
  const { chosen, recovering, tooEarly, unknown, lapsed, applies } = alert;
  if (!alert.isOn) return because('not_applicable', 'the alert is switched off');
  if (chosen && holds(chosen.where)) return because('not_applicable', chosen.because);

  const isOn = (name: string) =>
    view.samplesOf(ownMetrics.success).some(({ labels }) => labels.collector === name);
  const off = alert.needs.find((name) => !isOn(name));
  if (off) return { ...because('not_applicable', `the ${off} collector is off`), isUnseen: true };
  // What Prometheus reports as a failing collector is, here, something that could not be told.
  const unreadable = [...errors].filter(
    ([name]) => alert.name === collectorFailing.name || alert.needs.includes(name),
  );
  if (unreadable.length > 0) return { status: 'unknown', subjects: [], unreadable };

  const failing = view.all(alert.fails);
  if (failing.length > 0)
    return { status: 'failing', subjects: failing, since: earliest(view, alert.since, failing) };
  const present = view.all(alert.when);
  const unproven = present.filter((subject) => !holds(recovering?.where, subject));
  if (unproven.length > 0)
    return { status: 'too_early', subjects: unproven, reason: holds(tooEarly?.where) && tooEarly?.because };
  if (present.length > 0) return { status: 'recovering', subjects: present };

  if (unknown && holds(unknown.where)) return because('unknown', unknown.because);
  if (lapsed && holds(lapsed.where)) return { ...because('not_applicable', lapsed.because), isUnseen: true };
  return applies && !holds(applies.where)
    ? because('not_applicable', applies.otherwise)
    : { status: 'ok', subjects: [] };
}

export const judge = (alerts: Alert[], view: View, errors: Map<string, SourceError>): Verdict[] =>
  alerts.map((alert) => ({ alert, ...judgeOne(alert, view, errors) }));

export function verdictSamples(verdicts: Verdict[]): Sample[] {
  const reading = new Reading();
  for (const { alert, status, since } of verdicts) {
    reading.set(verdictMetrics.status, codeOf(status), {
      alert: alert.name,
      failure: alert.failure,
      severity: alert.severity,
    });
    reading.set(verdictMetrics.since, since, { alert: alert.name });
  }
  return reading.samples;
}

export interface Judgement {
  /** What was measured, and the verdicts' own gauges. */
  samples: Sample[];
  view: View;
  verdicts: Verdict[];
}

export function createJudge(alerts: Alert[]) {
  return (measured: Sample[], errors: Map<string, SourceError>, now: number): Judgement => {
    const view = new View(measured, now);
    const verdicts = judge(alerts, view, errors);
    return { samples: measured.concat(verdictSamples(verdicts)), view, verdicts };
  };
}
