// What Prometheus keeps of each machine and each alert, so that sleep, mutes and new target labels are handled once.
import { DAY, durationLiteral } from '../base/time.js';
import { type Alert, SEVERITIES, type Severity, proven } from '../checks/alert.js';
import { LAST_SCRAPE, seen } from '../checks/exporter/failure.js';
import { exporter } from '../checks/series.js';
import { codeOf, verdictMetrics } from '../judge/verdicts.js';
import type { Expression } from '../metrics/expression.js';
import { BINDING, ON_MACHINE, machineAnd, seconds, withExported } from '../metrics/expression.js';

/** 1 for a machine that is being scraped, and 0 for one that was within the hold. */
export const AWAKE = 'instance:claude_mem_awake';
/** One series for each failure and machine, which is all that a tile reads where the rules are loaded. */
export const FAILURE_STATUS = 'instance_failure:claude_mem_status:max';
/** The labels that a machine's target had before its present ones. */
export const FORMER_LABELS = 'instance:claude_mem_former_labels';
export const CONDITION = 'alert:claude_mem_condition';
export const ACTIVE = 'alert:claude_mem_active';
const UNDECIDED = 'alert:claude_mem_undecided';
const MUTED = 'alert:claude_mem_muted';

const ON_ALERT = `on (${machineAnd(['alertname'])})`;
const FIRING = 'ALERTS{alertstate="firing"}';
const BUILD = exporter.build.text;
const MUTE = verdictMetrics.muted.name;
/** What `ALERTS` has beyond a rule's result. `alertgroup` is vmalert's. */
const ADDED_LABELS = ['alertstate', 'alertgroup', 'severity', 'failure'];
/** Far longer than any alert looks back. */
const RETIRED_AFTER = 365 * DAY;

export const conditionOf = ({ faults, above }: Alert): Expression =>
  above.reduce(
    (rest, { where }) => rest.unless(where),
    faults.map(proven).reduce((either, other) => either.or(other)),
  );

/** Its fault is that the machine is not scraped. */
export const isAboutSilence = ({ when }: Alert): boolean => when.metrics.every(({ name }) => name === BUILD);

const last = (series: string, window: number) => `last_over_time(${series}[${durationLiteral(window)}])`;
const record = (name: string, ...lines: string[]) => ({ record: name, expr: lines.join('\n') });
const withAlertname = (query: string) => `label_replace(${query}, "alertname", "$1", "alert", "(.+)")`;

export const machineRules = (hold: number, interval: number) => [
  record(AWAKE, exporter.build.maxBy().text, `or ${seen(hold).maxBy().times(0).text}`),
  record(
    LAST_SCRAPE,
    `topk by (${machineAnd()}) (1, max without (version) (timestamp(${BUILD}))`,
    `or ${last(LAST_SCRAPE, hold)} > time() - ${seconds(RETIRED_AFTER)})`,
  ),
  record(
    FORMER_LABELS,
    `max without (version) (${seen(hold).text})`,
    `unless ${LAST_SCRAPE} and ${ON_MACHINE} ${LAST_SCRAPE}`,
  ),
  // As of the last scrape, which can lie between two evaluations. 0 ends a mute that would be carried on.
  record(
    MUTED,
    `max by (${machineAnd(['alertname'])}) (${withAlertname(`${MUTE} or ${last(MUTE, 2 * interval)} unless ${ON_MACHINE} ${BUILD}`)})`,
    `or ${ON_ALERT} (${last(MUTED, hold)} * 0 and ${ON_MACHINE} ${BUILD})`,
    `or ${ON_ALERT} (${last(MUTED, hold)} and ${ON_MACHINE} ${LAST_SCRAPE})`,
  ),
];

/** Each result means that the scrape cannot show a repair of this alert. */
const unknownsOf = ({ above, below }: Alert): string[] =>
  [...above, ...below].flatMap(({ keepsFiring, where }) =>
    keepsFiring ? where.operand({ keepsTargetLabels: true }, BINDING.comparison) : [],
  );

