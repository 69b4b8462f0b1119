import { expect, test } from 'vitest';
import { View, select } from '../../exporter/metrics/expression.js';
import { gauge } from '../../exporter/metrics/metric.js';
import { byMetric } from '../support/scrape.js';

const rows = gauge('rows', '', ['project', 'kind']);
const sample = (project, kind, value) => ({ metric: rows, value, labels: { project, kind } });

test('a look-up matches on the labels that both sides have', () => {
  const view = new View(byMetric([sample('a', 'x', 1), sample('a', 'y', 2), sample('b', 'x', 4)]), 0);
  const values = (labels, expression = select(rows)) =>
    view.all(expression, labels).map(({ value }) => value);
  expect(values()).toEqual([1, 2, 4]);
  expect(values({ kind: 'x', other: 'z' })).toEqual([1, 4]);
  expect(values({ kind: 'x', project: 'b' })).toEqual([4]);
  expect(values({ project: 'x' })).toEqual([]);
  expect(values({ project: 'a', kind: 'y' }, select(rows).sumBy('project'))).toEqual([3]);
  expect(values({ project: 'a' }, select(rows).maxBy('project'))).toEqual([2]);
});

test.each([
  ['a selector', () => select(rows)],
  ['a sum', () => select(rows).sumBy('project')],
])('looking up each of 2,000 projects in %s reads each sample only a few times', (_name, build) => {
  let reads = 0;
  const projects = Array.from({ length: 2000 }, (_, index) => `project-${index}`);
  const samples = projects.map((project, value) => ({
    metric: rows,
    value,
    get labels() {
      reads++;
      return { project, kind: 'x' };
    },
  }));
  const view = new View(byMetric(samples), 0);
  // Built anew for each project, as in a finding.
  expect(projects.map((project) => view.first(build(), { project }).value)).toEqual([...projects.keys()]);
  expect(reads).toBeLessThan(10 * projects.length);
});

test("the last view's result stands until one of its lists or the time can have changed it", () => {
  const limit = gauge('limit', '');
  const [same, lower] = [byMetric([sample('a', 'x', 3)]), { metric: limit, labels: {}, value: 2 }];
  const withLimit = (value) => new Map([...same, [limit, [{ ...lower, value }]]]);
  const [total, age] = [select(rows).sumBy(), select(rows).age().above(0)];
  const isOver = select(rows).above(select(limit));
  const first = new View(withLimit(2), 2000);
  expect([total, age, isOver].map((one) => first.first(one)?.value)).toEqual([3, undefined, 3]);
  const second = new View(withLimit(4), 5000, first);
  expect([total, age, isOver].map((one) => second.first(one)?.value)).toEqual([3, 2, undefined]);
  expect(second.all(total)).toBe(first.all(total));
  expect(new View(new Map(), 5000, second).all(total)).toEqual([]);
});
