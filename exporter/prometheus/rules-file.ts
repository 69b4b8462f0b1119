import { stringify } from 'yaml';
import { ownMetrics } from '../collectors/scraper.js';
import { durationLiteral } from '../base/time.js';
import { type Alert, FAILURES } from '../checks/alert.js';
import { descriptionTemplate } from './annotation.js';
import { type Expression, machineAnd, select } from '../metrics/expression.js';
import { LONG_WEEKEND, seenWithin } from '../metrics/over-time.js';
import { failedCollectors, scraped, watchedLongEnough } from './promql.js';

export interface RuleOptions {
  runbookUrl: string;
  interval: number;
  pending: number;
  hold: number;
}

export const runbookLink = ({ name }: Alert, { runbookUrl }: RuleOptions): string =>
  `${runbookUrl}/${name}.html`;

const indented = (text: string) => text.replace(/^/gm, '  ');

/** A firing alert keeps itself firing for as long as its sources cannot be read: asleep is not repaired. */
function carriedVerdict({ name, when, needs, staysWhile, undecided }: Alert, hold: number): string {
  const doubts = [needs.length > 0 ? failedCollectors(needs) : undefined, undecided?.where, staysWhile];
  const judged = doubts.reduce<Expression>((rest, doubt) => (doubt ? rest.unless(doubt) : rest), scraped);
  return [
    `max by (${machineAnd(when.labels)}) (ALERTS{alertname="${name}", alertstate="firing"})`,
    `unless on (${machineAnd()}) ${judged.operand()}`,
    `and on (${machineAnd()}) ${seenWithin(select(ownMetrics.success, needs[0] ? { collector: needs[0] } : {}), hold).print()}`,
  ].join('\n');
}

function expression(alert: Alert, hold: number): string {
  const watched = watchedLongEnough(alert, Math.min(hold, LONG_WEEKEND));
  const lines = [alert.when.maxBy(...alert.when.labels).operand()];
  if (watched) lines.push(`and ${watched}`);
  if (!alert.isAboutAbsence) lines.push('or (', indented(carriedVerdict(alert, hold)), ')');
  return lines.join('\n');
}

function rule(alert: Alert, options: RuleOptions) {
  const { name, lasting, severity, failure, summary } = alert;
  return {
    alert: name,
    expr: expression(alert, options.hold),
    ...(lasting?.progress ? {} : { for: durationLiteral(lasting?.duration ?? options.pending) }),
    labels: { severity, failure },
    annotations: {
      summary,
      description: descriptionTemplate(alert, options.hold),
      runbook_url: runbookLink(alert, options),
    },
  };
}

export function rulesFile(alerts: Alert[], options: RuleOptions): string {
  const groups = FAILURES.map((failure) => ({
    name: `claude-mem-${failure}`,
    interval: durationLiteral(options.interval),
    rules: alerts
      .filter((alert) => alert.isOn && alert.failure === failure)
      .map((alert) => rule(alert, options)),
  })).filter(({ rules }) => rules.length > 0);
  const header =
    '# Generated. To change a threshold, set it in the config file and run `claude-mem-exporter generate`.';
  return `${header}\n${stringify({ groups }, { lineWidth: 0 })}`;
}
