// An alert's annotations, as Prometheus's templates. `$value` is one number, and is lost while a machine sleeps,
// so each figure is a query for its last value.
import { durationLiteral } from '../base/time.js';
import type { Alert } from '../checks/alert.js';
import { type Format, UNKNOWN_FIGURE, inEveryFormat } from '../checks/figures.js';
import { type Repair, adviceOf } from '../checks/repairs/repair.js';
import { verdictMetrics } from '../judge/verdicts.js';
import { type Expression, select } from '../metrics/expression.js';
import { USUAL_SETUP } from '../sources/setup.js';

const FORMATS: Record<Format, string> = {
  // Go's patterns cannot look ahead, so each group of three digits is named, and the unused commas are cut off.
  number:
    '{{ value . | printf "%.0f" | reReplaceAll `^(.+?)(...)?(...)?(...)?$` "$1,$2,$3,$4" | reReplaceAll `,+$` "" }}',
  small: '{{ value . | printf "%.0f" }}',
  bytes: '{{ value . | humanize }}B',
  percent: '{{ value . | printf "%.1f" }}%',
  time: '{{ value . | humanizeTimestamp | printf "%.16s" }} UTC',
};

/** What separates the finding from its fix. The notification template splits there. */
export const FIX_MARK = ' Fix: ';
const RUN_CHECK = 'Run `claude-mem-exporter check` there for the steps.';
const MACHINE = '{{ $on := printf "job=%q, instance=%q" $labels.job $labels.instance -}}\n';

/** A series with one of these, or with a label that is quoted, can end, and must then no longer be quoted. */
const CHANGING = ['model', 'provider', 'version'];

/** The query for an alert's own machine, kind or project. Each machine has one series, so nothing is grouped. */
function query(expression: Expression, labels: readonly string[], hold: number, around = '%s'): string {
  const { metrics } = expression;
  const used = labels.filter((name) => expression.labels.includes(name));
  const prefersPresent =
    around !== '%s' || metrics.some((one) => one.labels.some((name) => CHANGING.includes(name)));
  let text = expression.print({
    matchers: (metric) => [
      '%[1]s',
      ...used.flatMap((name, place) => (metric.labels.includes(name) ? `${name}=%[${place + 2}]q` : [])),
    ],
    wrap(selector) {
      const last = `last_over_time(${selector}[${durationLiteral(hold)}])`;
      const anyPresent = selector.replace(/\{.*/, '{%[1]s}');
      return prefersPresent ? `(${selector} or ${last} unless on () ${anyPresent})` : last;
    },
  });
  if (metrics.length === 1) text = text.replace(/ by \([^)]*\) /, '');
  if (metrics.length === 1 && !prefersPresent) text = text.replace(/%\[\d\]/g, '%');
  return `printf \`${around.replace('%s', () => text)}\` ${['$on', ...used.map((name) => `$labels.${name}`)].join(' ')} | query`;
}

/** A rule serves any machine, so it names the usual folders. */
function brief(repair: Repair): string {
  const { commands, note } = adviceOf(repair, USUAL_SETUP);
  return `${repair.title}${commands.map((command) => `: \`${command}\``).join('')}. ${note}`;
}

/** Queries choose the first repair that fits the machine. */
function fixTemplate({ repairs, when }: Alert, hold: number): string {
  const usual = repairs.find(({ where }) => !where)?.repair;
  const branches = repairs.flatMap(({ repair, where, isIndependent }) =>
    where && !(usual && isIndependent)
      ? `if ${query(where, when.labels, hold)} }}${brief(repair)}{{ else`
      : [],
  );
  const otherwise = usual ? brief(usual) : RUN_CHECK;
  return branches.length > 0 ? `{{ ${branches.join(' ')} }}${otherwise}{{ end }}` : otherwise;
}

export function descriptionTemplate(alert: Alert, hold: number): string {
  const quote = (expression: Expression, format: string, around?: string) =>
    `{{ range ${query(expression, alert.when.labels, hold, around)} }}${format}{{ else }}${UNKNOWN_FIGURE}{{ end }}`;
  const text = alert.describe({
    ...inEveryFormat((format, _key, expression) => quote(expression, FORMATS[format])),
    labelOf: (_key, expression, name) => quote(expression, `{{ label "${name}" . }}`, 'topk(1, %s)'),
    label: (name) => `{{ $labels.${name} }}`,
  });
  const whole = `On {{ $labels.instance }}: ${text}${FIX_MARK}${fixTemplate(alert, hold)}`;
  // A line break inside the braces is not printed, and gives each query a line of its own.
  return (whole.includes('$on') ? MACHINE : '') + whole.replace(/\{\{ (?=range|if|else if|value)/g, '{{\n  ');
}

/** Empty where nothing shows since when. */
export function sinceTemplate(alert: Alert, hold: number): string {
  const since = select(verdictMetrics.since, { alert: alert.name });
  return `${MACHINE}{{ range ${query(since, [], hold)} }}{{ value . | humanizeTimestamp | printf "%.10s" }}{{ end }}`;
}
