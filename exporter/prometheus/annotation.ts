// `$value` is one number, and is lost while a verdict is carried, so each figure in a description is a query.
import type { Metric } from '../metrics/metric.js';
import { ownMetrics } from '../collectors/scraper.js';
import { durationLiteral } from '../base/time.js';
import type { Alert } from '../checks/alert.js';
import { type Figure, UNKNOWN_FIGURE } from '../checks/figures.js';

const USUAL_FOLDERS = { data: '~/.claude-mem', state: '~/.claude-mem' };

/** Sets `$machine` to the alert's matchers, and `$asOf` to a format that moves a query to the last good scrape. */
function preamble({ needs }: Alert, hold: number): string {
  const selector = ({ name }: Metric) => `${name}{%s, collector=~"${needs.join('|')}"}`;
  const lastSuccess = `min(last_over_time(${selector(ownMetrics.lastSuccess)}[${durationLiteral(hold)}]))`;
  return [
    '{{ $machine := printf "job=%q, instance=%q" $labels.job $labels.instance }}',
    '{{ $asOf := "%s" }}',
    `{{ if not (printf \`min(${selector(ownMetrics.success)}) == 1\` $machine | query) }}`,
    `{{ range printf \`${lastSuccess}\` $machine | query }}`,
    // The time is the watched machine's, so the range allows for a clock that runs ahead.
    '{{ $asOf = printf "last_over_time((%%s)[10m:1m] @ %.0f)" (value .) }}',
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

/** A rule serves any machine, so it cannot know where the data dir is. */
export function usualFix(alert: Alert): string {
  const fix = alert.fix(USUAL_FOLDERS);
  return fix.includes(USUAL_FOLDERS.data)
    ? `${fix} If your data dir is not ${USUAL_FOLDERS.data}, use your own.`
    : fix;
}

export function descriptionTemplate(alert: Alert, hold: number): string {
  const text = alert.describe({
    figure: (_name, figure) => figureTemplate(figure, alert.when.labels),
    label: (name) => `{{ $labels.${name} }}`,
  });
  return `${text.includes('$asOf') ? preamble(alert, hold) : ''}On {{ $labels.instance }}: ${text} Fix: ${usualFix(alert)}`;
}
