// A condition is written once. It prints as PromQL for rules and panels, and runs on one scrape for `check`.
import type { Labels, Metric, Sample } from './metric.js';

export interface Series {
  labels: Labels;
  value: number;
}

export interface Scope {
  /** Matchers that narrow every selector, such as a dashboard's variables. */
  matchers?: (metric: Metric) => string[];
  /** Moves every selector in time, as `offset 5m` does. */
  modifier?: string;
}

/** A value that stood from one run of `check` to a later one. Times are in milliseconds. */
export interface Span {
  from: number;
  until: number;
  value: number;
}

export interface View {
  samples: Sample[];
  now: number;
  /** Notes a value for later runs, and returns what was noted before, oldest first. */
  recall: (key: string, value: number) => Span[];
}

interface Parts {
  /** Besides `job` and `instance`, which every result keeps. */
  labels: readonly string[];
  metrics: Metric[];
  isBinary?: boolean;
  /** Its results have no other labels and no name, so they match without `on`. */
  isGrouped?: boolean;
  print: (scope: Scope) => string;
  evaluate: (view: View) => Series[];
}

export const machineAnd = (labels: readonly string[] = []): string =>
  ['job', 'instance', ...labels].join(', ');

const pick = (labels: Labels, names: readonly string[]) =>
  Object.fromEntries(names.map((name) => [name, labels[name] ?? '']));
const keyOf = ({ labels }: Series, names: readonly string[]) => JSON.stringify(pick(labels, names));

type Operand = Expression | number;

export class Expression {
  readonly labels: readonly string[];
  readonly metrics: Metric[];
  readonly isGrouped: boolean;
  readonly evaluate: Parts['evaluate'];

  constructor(private readonly parts: Parts) {
    ({
      labels: this.labels,
      metrics: this.metrics,
      evaluate: this.evaluate,
      isGrouped: this.isGrouped = false,
    } = parts);
  }

  print(scope: Scope = {}): string {
    return this.parts.print(scope);
  }

  /** Printed so that it can stand beside an operator. */
  operand(scope: Scope = {}): string {
    return this.parts.isBinary ? `(${this.print(scope)})` : this.print(scope);
  }

  /** Another expression with the same metrics and labels. */
  derive(parts: Pick<Parts, 'print' | 'evaluate'> & Partial<Parts>): Expression {
    return new Expression({ labels: this.labels, metrics: this.metrics, ...parts });
  }

  sumBy = (...labels: string[]) => this.#aggregate('sum', labels, (a, b) => a + b);
  maxBy = (...labels: string[]) => this.#aggregate('max', labels, Math.max);

  atLeast = (other: Operand) => this.#binary('>=', other, (a, b) => (a >= b ? a : undefined));
  above = (other: Operand) => this.#binary('>', other, (a, b) => (a > b ? a : undefined));
  below = (other: Operand) => this.#binary('<', other, (a, b) => (a < b ? a : undefined));
  is = (other: Operand) => this.#binary('==', other, (a, b) => (a === b ? a : undefined));
  plus = (other: Operand) => this.#binary('+', other, (a, b) => a + b);
  minus = (other: Operand) => this.#binary('-', other, (a, b) => a - b);
  times = (other: Operand) => this.#binary('*', other, (a, b) => a * b);
  over = (other: Operand) => this.#binary('/', other, (a, b) => a / b);

  and = (other: Expression) => this.#set('and', other, (left, right, isIn) => left.filter(isIn(right, true)));
  unless = (other: Expression) =>
    this.#set('unless', other, (left, right, isIn) => left.filter(isIn(right, false)));
  or = (other: Expression) =>
    this.#set('or', other, (left, right, isIn) => [...left, ...right.filter(isIn(left, false))]);