export function stateRules(alerts: Alert[], interval: number) {
  const named = (isWanted: (alert: Alert) => boolean) =>
    `"${alerts.flatMap((alert) => (isWanted(alert) ? alert.name : [])).join('|')}"`;
  const own = new Set(alerts.flatMap(({ when }) => when.labels.flatMap(withExported)));
  const subject = `(${machineAnd(['alertname', ...own])})`;
  const extraLabels = new Set(alerts.flatMap((alert) => Object.keys(alert.extraLabels)));
  const andAmong = `and ignoring (${[...ADDED_LABELS, ...extraLabels].join(', ')})`;
  // The exporter's verdict is unknown while a collector that the alert needs is failing.
  const unreadable = `${verdictMetrics.status.name}{alert!~${named(({ needs }) => needs.length === 0)}} == ${codeOf('unknown')}`;
  return [
    record(
      UNDECIDED,
      `${ACTIVE}{alertname!~${named(isAboutSilence)}} unless ${ON_MACHINE} ${BUILD}`,
      `or ${ACTIVE} and ${ON_ALERT} ${withAlertname(unreadable)}`,
      ...[...new Set(alerts.flatMap(unknownsOf))].map(
        (unknown) =>
          `or ${ACTIVE}{alertname=~${named((alert) => unknownsOf(alert).includes(unknown))}} and ${ON_MACHINE} ${unknown}`,
      ),
    ),
    record(
      ACTIVE,
      '(',
      `  max without (severity, failure) (${CONDITION})`,
      '  # Of firing alerts that differ only in the target labels, the newest is held.',
      `  or ${ACTIVE} ${andAmong} topk by ${subject} (`,
      `    1, ALERTS_FOR_STATE and ignoring (alertstate) ${FIRING} or ignoring (alertstate) ${FIRING}`,
      '  )',
      '  and (',
      '    # A scrape can arrive during an evaluation, so the one before counts too.',
      `    ${last(UNDECIDED, 2 * interval)} and ${ON_MACHINE} ${AWAKE}`,
      "    # After a change of the target's labels, the old alert goes on until the new one fires.",
      `    or ${ACTIVE} and on ${subject} ${CONDITION}`,
      '  )',
      `  unless on ${subject} (${CONDITION} ${andAmong} ${FIRING})`,
      ')',
      `unless ${ON_ALERT} ${MUTED} == 1`,
    ),
  ];
}

/** Added to a code of `check_status`, so that of two failing alerts the more severe wins. */
export const severityBonus = (severity: Severity): number => SEVERITIES.toReversed().indexOf(severity) / 10;

/** The exporter finds it failing, and no alert fires here: they run elsewhere, or have other thresholds. */
export const UNALERTED = codeOf('too_early') + 0.5;

/** Only an alert makes a failure fail, so that thresholds given to `generate` alone govern the tiles too. */
export function statusRule(alerts: Alert[]) {
  const byFailure = `by (${machineAnd(['failure'])})`;
  const alertsThatAre = (matchers: string) =>
    `group ${byFailure} (ALERTS{alertname=~"ClaudeMem.+", ${matchers}})`;
  const off = alerts.flatMap(({ name, isOn }) => (isOn ? [] : name));
  const gauge = verdictMetrics.status.name + (off.length > 0 ? `{alert!~"${off.join('|')}"}` : '');
  const [failing, unknown] = [codeOf('failing'), codeOf('unknown')];
  const candidates = [
    ...SEVERITIES.map(
      (severity) =>
        `${alertsThatAre(`alertstate="firing", severity="${severity}"`)} * ${failing + severityBonus(severity)}`,
    ),
    `max ${byFailure} (${gauge} == ${unknown})`,
    `${alertsThatAre('alertstate="pending"')} * ${codeOf('too_early')}`,
    `max ${byFailure} (${gauge} < ${failing} or ${gauge} - ${failing - UNALERTED})`,
    // Asleep, a failure keeps what it last showed, unless that was an alert which has since ended.
    // A scrape can fail after AWAKE was recorded as 1, so sleep is read from the scrape itself.
    `${FAILURE_STATUS} < ${failing} and ${ON_MACHINE} ${AWAKE} unless ${ON_MACHINE} ${BUILD}`,
  ];
  return record(FAILURE_STATUS, candidates.join('\nor '));
}
