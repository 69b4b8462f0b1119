// `$value` is one number, and is lost while a verdict is carried, so each figure in a description is a query.
import { ownMetrics } from '../../exporter/scraper.js';
import type { Alert } from '../alert.js';
import { type Figure, UNKNOWN_FIGURE } from './figures.js';
import { subquery } from './over-time.js';

const USUAL_FOLDERS = { data: '~/.claude-mem', state: '~/.claude-mem' };

/** Sets `$machine` to the alert's matchers, and `$asOf` to a format that moves a query to the last good scrape. */
function preamble({ needs }: Alert, hold: number): string {
  const readable = `(min(${ownMetrics.success.name}{%s, collector=~"${needs.join('|')}"}) == 1)`;
  return [
    '{{ $machine := printf "job=%q, instance=%q" $labels.job $labels.instance }}',
    '{{ $asOf := "%s" }}',
    `{{ if not (query (printf \`${readable}\` $machine)) }}`,
    `{{ range query (printf \`max_over_time((${readable} * 0 + time())${subquery(hold)})\` $machine) }}`,
    '{{ $asOf = printf "last_over_time((%%s)[1s:1s] @ %.0f)" (value .) }}',
    '{{ end }}{{ end }}',
  ].join('');
}

function figureTemplate({ expression, template }: Figure, labels: readonly string[]): string {
  const query = expression.print({
    matchers: (metric) => [
      '%[1]s',
      ...labels.flatMap((name, place) => (metric.labels.includes(name) ? `${name}=%[${place + 2}]q` : [])),
    ],
  });
  const values = ['$machine', ...labels.map((name) => `$labels.${name}`)].join(' ');
  return `{{ with printf \`${query}\` ${values} | printf $asOf | query }}${template}{{ else }}${UNKNOWN_FIGURE}{{ end }}`;
}

export const usualFix = (alert: Alert): string => alert.fix(USUAL_FOLDERS);

export function descriptionTemplate(alert: Alert, hold: number): string {
  const text = alert.describe({
    figure: (_name, figure) => figureTemplate(figure, alert.when.labels),
    label: (name) => `{{ $labels.${name} }}`,
  });
  return `${text.includes('$asOf') ? preamble(alert, hold) : ''}On {{ $labels.instance }}: ${text} Fix: ${usualFix(alert)}`;
}