  #isGroupedBy(labels: readonly string[]): boolean {
    return this.isGrouped && labels.join() === this.labels.join();
  }

  #matching(other: Expression, labels: readonly string[]): string {
    return this.#isGroupedBy(labels) && other.#isGroupedBy(labels) ? '' : `on (${machineAnd(labels)}) `;
  }

  #aggregate(name: string, labels: string[], combine: (a: number, b: number) => number): Expression {
    if (this.#isGroupedBy(labels)) return this;
    return this.derive({
      labels,
      isGrouped: true,
      print: (scope) => `${name} by (${machineAnd(labels)}) (${this.print(scope)})`,
      evaluate: (view) => {
        const groups = new Map<string, Series>();
        for (const series of this.evaluate(view)) {
          const key = keyOf(series, labels);
          const earlier = groups.get(key)?.value;
          const value = earlier === undefined ? series.value : combine(earlier, series.value);
          groups.set(key, { labels: pick(series.labels, labels), value });
        }
        return [...groups.values()];
      },
    });
  }

  /** The other side's labels must all be among this side's. */
  #binary(operator: string, other: Operand, apply: (a: number, b: number) => number | undefined): Expression {
    const right = typeof other === 'number' ? new Expression(constant(other)) : other;
    const matching = `${this.#matching(right, right.labels)}${right.labels.length < this.labels.length ? 'group_left () ' : ''}`;
    return this.derive({
      isBinary: true,
      isGrouped: this.isGrouped,
      metrics: [...this.metrics, ...right.metrics],
      print: (scope) =>
        `${this.operand(scope)} ${operator} ${right === other ? matching : ''}${right.operand(scope)}`,
      evaluate: (view) => {
        const partners = new Map(
          right.evaluate(view).map((series) => [keyOf(series, right.labels), series.value]),
        );
        return this.evaluate(view).flatMap((series) => {
          const partner = partners.get(keyOf(series, right.labels));
          const value = partner === undefined ? undefined : apply(series.value, partner);
          return value === undefined ? [] : [{ labels: series.labels, value }];
        });
      },
    });
  }

  #set(
    operator: string,
    other: Expression,
    combine: (
      left: Series[],
      right: Series[],
      isIn: (side: Series[], wanted: boolean) => (series: Series) => boolean,
    ) => Series[],
  ): Expression {
    const common = this.labels.filter((label) => other.labels.includes(label));
    const isIn = (side: Series[], wanted: boolean) => {
      const keys = new Set(side.map((series) => keyOf(series, common)));
      return (series: Series) => keys.has(keyOf(series, common)) === wanted;
    };
    return this.derive({
      isBinary: true,
      isGrouped: this.isGrouped && (operator !== 'or' || other.#isGroupedBy(this.labels)),
      metrics: [...this.metrics, ...other.metrics],
      print: (scope) =>
        `${this.operand(scope)} ${operator} ${this.#matching(other, common)}${other.operand(scope)}`,
      evaluate: (view) => combine(this.evaluate(view), other.evaluate(view), isIn),
    });
  }
}

function constant(value: number): Parts {
  return { labels: [], metrics: [], print: () => String(value), evaluate: () => [{ labels: {}, value }] };
}

/** One value, one of several plain words, or anything but one value. */
type Match = string | string[] | { not: string };

function printMatch(label: string, match: Match): string {
  if (Array.isArray(match)) return `${label}=~"${match.join('|')}"`;
  return typeof match === 'string' ? `${label}="${match}"` : `${label}!="${match.not}"`;
}

const isMatch = (value: string, match: Match) =>
  typeof match === 'object' && 'not' in match ? value !== match.not : [match].flat().includes(value);

export function select<Label extends string>(
  metric: Metric<Label>,
  where?: Partial<Record<NoInfer<Label>, Match>>,
): Expression {
  const matches = Object.entries(where ?? {}) as [string, Match][];
  return new Expression({
    labels: metric.labels,
    metrics: [metric],
    print({ matchers, modifier }) {
      const all = [
        ...(matchers?.(metric) ?? []),
        ...matches.map(([label, match]) => printMatch(label, match)),
      ];
      return `${metric.name}${all.length > 0 ? `{${all.join(', ')}}` : ''}${modifier ? ` ${modifier}` : ''}`;
    },
    evaluate: ({ samples }) =>
      samples.filter(
        (sample) =>
          sample.metric === metric &&
          matches.every(([label, match]) => isMatch(sample.labels[label] ?? '', match)),
      ),
  });
}
