export type Labels = Record<string, string>;

export interface Sample {
  metric: Metric;
  labels: Labels;
  value: number;
}

export interface Metric<Label extends string = string> {
  name: string;
  help: string;
  labels: readonly Label[];
  /** How the projects under `(other)` are combined. */
  combine: 'sum' | 'max';
}

export function gauge<const Label extends string = never>(
  name: string,
  help: string,
  labels: readonly Label[] = [],
  combine: Metric['combine'] = 'sum',
): Metric<Label> {
  return { name: `claude_mem_${name}`, help, labels, combine };
}

/** What one collector found. */
export class Reading {
  readonly samples: Sample[] = [];
  /** When each project was last used. */
  readonly activity = new Map<string, number>();
  /** Projects with a fault, worst first. */
  faulty: string[] = [];

  /** An undefined value is unknown and gives no sample. */
  set<Label extends string>(
    metric: Metric<Label>,
    value: number | boolean | undefined,
    ...[labels]: [Label] extends [never] ? [] : [Record<NoInfer<Label>, string>]
  ): void {
    if (value !== undefined) this.samples.push({ metric, labels: labels ?? {}, value: Number(value) });
  }

  markActive(project: string, time: number): void {
    this.activity.set(project, Math.max(time, this.activity.get(project) ?? 0));
  }
}

export const toSeconds = (milliseconds: number | undefined): number | undefined =>
  milliseconds === undefined ? undefined : milliseconds / 1000;
