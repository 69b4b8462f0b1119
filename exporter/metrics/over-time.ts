// Expressions that involve time. Prometheus looks at its history; `check` looks at its record of earlier runs.
import { DAY, MINUTE, SECOND, durationLiteral } from '../base/time.js';
import type { Expression } from './expression.js';

export const LONG_WEEKEND = 4 * DAY;

/** Progress shows within one step, and a repair must show within 20 minutes. */
const COARSEST_STEP = 10 * MINUTE;
/** No coarser than Prometheus looks back, so that a step misses no waking spell. */
const COARSEST_CARRY_STEP = 5 * MINUTE;
const STEPS_PER_WINDOW = 3;
const MOST_STEPS = 2016;

/** How finely a subquery samples a window. */
export const stepFor = (window: number): number =>
  Math.min(COARSEST_STEP, Math.ceil(window / STEPS_PER_WINDOW / SECOND) * SECOND);

/** A subquery's range. A fine step shortens it, which bounds the cost. */
export const subquery = (range: number, step = Math.min(COARSEST_CARRY_STEP, stepFor(range))): string =>
  `[${durationLiteral(Math.min(range, step * MOST_STEPS))}:${durationLiteral(step)}]`;

export const seconds = (duration: number): number => duration / SECOND;

/** Seconds from a timestamp metric to the scrape that reported it, so that sleep ages nothing. */
export function age(time: Expression): Expression {
  const scrapedAt = time.derive({
    print: (scope) => `timestamp(${time.print(scope)})`,
    evaluate: (view) => time.evaluate(view).map(({ labels }) => ({ labels, value: seconds(view.now) })),
  });
  return scrapedAt.minus(time);
}

export const earlier = (expression: Expression, offset: number): Expression =>
  expression.derive({
    isGrouped: expression.isGrouped,
    print: (scope) => expression.operand({ ...scope, modifier: `offset ${durationLiteral(offset)}` }),
    evaluate: () => [],
  });

export const lowest = (selector: Expression, window: number): Expression =>
  selector.derive({
    print: (scope) => `min_over_time(${selector.print(scope)}[${durationLiteral(window)}])`,
    evaluate: selector.evaluate,
  });

export const seenWithin = (selector: Expression, window: number): Expression =>
  selector.derive({
    print: (scope) => `last_over_time(${selector.print(scope)}[${durationLiteral(window)}])`,
    evaluate: selector.evaluate,
  });

/** `key` names the value in the record, so it must not change between releases. */
export const changes = (selector: Expression, window: number, key: string): Expression =>
  selector.derive({
    print: (scope) => `changes(${selector.print(scope)}[${durationLiteral(window)}])`,
    evaluate: (view) =>
      selector.evaluate(view).map(({ labels, value }) => {
        const spans = view.recall(key, value).filter(({ until }) => until >= view.now - window);
        return { labels, value: spans.length - Number(spans.at(-1)?.value === value) };
      }),
  });

/** The rise from the window's lowest point. A record with no run in the window gives the average since its last. */
export const growth = (total: Expression, window: number, key: string): Expression =>
  total.derive({
    isBinary: true,
    print: (scope) =>
      `${total.operand(scope)} - min_over_time(${total.operand(scope)}${subquery(window, stepFor(window))})`,
    evaluate: (view) =>
      total.evaluate(view).flatMap(({ labels, value }) => {
        const spans = view.recall(key, value);
        const last = spans.at(-1);
        if (!last) return [];
        const inWindow = spans.filter(({ until }) => until >= view.now - window).map((span) => span.value);
        const average = ((value - last.value) * window) / (view.now - last.until);
        return [{ labels, value: inWindow.length > 0 ? value - Math.min(value, ...inWindow) : average }];
      }),
  });
