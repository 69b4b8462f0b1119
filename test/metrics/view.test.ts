import { expect, test } from 'vitest';
import { View, select } from '../../exporter/metrics/expression.js';
import { gauge } from '../../exporter/metrics/metric.js';

const [rows, stored] = [gauge('rows', '', ['kind']), gauge('stored', '')];
const sample = (metric, value, labels = {}) => ({ metric, value, labels });
const stale = select(rows).and(select(stored).age().maxBy().above(10));
const total = select(rows).sumBy('kind');

test('a view takes over only the results whose figures and time have not changed', () => {
  let view;
  function next(now, ...samples) {
    view = new View(samples, now, view);
    const [results, fresh] = [view, new View(samples, now)].map((one) => [one.all(total), one.all(stale)]);
    expect(results).toEqual(fresh);
    return results;
  }
  const [first] = next(0, sample(rows, 1, { kind: 'a' }), sample(stored, 0));
  const [second, later] = next(20_000, sample(rows, 1, { kind: 'a' }), sample(stored, 0));
  expect([second === first, later.length]).toEqual([true, 1]);
  next(20_000, sample(rows, 2, { kind: 'a' }));
  next(20_000, sample(rows, 2, { kind: 'b' }));
  next(20_000);
  next(20_000, sample(rows, 2, { kind: 'b' }));
});

test('a result that a view does not ask for is not passed on', () => {
  const samples = [sample(rows, 1, { kind: 'a' })];
  const first = new View(samples, 0);
  const result = first.all(total);
  expect(new View(samples, 0, new View(samples, 0, first)).all(total)).not.toBe(result);
});
