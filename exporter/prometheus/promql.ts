import { ownMetrics } from '../collectors/scraper.js';
import type { Alert } from '../checks/alert.js';
import { type Expression, type Scope, select } from '../metrics/expression.js';
import { stepFor, subquery } from '../metrics/over-time.js';

/** Has a result for each machine while it is being scraped. */
export const scraped = select(ownMetrics.success).maxBy();

export const failedCollectors = (names: string[]): Expression =>
  select(ownMetrics.success, { collector: names }).is(0);

/**
 * Has a result where the fault has held for the alert's duration since it last made progress, counting only steps
 * at which the machine was scraped. It keeps no state and needs no recent sample, so sleep neither adds nor resets.
 */
export function watchedLongEnough(
  { when, lasting }: Alert,
  lookBack: number,
  scope?: Scope,
): string | undefined {
  if (!lasting?.progress) return undefined;
  const step = stepFor(lasting.duration);
  const range = subquery(lookBack + lasting.duration, step);
  const holds = (lasting.holds ?? when).maxBy(...when.labels).operand(scope);
  const progress = lasting
    .progress(step)
    .maxBy(...when.labels)
    .operand(scope);
  return [
    'count_over_time((',
    `  ${holds}`,
    '  unless (',
    `    max_over_time((${progress} * 0 + time())${range} @ end())`,
    // Prometheus copies a pinned result to every step, which adds up unless the series without a fault are dropped.
    `    and last_over_time(${holds}${range} @ end())`,
    '  ) >= time()',
    `)${range}) > ${Math.floor(lasting.duration / step)}`,
  ].join('\n');
}
