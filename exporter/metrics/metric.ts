import { labelValue } from '../base/text.js';

export type Labels = Record<string, string>;

export interface Sample {
  metric: Metric;
  labels: Labels;
  value: number;
}

export type Samples = Map<Metric, Sample[]>;

export const COMBINE = { sum: (a: number, b: number) => a + b, max: Math.max, min: Math.min };

export interface Metric<Label extends string = string> {
  name: string;
  help: string;
  labels: readonly Label[];
  /** How the projects under `(other)` are combined. */
  combine: keyof typeof COMBINE;
}

export function gauge<const Label extends string = never>(
  name: string,
  help: string,
  labels: readonly Label[] = [],
  combine: Metric['combine'] = 'sum',
): Metric<Label> {
  return { name: `claude_mem_${name}`, help, labels, combine };
}

function hasSameLabels(a: Sample, b: Sample | undefined): boolean {
  for (const name in a.labels) if (a.labels[name] !== b?.labels[name]) return false;
  return true;
}

export const areSameSeries = (list: Sample[], other: Sample[]): boolean =>
  list.length === other.length && list.every((one, index) => hasSameLabels(one, other[index]));

const areSame = (list: Sample[], other: Sample[]): boolean =>
  list === other || (list.every(({ value }, at) => value === other[at]?.value) && areSameSeries(list, other));

const lastLists = new WeakMap<Metric, Sample[]>();

export class Reading {
  readonly samples: Samples = new Map();
  readonly activity = new Map<string, number>();
  /** How near each project is to an alert of its own: 1 at the default threshold. */
  readonly trouble = new Map<string, number>();

  /** An undefined value is unknown and gives no sample. */
  set<Label extends string>(
    metric: Metric<Label>,
    value: number | boolean | undefined,
    ...labels: [Label] extends [never] ? [] : [Record<NoInfer<Label>, string>]
  ): void {
    if (value === undefined) return;
    const sample = { metric, labels: labels[0] ?? {}, value: Number(value) };
    if (!this.samples.get(metric)?.push(sample)) this.samples.set(metric, [sample]);
  }

  /** For a metric whose labels come from outside, and are all that it says. */
  setInfo<Label extends string>(metric: Metric<Label>, labels: Record<NoInfer<Label>, string>): void {
    const cut = Object.entries<string>(labels).map(([name, value]) => [name, labelValue(value)] as const);
    this.set<string>(metric, 1, Object.fromEntries(cut));
  }

  /** The other's lists are shared, so nothing more may be set for their metrics. */
  include({ samples, activity, trouble }: Reading): void {
    samples.forEach((list, metric) => this.samples.set(metric, list));
    activity.forEach((time, project) => this.markActive(project, time));
    trouble.forEach((share, project) => this.markTrouble(project, share));
  }

  /** A list that equals the last one of its metric gives way to it, so that what follows from a list is worked out once. */
  finish(): this {
    this.samples.forEach((list, metric) => {
      const last = lastLists.get(metric);
      if (last && areSame(list, last)) this.samples.set(metric, last);
      else lastLists.set(metric, list);
    });
    return this;
  }

  markActive(project: string, time: number): void {
    this.activity.set(project, Math.max(time, this.activity.get(project) ?? 0));
  }

  markTrouble(project: string, share: number): void {
    if (share > 0) this.trouble.set(project, Math.max(share, this.trouble.get(project) ?? 0));
  }
}

export const toSeconds = (milliseconds: number | undefined): number | undefined =>
  milliseconds === undefined ? undefined : milliseconds / 1000;
