import prettyBytes from 'pretty-bytes';
import { DAY } from '../base/time.js';
import type { Expression, Series } from '../metrics/expression.js';
import { seconds } from '../metrics/over-time.js';

/** A value quoted in an alert's text, with the two ways to write it. */
export interface Figure {
  expression: Expression;
  /** A Go template action, given the query's first result. */
  template: string;
  format: (series: Series) => string;
  /** Set where the figure is a label's value and not a number. */
  label?: string;
}

export const number = (expression: Expression): Figure => ({
  expression,
  template: '{{ first . | value | printf "%.0f" }}',
  format: ({ value }) => Math.round(value).toLocaleString('en-US'),
});

export const days = (inSeconds: Expression): Figure => number(inSeconds.over(seconds(DAY)));

export const bytes = (expression: Expression): Figure => ({
  expression,
  template: '{{ first . | value | humanize }}B',
  format: ({ value }) => prettyBytes(value),
});

export const percent = (expression: Expression): Figure => ({
  expression: expression.times(100),
  template: '{{ first . | value | printf "%.1f" }}%',
  format: ({ value }) => `${value.toFixed(1)}%`,
});

export const labelOf = (expression: Expression, label: string): Figure => ({
  expression,
  label,
  template: `{{ first . | label "${label}" }}`,
  format: ({ labels }) => labels[label] ?? '',
});

export const UNKNOWN_FIGURE = 'unknown';
