// A condition is written once. It prints as PromQL for rules and panels, and runs on one scrape for the judge.
import { groupBy } from '../base/lists.js';
import { SECOND } from '../base/time.js';
import { COMBINE, type Labels, type Metric, type Sample, type Samples } from './metric.js';

export interface Series {
  labels: Labels;
  value: number;
}

export interface Scope {
  /** Matchers that narrow every selector, such as a dashboard's variables. */
  matchers?: (metric: Metric) => string[];
  /** Wraps every selector, as in `last_over_time`. */
  wrap?: (selector: string, metric: Metric) => string;
  /** Starts a line at each `and`, `or` and `unless`. */
  isTall?: boolean;
  /** Results keep all of the target's labels, and series with different target labels are never added up. */
  keepsTargetLabels?: boolean;
}

const keyOf = ({ labels }: Pick<Series, 'labels'>, names: readonly string[]): string =>
  names.reduce((key, name) => `${key}\0${labels[name] ?? ''}`, '');

interface Result {
  series: Series[];
  /** The lists that it was worked out from. */
  inputs: unknown[];
  /** The series by their values of some labels, under the names of those. */
  indexes: Map<string, Map<string, Series[]>>;
}

/** One scrape. Results are kept by their PromQL, since a finding builds its expressions anew for each project. */
export class View {
  readonly #results = new Map<string, Result>();
  readonly #earlier: Map<string, Result> | undefined;

  /** The last view's results stand where neither their samples nor the time can have changed them. */
  constructor(
    private readonly samples: Samples,
    readonly now: number,
    last?: View,
  ) {
    this.#earlier = last && last.#results;
  }

  samplesOf(metric: Metric): Sample[] {
    return this.samples.get(metric) ?? [];
  }

  #resultOf({ text, metrics, parts, needsTime }: Expression): Result {
    let result = this.#results.get(text);
    if (result) return result;
    const inputs = metrics.map((metric) => this.samples.get(metric));
    result = needsTime ? undefined : this.#earlier?.get(text);
    if (!result?.inputs.every((list, index) => list === inputs[index]))
      result = { series: parts.evaluate(this), inputs, indexes: new Map() };
    this.#results.set(text, result);
    return result;
  }

  /** The results that agree with these labels on the ones that they have. */
  all(expression: Expression, labels?: Labels): Series[] {
    const { series, indexes } = this.#resultOf(expression);
    if (!labels || series.length === 0 || expression.labels.length === 0) return series;
    const common = expression.labels.filter((name) => name in labels);
    const index = indexes.get(common.join()) ?? groupBy(series, (one) => keyOf(one, common));
    indexes.set(common.join(), index);
    return index.get(keyOf({ labels }, common)) ?? [];
  }

  first(expression: Expression, labels?: Labels): Series | undefined {
    return this.all(expression, labels)[0];
  }
}

/** PromQL's order of operators, the loosest first. */
export const BINDING = { or: 1, and: 2, comparison: 3, sum: 4, product: 5, whole: 6 };

interface Parts<Label extends string> {
  /** Besides `job` and `instance`, which every result keeps. */
  labels: readonly Label[];
  metrics: Metric[];
  source?: Expression;
  binding: number;
  print: (scope: Scope) => string;
  evaluate: (view: View) => Series[];
}

export const machineAnd = (labels: readonly string[] = []): string =>
  ['job', 'instance', ...labels].join(', ');
export const ON_MACHINE = `on (${machineAnd()})`;

const indented = (text: string): string => text.replace(/^/gm, '  ');
const bracketed = (text: string): string => (text.includes('\n') ? `(\n${indented(text)}\n)` : `(${text})`);

const ownLabels = (metrics: Metric[], except: readonly string[] = []): string[] =>
  [...new Set(metrics.flatMap(({ labels }) => labels))].filter((label) => !except.includes(label));

/** Prometheus renames a metric's label like this where the target has one of the same name. */
export const withExported = (label: string): string[] => [label, `exported_${label}`];

type Operand<Label extends string> = Expression<Label> | number;
type Apply = (left: number, right: number) => number | undefined;

export class Expression<out Label extends string = string> {
  readonly labels: readonly Label[];
  readonly metrics: Metric[];
  readonly text: string;
  readonly needsTime: boolean;

  constructor(readonly parts: Parts<Label>) {
    this.labels = parts.labels;
    this.metrics = parts.metrics;
    this.text = this.print();
    this.needsTime = this.text.includes('time()');
  }

