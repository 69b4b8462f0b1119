import { type Expression, type Scope, machineAnd } from '../metrics/expression.js';
import { subquery } from '../metrics/over-time.js';
import { scraped } from '../prometheus/promql.js';

export const SELECTED: Scope = { matchers: () => ['job=~"$job"', 'instance=~"$instance"'] };
export const ON_MACHINE = `on (${machineAnd()})`;

/** The expression for the selected machines, without the metric name that would stop table rows from joining. */
export const live = (expression: Expression): string =>
  expression.maxBy(...expression.labels).operand(SELECTED);

const lastTimeOf = (query: string, hold: number) => `max_over_time((${query} * 0 + time())${subquery(hold)})`;

export const isScraped = scraped.print(SELECTED);

export const lastSeen = (hold: number): string =>
  `${isScraped} * 0 + time() or ${lastTimeOf(isScraped, hold)}`;

/** As `live`, but a sleeping machine shows what its last scrape showed: no more, and nothing older. */
export function lastKnown(expression: Expression, hold: number): string {
  const query = live(expression);
  return [
    `${query} or (`,
    `  last_over_time(${query}${subquery(hold)})`,
    `  and ${lastTimeOf(query, hold)} == ${ON_MACHINE} group_left () ${lastTimeOf(isScraped, hold)}`,
    `  unless ${ON_MACHINE} ${isScraped}`,
    ')',
  ].join('\n');
}
