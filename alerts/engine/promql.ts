import { ownMetrics } from '../../exporter/scraper.js';
import type { Alert } from '../alert.js';
import { type Expression, type Scope, select } from './expression.js';
import { stepFor, subquery } from './over-time.js';

/** Has a result for each machine while it is being scraped. */
export const scraped = select(ownMetrics.success).maxBy();

export const failedCollectors = (names: string[]): Expression =>
  select(ownMetrics.success, { collector: names }).is(0);

/**
 * Has a result where the fault has held for the alert's duration since it last made progress, counting only steps
 * at which the machine was scraped. It keeps no state and needs no recent sample, so sleep neither adds nor resets.
 * Without a scope it serves a rule, which asks only about faults that are present.
 */
export function watchedLongEnough(
  { when, lasting }: Alert,
  lookBack: number,
  scope?: Scope,
): string | undefined {
  if (!lasting?.progress) return undefined;
  const step = stepFor(lasting.duration);
  const range = subquery(lookBack + lasting.duration, step);
  const holds = (lasting.holds ?? when).maxBy(...when.labels);
  const progress = lasting.progress(step).maxBy(...when.labels);
  const lastProgress = `max_over_time((${progress.operand(scope)} * 0 + time())${range} @ end())`;
  // Prometheus copies a pinned result to every step, which adds up unless the healthy series are dropped first.
  const ofPresentFaults = `(${lastProgress} and ${holds.operand({ modifier: '@ end()' })})`;
  return [
    'count_over_time((',
    `  ${holds.operand(scope)}`,
    `  unless ${scope ? lastProgress : ofPresentFaults} >= time()`,
    `)${range}) > ${Math.floor(lasting.duration / step)}`,
  ].join('\n');
}