  hasValuesOf(other: Expression): boolean {
    return (this.parts.source ?? this).text === (other.parts.source ?? other).text;
  }

  print(scope: Scope = {}): string {
    return this.parts.print(scope);
  }

  /** Printed so that it can stand beside an operator that binds so tightly. */
  operand(scope: Scope = {}, binding = BINDING.whole): string {
    return this.parts.binding < binding ? bracketed(this.print(scope)) : this.print(scope);
  }

  sumBy<const By extends Label = never>(...labels: By[]): Expression<NoInfer<By>> {
    return this.#aggregate('sum', labels);
  }

  maxBy<const By extends Label = never>(...labels: By[]): Expression<NoInfer<By>> {
    return this.#aggregate('max', labels);
  }

  minBy<const By extends Label = never>(...labels: By[]): Expression<NoInfer<By>> {
    return this.#aggregate('min', labels);
  }

  atLeast(other: Operand<Label>): Expression<Label> {
    return this.#binary('>=', BINDING.comparison, other, (a, b) => (a >= b ? a : undefined));
  }

  above(other: Operand<Label>): Expression<Label> {
    return this.#binary('>', BINDING.comparison, other, (a, b) => (a > b ? a : undefined));
  }

  below(other: Operand<Label>): Expression<Label> {
    return this.#binary('<', BINDING.comparison, other, (a, b) => (a < b ? a : undefined));
  }

  /** For a number of seconds, against a duration in milliseconds. */
  shorterThan = (duration: number): Expression<Label> => this.below(seconds(duration));
  asLongAs = (duration: number): Expression<Label> => this.atLeast(seconds(duration));

  is(other: number): Expression<Label> {
    return this.#binary('==', BINDING.comparison, other, (a, b) => (a === b ? a : undefined));
  }

  plus(other: Operand<Label>): Expression<Label> {
    return this.#binary('+', BINDING.sum, other, (a, b) => a + b);
  }

  minus(other: Operand<Label>): Expression<Label> {
    return this.#binary('-', BINDING.sum, other, (a, b) => a - b);
  }

  times(other: Operand<Label>): Expression<Label> {
    return this.#binary('*', BINDING.product, other, (a, b) => a * b);
  }

  over(other: Operand<Label>): Expression<Label> {
    return this.#binary('/', BINDING.product, other, (a, b) => a / b);
  }

  /** Seconds since this timestamp. */
  age(): Expression<Label> {
    return new Expression({
      ...this.parts,
      source: undefined,
      binding: BINDING.sum,
      print: (scope) => `time() - ${this.operand(scope, BINDING.product)}`,
      evaluate: (view) =>
        view.all(this).map(({ labels, value }) => ({ labels, value: view.now / SECOND - value })),
    });
  }

  and(other: Expression): Expression<Label> {
    return this.#set('and', other);
  }

  unless(other: Expression): Expression<Label> {
    return this.#set('unless', other);
  }

  or(other: Expression<Label>): Expression<Label> {
    return this.#set('or', other);
  }

