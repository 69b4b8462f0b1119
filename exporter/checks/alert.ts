import type { NumberType } from '../base/values.js';
import { collectorsOf } from '../collectors/all.js';
import type { Collector } from '../collectors/collector.js';
import { type Expression, seconds } from '../metrics/expression.js';
import type { Labels } from '../metrics/metric.js';
import type { Remarks, Wording } from './figures.js';
import type { Repair } from './repairs/repair.js';

export const SEVERITIES = ['critical', 'warning', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

export type AlertName = `ClaudeMem${string}`;

/** Holds where the expression has a result. */
export interface Circumstance {
  where: Expression;
  because: string;
}

export interface Cause {
  alert: AlertName;
  /** Labels on which the two must agree, besides the machine. */
  same?: string[];
  /** It explains only the alerts with these labels. */
  only?: Labels;
}

export interface RepairChoice {
  repair: Repair;
  /** Without it, the repair is the one to try where no other fits. */
  where?: Expression;
  /** It is needed beside the usual repair or a cause's, and not in its place. */
  isIndependent?: boolean;
}

/** Every expression is over one scrape. */
export interface Rule<Label extends string = string> {
  firesWhen: string;
  /** One alert for each result, with its labels. `check` lists the largest values first. */
  when: Expression<Label>;
  /** For how long the fault has held, as the exporter serves it, and how long is too long. Until then it is too early to tell. */
  lasted?: {
    seconds: Expression;
    atLeast: number;
    /** Has a result where the time is from the exporter's record, and not from claude-mem's files. */
    isRecorded?: Expression;
  };
  /** Collectors that only sharpen the condition: it is judged without them too. */
  sharpenedBy?: Pick<Collector, 'name'>[];
  /** A `for` of its own, where the fault can be a passing spike. */
  pending?: number;
  /** The fault is there and going away. */
  recovering?: { where: Expression; says: (remarks: Remarks<NoInfer<Label>>) => string };
  /** The fault is there, and what may end it has only just begun. */
  tooEarly?: Circumstance;
  /** What the user chose: the alert does not apply, whatever else holds. */
  chosen?: Circumstance;
  /** With no finding and no result here, there is nothing to judge. */
  applies?: { where: Expression; otherwise: string };
  /** With no finding, a figure is missing that would show health. */
  unknown?: Circumstance;
  /** The evidence has aged out with no repair: no new verdict, but an alert that fires goes on. */
  lapsed?: Circumstance;
  /** The earliest time at which the evidence shows the fault. */
  since?: Expression;
  describe: (wording: Wording<NoInfer<Label>>) => string;
  /** What `check` and the page add, and a notification has no room for. */
  detail?: (remarks: Remarks<NoInfer<Label>>) => string;
  repairs: RepairChoice[];
}

interface Identity {
  name: AlertName;
  severity: Severity;
  summary: string;
  causedBy?: (AlertName | Cause)[];
}

type Threshold = readonly [type: NumberType, fallback: number];

export interface AlertDefinition extends Identity {
  thresholds: Record<string, Threshold>;
  rule: (limits: Record<string, number>) => Rule;
}

export function defineAlert<Label extends string, Name extends string = never>(
  identity: Identity,
  thresholds: Record<Name, Threshold>,
  rule: (limits: Record<Name, number>) => Rule<Label>,
): AlertDefinition {
  return { ...identity, thresholds, rule };
}

/** One way in which claude-mem fails: a line of `check`, and a tile. */
export interface Failure {
  name: string;
  /** Its figures in a few words, for when nothing fails. */
  figures: (remarks: Remarks) => string;
  alerts: AlertDefinition[];
}

export interface AlertChoices {
  isOn: boolean;
  severity: Severity;
  extraLabels: Labels;
  limits: Record<string, number>;
}

export interface Alert extends Rule, AlertChoices, Pick<Identity, 'name' | 'summary'> {
  failure: string;
  causes: Cause[];
  /** The whole condition: the rule's, and the judge's. */
  fails: Expression;
  /** The collectors without which it cannot be judged. */
  needs: string[];
}

function conditionOf({ when, lasted, recovering, tooEarly, chosen }: Rule): Expression {
  const held = lasted ? when.and(lasted.seconds.atLeast(seconds(lasted.atLeast))) : when;
  // Progress resets a duration, so only an alert without one needs it spelt out.
  const excuses = [lasted ? undefined : recovering, tooEarly, chosen];
  return excuses.reduce((rest, excuse) => (excuse ? rest.unless(excuse.where) : rest), held);
}

export function configureAlert(definition: AlertDefinition, failure: string, choices: AlertChoices): Alert {
  const { name, summary, causedBy = [] } = definition;
  const rule = definition.rule(choices.limits);
  return {
    ...rule,
    ...choices,
    name,
    summary,
    failure,
    causes: causedBy.map((cause) => (typeof cause === 'string' ? { alert: cause } : cause)),
    fails: conditionOf(rule),
    needs: collectorsOf([...rule.when.metrics, ...(rule.lasted?.seconds.metrics ?? [])]).filter(
      (needed) => !rule.sharpenedBy?.some((collector) => collector.name === needed),
    ),
  };
}
