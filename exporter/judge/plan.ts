// From the failing alerts to the steps that cure them: causes first, and each repair once.
import { REPAIRS } from '../checks/repairs/order.js';
import type { Advice, Repair, Situation } from '../checks/repairs/repair.js';
import type { Series, View } from '../metrics/expression.js';
import type { Verdict } from './verdicts.js';

export interface Step extends Advice {
  title: string;
  /** The failing alerts that it should end, effects included. */
  alerts: string[];
}

/** The failing alerts that explain this result of an alert. Alertmanager's inhibitions say the same. */
export function causesOf({ alert }: Verdict, { labels }: Series, verdicts: Verdict[]): Verdict[] {
  return alert.causes.flatMap(({ alert: name, same = [], only = {} }) => {
    const cause = verdicts.find((verdict) => verdict.alert.name === name && verdict.status === 'failing');
    const fits = Object.entries(only).every(([label, value]) => labels[label] === value);
    const agrees = (subject: Series) => same.every((label) => subject.labels[label] === labels[label]);
    return fits && cause?.subjects.some(agrees) ? cause : [];
  });
}

export const isEffect = (verdict: Verdict, verdicts: Verdict[]): boolean =>
  verdict.subjects.every((subject) => causesOf(verdict, subject, verdicts).length > 0);

function repairsFor(verdict: Verdict, verdicts: Verdict[], view: View): Repair[] {
  const { repairs } = verdict.alert;
  return verdict.subjects.flatMap((subject) => {
    const fitting = repairs.filter(({ where }) => where && view.first(where, subject.labels));
    const own = fitting.flatMap(({ repair, isIndependent }) => (isIndependent ? repair : []));
    const causes = causesOf(verdict, subject, verdicts);
    if (causes.length > 0) return [...causes.flatMap((cause) => repairsFor(cause, verdicts, view)), ...own];
    const usual = fitting.length > own.length ? [] : repairs.filter(({ where }) => !where);
    return [...fitting, ...usual].map(({ repair }) => repair);
  });
}

export function planFor(verdicts: Verdict[], situation: Situation & { view: View }): Step[] {
  const alertsOf = new Map<Repair, Set<string>>();
  function take(repair: Repair, alert: string): void {
    for (const earlier of repair.needs?.(situation) ?? []) take(earlier, alert);
    alertsOf.set(repair, (alertsOf.get(repair) ?? new Set<string>()).add(alert));
  }
  for (const verdict of verdicts.filter(({ status }) => status === 'failing')) {
    for (const repair of new Set(repairsFor(verdict, verdicts, situation.view)))
      take(repair, verdict.alert.name);
  }

  const taken = REPAIRS.filter((repair) => alertsOf.has(repair));
  const steps = taken.filter((repair) => !taken.some((other) => other.includes?.includes(repair)));
  return steps.map((repair) => {
    const included = taken.filter(
      (other) => steps.findLast((step) => step.includes?.includes(other)) === repair,
    );
    const alerts = [repair, ...included].flatMap((one) => [...(alertsOf.get(one) ?? [])]);
    return { title: repair.title, alerts: [...new Set(alerts)], ...repair.advise(situation) };
  });
}