  #aggregate<By extends Label>(name: keyof typeof COMBINE, labels: By[]): Expression<By> {
    return new Expression({
      labels,
      metrics: this.metrics,
      binding: BINDING.whole,
      print: (scope) => {
        if (!scope.keepsTargetLabels)
          return `${name} by (${machineAnd(labels)}) ${bracketed(this.print(scope))}`;
        const dropped = ownLabels(this.metrics, labels).flatMap(withExported);
        return `${name} without (${dropped.join(', ')}) ${bracketed(this.print(scope))}`;
      },
      evaluate: (view) => {
        const groups = new Map<string, Series>();
        for (const series of view.all(this)) {
          const key = keyOf(series, labels);
          const group = groups.get(key);
          const kept = () => Object.fromEntries(labels.map((by) => [by, series.labels[by] ?? '']));
          if (group) group.value = COMBINE[name](group.value, series.value);
          else groups.set(key, { labels: kept(), value: series.value });
        }
        return [...groups.values()];
      },
    });
  }

  #binary(operator: string, binding: number, other: Operand<Label>, apply: Apply): Expression<Label> {
    const on = typeof other === 'number' ? [] : other.labels;
    const metrics = typeof other === 'number' ? this.metrics : [...this.metrics, ...other.metrics];
    const matching = ({ keepsTargetLabels }: Scope) => {
      const ignored = ownLabels(metrics, on);
      if (keepsTargetLabels && ignored.length === 0) return '';
      const clause = keepsTargetLabels ? `ignoring (${ignored.join(', ')})` : `on (${machineAnd(on)})`;
      return `${clause} ${on.length < this.labels.length ? 'group_left () ' : ''}`;
    };
    return new Expression({
      labels: this.labels,
      metrics,
      source: binding === BINDING.comparison ? (this.parts.source ?? this) : undefined,
      binding,
      print: (scope) =>
        `${this.operand(scope, binding)} ${operator} ${typeof other === 'number' ? other : matching(scope) + other.operand(scope, binding + 1)}`,
      evaluate: (view) =>
        view.all(this).flatMap((series) => {
          const partner = typeof other === 'number' ? other : view.all(other, series.labels).at(-1)?.value;
          const value = partner === undefined ? undefined : apply(series.value, partner);
          return value === undefined ? [] : { labels: series.labels, value };
        }),
    });
  }

  #set(operator: 'and' | 'or' | 'unless', other: Expression): Expression<Label> {
    const binding = operator === 'or' ? BINDING.or : BINDING.and;
    const common = this.labels.filter((label) => other.labels.includes(label));
    const metrics = [...this.metrics, ...other.metrics];
    const matching = ({ keepsTargetLabels }: Scope) =>
      keepsTargetLabels && ownLabels(metrics, common).length === 0 ? '' : `on (${machineAnd(common)}) `;
    const isIn = (side: Series[], wanted: boolean) => {
      const keys = new Set(side.map((series) => keyOf(series, common)));
      return (series: Series) => keys.has(keyOf(series, common)) === wanted;
    };
    // An `and` inside an `or` needs no brackets, but a reader does.
    const left = (scope: Scope) =>
      this.operand(scope, this.parts.binding === binding ? binding : BINDING.comparison);
    return new Expression({
      labels: this.labels,
      metrics,
      source: operator !== 'or' || this.hasValuesOf(other) ? (this.parts.source ?? this) : undefined,
      binding,
      print: (scope) =>
        `${left(scope)}${scope.isTall ? '\n' : ' '}${operator} ${matching(scope)}${other.operand(scope, BINDING.comparison)}`,
      evaluate: (view) => {
        const results = view.all(this);
        if (operator === 'or') return [...results, ...view.all(other).filter(isIn(results, false))];
        return results.length > 0 ? results.filter(isIn(view.all(other), operator === 'and')) : results;
      },
    });
  }
}

/** One value, one of several plain words, or anything but one value. */
type Match = string | readonly string[] | { not: string };

function printMatch(label: string, match: Match): string {
  if (typeof match === 'string') return `${label}="${match}"`;
  if ('not' in match) return `${label}!="${match.not}"`;
  return `${label}${match.length === 1 ? '=' : '=~'}"${match.join('|')}"`;
}

function isMatch(value: string, match: Match): boolean {
  if (typeof match === 'string') return value === match;
  return 'not' in match ? value !== match.not : match.includes(value);
}

type Matches<Label extends string> = [Label] extends [never] ? never : Partial<Record<Label, Match>>;

export function select<Label extends string>(
  metric: Metric<Label>,
  where?: NoInfer<Matches<Label>>,
): Expression<Label> {
  const matches = Object.entries(where ?? {}).map(([label, match]) => ({ label, match: match as Match }));
  const isWanted = ({ labels }: Series) =>
    matches.every(({ label, match }) => isMatch(labels[label] ?? '', match));
  return new Expression({
    labels: metric.labels,
    metrics: [metric],
    binding: BINDING.whole,
    print({ matchers, wrap = String }) {
      const all = [
        ...(matchers?.(metric) ?? []),
        ...matches.map(({ label, match }) => printMatch(label, match)),
      ];
      return wrap(all.length > 0 ? `${metric.name}{${all.join(', ')}}` : metric.name, metric);
    },
    evaluate: (view) => view.samplesOf(metric).filter(isWanted),
  });
}

type Selector<Label extends string> = Expression<Label> & {
  where: (matches: Matches<Label>) => Expression<Label>;
};
export type Selectors<Metrics extends Record<string, Metric>> = {
  [Key in keyof Metrics]: Selector<Metrics[Key]['labels'][number]>;
};

export function selectorsOf<Metrics extends Record<string, Metric>>(metrics: Metrics) {
  const selectorOf = (metric: Metric): Selector<string> =>
    Object.assign(select(metric), { where: (matches: Matches<string>) => select(metric, matches) });
  const entries = Object.entries(metrics).map(([key, metric]) => [key, selectorOf(metric)]);
  return Object.fromEntries(entries) as Selectors<Metrics>;
}

export const seconds = (duration: number): number => duration / SECOND;
