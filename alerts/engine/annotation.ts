import type { Alert } from '../alert.js';
import { type Figure, UNKNOWN_FIGURE } from './figures.js';
import { subquery } from './over-time.js';

const USUAL_FOLDERS = { data: '~/.claude-mem', state: '~/.claude-mem' };

/** `$value` is one number, and is lost while a verdict is carried, so each figure is a query of its own. */
function figureTemplate(
  { expression, template, label }: Figure,
  labels: readonly string[],
  hold: number,
): string {
  const query = expression.print({
    matchers: (metric) => [
      '%[1]s',
      ...labels.flatMap((name, place) => (metric.labels.includes(name) ? `${name}=%[${place + 2}]q` : [])),
    ],
  });
  const values = ['$machine', ...labels.map((name) => `$labels.${name}`)].join(' ');
  const lastKnown = label
    ? `topk(1, max_over_time(((%s) * 0 + time())${subquery(hold)}))`
    : `last_over_time((%s)${subquery(hold)})`;
  return [
    `{{ $query := printf \`${query}\` ${values} }}`,
    `{{ with or (query $query) (query (printf "${lastKnown}" $query)) }}${template}{{ else }}${UNKNOWN_FIGURE}{{ end }}`,
  ].join('');
}

export const usualFix = (alert: Alert): string => alert.fix(USUAL_FOLDERS);

export function descriptionTemplate(alert: Alert, hold: number): string {
  const text = alert.describe({
    figure: (_name, figure) => figureTemplate(figure, alert.when.labels, hold),
    label: (name) => `{{ $labels.${name} }}`,
  });
  const machine = '{{ $machine := printf "job=%q, instance=%q" $labels.job $labels.instance }}';
  return `${machine}On {{ $labels.instance }}: ${text} Fix: ${usualFix(alert)}`;
}
