import { COLLECTORS } from '../collectors/all.js';
import type { NumberType } from '../base/values.js';
import type { Expression } from '../metrics/expression.js';
import type { Figure } from './figures.js';

export const FAILURES = [
  'scope',
  'index',
  'routing',
  'version',
  'backfill',
  'disk',
  'capture',
  'worker',
  'native',
  'exporter',
] as const;
export type Failure = (typeof FAILURES)[number];

/** For a fault that one look cannot show. */
export interface Lasting {
  duration: number;
  /**
   * What restarts the clock, seen within one step. With it, the duration counts only time that was watched and
   * survives sleep. Without it, the duration is a plain `for`, which suits short ones.
   */
  progress?: (step: number) => Expression;
  /** What must hold meanwhile, where that is less than the alert's whole condition. */
  holds?: Expression;
  /** For `check`: seconds for which the fault is known to have lasted, where the metrics themselves tell. */
  knownFor?: Expression;
  /** For `check`: a figure that falls as things improve. */
  remaining?: Expression;
  /** `check`'s verdict where neither its record nor a second look shows the whole duration. */
  ifUnproven: 'failing' | 'unknown';
}

/** Shell-ready paths, for the commands in a fix. */
export interface Folders {
  data: string;
  state: string;
}

export interface Wording {
  figure: (name: string, figure: Figure) => string;
  label: (name: 'kind' | 'project' | 'role' | 'collector') => string;
}

export interface Rule {
  firesWhen: string;
  /** One alert for each result, with its labels. `check` lists the largest values first. */
  when: Expression;
  lasting?: Lasting;
  /** Keeps a firing alert firing where `when` looks at a window that sleep has emptied. */
  staysWhile?: Expression;
  /** With no result here, the alert does not apply. */
  applies?: { where: Expression; otherwise: string };
  /** With a result here and none from `when`, the verdict is unknown. */
  undecided?: { where: Expression; because: string };
  /** The alert is about missing data, so it needs no carrying over a gap, and `check` cannot see it. */
  isAboutAbsence?: boolean;
  describe: (wording: Wording) => string;
  fix: (folders: Folders) => string;
}

interface Identity {
  name: `ClaudeMem${string}`;
  failure: Failure;
  severity: 'critical' | 'warning' | 'info';
  summary: string;
}

export interface Alert extends Identity, Rule {
  isOn: boolean;
  limits: Record<string, number>;
  /** The collectors without which it cannot be judged. */
  needs: string[];
}

type Threshold = readonly [type: NumberType, fallback: number];

export interface AlertDefinition extends Identity {
  thresholds: Record<string, Threshold>;
  configure(isOn: boolean, chosen: (name: string, type: NumberType) => number | undefined): Alert;
}

export function defineAlert<Name extends string = never>(
  identity: Identity,
  thresholds: Record<Name, Threshold>,
  rule: (thresholds: Record<Name, number>) => Rule,
): AlertDefinition {
  return {
    ...identity,
    thresholds,
    configure(isOn, chosen) {
      const values = Object.entries<Threshold>(thresholds).map(([name, [type, fallback]]) => [
        name,
        chosen(name, type) ?? fallback,
      ]);
      const limits = Object.fromEntries(values) as Record<Name, number>;
      const configured = rule(limits);
      const needs = COLLECTORS.filter(({ metrics }) =>
        Object.values(metrics).some((metric) => configured.when.metrics.includes(metric)),
      );
      return { ...identity, ...configured, isOn, limits, needs: needs.map(({ name }) => name) };
    },
  };
}
