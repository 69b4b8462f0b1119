// The words of a finding are written once, and filled in by the judge or by Prometheus.
import type { Expression } from '../metrics/expression.js';

/** `number` separates thousands; `small` is for what never has any. */
export type Format = 'number' | 'small' | 'bytes' | 'percent' | 'time';

/** A value quoted in a finding: a number in some format, or the value of a label. */
export type Figure = { expression: Expression } & ({ format: Format } | { format: 'label'; label: string });

const formatted =
  (format: Format) =>
  (expression: Expression): Figure => ({ expression, format });

export const number = formatted('number');
export const small = formatted('small');
export const bytes = formatted('bytes');
export const time = formatted('time');
export const percent = (share: Expression): Figure => ({ expression: share.times(100), format: 'percent' });

export const labelOf = <Label extends string>(
  expression: Expression<Label>,
  label: NoInfer<Label>,
): Figure => ({
  expression,
  format: 'label',
  label,
});

export interface Wording<Label extends string = never> {
  /** `name` is the figure's key in `check --json`. */
  figure: (name: string, figure: Figure) => string;
  label: (name: Label) => string;
}

/** For words that only the judge says, which can depend on what the scrape holds. */
export interface Remarks<Label extends string = never> extends Wording<Label> {
  /** The value of an expression's first result. */
  value: (expression: Expression) => number | undefined;
}

export const UNKNOWN_FIGURE = 'unknown';
