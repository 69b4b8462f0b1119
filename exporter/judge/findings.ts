// Puts a verdict into words and figures.
import prettyBytes from 'pretty-bytes';
import { withThousands } from '../base/text.js';
import { SECOND, exactDuration, localTime, roughDuration } from '../base/time.js';
import { type Format, type Remarks, UNKNOWN_FIGURE } from '../checks/figures.js';
import type { Series, View } from '../metrics/expression.js';
import type { Labels } from '../metrics/metric.js';
import type { Verdict } from './verdicts.js';

export interface Finding {
  labels: Labels;
  text: string;
  figures: Record<string, number | string | null>;
  /** For a fault that must last: what showed for how long it has. */
  settledBy?: 'timestamps' | 'record';
  evidence?: string;
}

const FORMATS: Record<Format, (value: number) => string> = {
  number: withThousands,
  small: withThousands,
  bytes: prettyBytes,
  percent: (value) => `${value.toFixed(1)}%`,
  time: (value) => localTime(value * SECOND),
};

/** Each figure that is asked for is also put into `figures`. */
export function remarksOn(
  view: View,
  labels: Labels = {},
  figures: Finding['figures'] = {},
): Remarks<string> {
  return {
    label: (name) => labels[name] ?? '',
    value: (expression) => view.first(expression, labels)?.value,
    figure(name, figure) {
      const series = view.first(figure.expression, labels);
      const isLabel = figure.format === 'label';
      figures[name] = (isLabel ? series?.labels[figure.label] : series?.value) ?? null;
      if (!series) return UNKNOWN_FIGURE;
      return isLabel ? (series.labels[figure.label] ?? '') : FORMATS[figure.format](series.value);
    },
  };
}

function findingOf({ alert, status, reason }: Verdict, { labels }: Series, view: View): Finding {
  const figures: Finding['figures'] = {};
  const remarks = remarksOn(view, labels, figures);
  const sentences = [
    alert.describe(remarks),
    alert.detail?.(remarks),
    status === 'recovering' && alert.recovering?.says(remarks),
  ];
  const finding = { labels, text: sentences.filter(Boolean).join(' '), figures };
  if (!alert.lasted || status === 'recovering' || reason) return finding;

  const { seconds, atLeast, isRecorded } = alert.lasted;
  const lasted = `it has lasted ${roughDuration((remarks.value(seconds) ?? 0) * SECOND)}`;
  return {
    ...finding,
    settledBy: isRecorded && view.first(isRecorded) ? 'record' : 'timestamps',
    evidence: status === 'failing' ? lasted : `${lasted}, and it takes ${exactDuration(atLeast)} to tell`,
  };
}

/** The worst first. */
export function findingsOf(verdict: Verdict, view: View): Finding[] {
  const blinded = (verdict.unreadable ?? []).map(([collector, { message }]) => ({
    labels: { collector },
    text: `${message}.`,
    figures: {},
  }));
  return [
    ...blinded,
    ...verdict.subjects
      .toSorted((a, b) => b.value - a.value)
      .map((subject) => findingOf(verdict, subject, view)),
  ];
}
