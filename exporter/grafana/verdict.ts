// A failure's verdict is a look-up: the rules' own where they are loaded, and the exporter's otherwise.
import { DAY, durationLiteral } from '../base/time.js';
import { SEVERITIES, type Severity } from '../checks/alert.js';
import { type Status, codeOf, verdictMetrics } from '../judge/verdicts.js';
import { machineAnd } from '../metrics/expression.js';
import { FAILURE_STATUS, UNALERTED, severityBonus } from '../prometheus/failure-status.js';
import { GREY, type Range } from './panels.js';
import { MACHINES, ON_MACHINE, isScraped } from './queries.js';

/** A machine that was seen within this time and has no verdict is unknown, not forgotten. */
const REMEMBERED = 35 * DAY;

const QUIET_WORDS: Record<Exclude<Status, 'failing'>, [string, string]> = {
  not_applicable: ['Not applicable', GREY],
  ok: ['OK', 'green'],
  recovering: ['Recovering', 'blue'],
  too_early: ['Too early to tell', GREY],
  unknown: ['Unknown', GREY],
};
const FAILING_WORDS: Record<Severity, [string, string]> = {
  critical: ['Critical', 'red'],
  warning: ['Warning', 'orange'],
  info: ['Info', 'yellow'],
};

const failing = (severity: Severity) => codeOf('failing') + severityBonus(severity);

export const VERDICT_WORDS: Range[] = [
  ...Object.entries(QUIET_WORDS).map(([status, word]): Range => [
    codeOf(status as Status),
    codeOf(status as Status) + 0.4,
    ...word,
  ]),
  [UNALERTED, UNALERTED + 0.1, 'Failing, no alert', 'purple'],
  ...SEVERITIES.map((severity): Range => [
    failing(severity) - 0.01,
    failing(severity) + 0.01,
    ...FAILING_WORDS[severity],
  ]),
];

const bonuses = SEVERITIES.map(
  (severity) => `label_replace(vector(${severityBonus(severity)}), "severity", "${severity}", "", "")`,
).join(' or ');

function lookUp(failure: string | undefined, range: string): string {
  const matchers = `{${MACHINES}${failure ? `, failure="${failure}"` : ''}}`;
  const by = `max by (${machineAnd(failure ? [] : ['failure'])})`;
  const gauge = verdictMetrics.status.name + matchers;
  return [
    `${by} (${FAILURE_STATUS}${matchers})`,
    `or ${by} ((${gauge} or ${ON_MACHINE} last_over_time(${gauge}[${range}]))`,
    `  + on (severity) group_left () (${bonuses}))`,
  ].join('\n');
}

/** For each machine and failure. A sleeping machine keeps its last. */
export const verdictsByMachine = (hold: number): string => lookUp(undefined, durationLiteral(hold));

export const verdictsOverTime = (): string => lookUp(undefined, '$__interval');

export const worstVerdict = (failure: string, hold: number): string =>
  `max(${lookUp(failure, durationLiteral(hold))}
or ${ON_MACHINE} last_over_time(${isScraped}[${durationLiteral(Math.max(REMEMBERED, hold))}]) * ${codeOf('unknown')}
) or vector(${codeOf('unknown')})`;
