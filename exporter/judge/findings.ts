import type { Alert } from '../checks/alert.js';
import type { Expression, Series, View } from '../metrics/expression.js';
import { UNKNOWN_FIGURE } from '../checks/figures.js';
import type { Labels } from '../metrics/metric.js';

export interface Finding {
  labels: Labels;
  text: string;
  figures: Record<string, number | string | null>;
  /** For a fault that takes two looks: what showed that it lasts. */
  settledBy?: 'timestamps' | 'record' | 'second_look';
  evidence?: string;
}

/** Looks up an expression's result by an alert's labels, evaluating it once however many findings ask. */
export function createLookup(view: View) {
  const results = new Map<string, Series[]>();
  return (expression: Expression | undefined, labels: Labels): Series | undefined => {
    if (!expression) return undefined;
    const all = results.get(expression.print()) ?? expression.evaluate(view);
    results.set(expression.print(), all);
    const common = Object.entries(labels).filter(([name]) => expression.labels.includes(name));
    return all.find((series) => common.every(([name, value]) => series.labels[name] === value));
  };
}

/** One finding for each result of the alert's condition, worst first. */
export function findingsOf(alert: Alert, view: View): Finding[] {
  const lookUp = createLookup(view);
  return alert.when
    .evaluate(view)
    .toSorted((a, b) => b.value - a.value)
    .map(({ labels }) => {
      const figures: Finding['figures'] = {};
      const text = alert.describe({
        label: (name) => labels[name] ?? '',
        figure(name, figure) {
          const series = lookUp(figure.expression, labels);
          figures[name] = (figure.label ? series?.labels[figure.label] : series?.value) ?? null;
          return series ? figure.format(series) : UNKNOWN_FIGURE;
        },
      });
      return { labels, text, figures };
    });
}
