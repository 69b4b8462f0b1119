import { durationLiteral } from '../base/time.js';
import { collectorsOf } from '../collectors/all.js';
import { disk, exporter } from '../checks/series.js';
import { type Expression, type Scope, machineAnd } from '../metrics/expression.js';

export const MACHINES = 'job=~"$job", instance=~"$instance"';
export const SELECTED: Scope = { matchers: () => [MACHINES] };
export const ON_MACHINE = `on (${machineAnd()})`;

export const isScraped = exporter.build.print(SELECTED);

export const sizeOf = (component: string): Expression => disk.bytes.where({ component }).maxBy();

const within = (range: string): Scope => ({
  ...SELECTED,
  wrap: (selector) => `last_over_time(${selector}[${range}])`,
});

/** Without the metric name, which would stop table rows from joining. */
const grouped = (expression: Expression, scope: Scope) =>
  expression.maxBy(...expression.labels).operand(scope);

/** For the selected machines, while they are scraped. */
export const live = (expression: Expression): string => grouped(expression, SELECTED);

/** The last value of each series, however it ended. */
export const lastValue = (expression: Expression, hold: number): string =>
  expression.operand(within(durationLiteral(hold)));

/** For a chart. The second half finds what lies between two points: loaded history, or a short time awake. */
export const trend = (expression: Expression): string =>
  `${live(expression)} or ${grouped(expression, within('$__interval'))}`;

/** A chart's line for each machine, and for each value of the expression's labels. */
export const lineOf = (expression: Expression) => ({
  query: trend(expression),
  legend: ['instance', ...expression.labels].map((label) => `{{${label}}}`).join(': '),
});

/** For series that are always served: a sleeping machine shows its last values, unless they could not be read then. */
export function lastRead(expression: Expression, hold: number): string {
  const success = exporter.success.where({ collector: collectorsOf(expression.metrics) }).minBy();
  return `${grouped(expression, within(durationLiteral(hold)))} and ${ON_MACHINE} ${lastValue(success, hold)} == 1`;
}

/** For a sum over series that come and go: a sleeping machine shows that of its last hour awake, if it had one. */
export function lastSum(sum: Expression, hold: number): string {
  const hourly = sum.or(exporter.build.maxBy().times(-1)).operand(within('1h'));
  return `${live(sum)} or (last_over_time(${hourly}[${durationLiteral(hold)}:1h]) >= 0 unless ${ON_MACHINE} ${isScraped})`;
}

const lastHourOf = (selector: string, hold: number) =>
  `max_over_time((last_over_time(${selector}[1h]) * 0 + time())[${durationLiteral(hold)}:1h])`;

/** For one selector whose series come and go: a sleeping machine shows those of its last hour awake. */
export function lastKnown(
  selector: Expression,
  hold: number,
  combine: 'max' | 'sum' = 'max',
  labels = selector.labels,
): string {
  const series = selector.print(SELECTED);
  return [
    `${combine} by (${machineAnd(labels)}) (${series} or (`,
    `  ${lastValue(selector, hold)}`,
    `  and ${lastHourOf(series, hold)} >= ${ON_MACHINE} group_left () max by (${machineAnd()}) (${lastHourOf(isScraped, hold)})`,
    `  unless ${ON_MACHINE} ${isScraped}`,
    '))',
  ].join('\n');
}
