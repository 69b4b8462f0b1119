// The status page's charts: their figures here, and their drawing in assets/charts.js.
import prettyBytes from 'pretty-bytes';
import { capitalised, counted, labelValue, withThousands } from '../base/text.js';
import { localDate } from '../base/time.js';
import { diskByComponent } from '../checks/disk/failure.js';
import { disk } from '../collectors/disk.js';
import { index } from '../collectors/semantic-index.js';
import { store } from '../collectors/store.js';
import type { Past } from '../history/past.js';
import type { Funnel } from '../judge/funnel.js';
import { type View, select } from '../metrics/expression.js';
import type { Metric } from '../metrics/metric.js';
import { KINDS } from '../sources/claude-mem/kinds.js';
import { type Html, type Part, markup } from './html.js';

interface Series {
  label: string;
  /** One for each day. */
  data: number[];
}

const PLURALS = { observation: 'Observations', summary: 'Summaries', prompt: 'Prompts' };
/** As many as page.css has colours. */
const MOST_SERIES = 6;

const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

const figure = (title: string, caption: string, body: Part) =>
  markup`<figure class="card"><figcaption><b>${title}</b> <span class="quiet">${caption}</span></figcaption>${body}</figure>`;

export const meter = (part: number, whole: number): Html =>
  markup`<span class="meter quiet"><meter value="${part}" max="${whole}"></meter> ${Math.min(100, Math.floor((100 * part) / whole))}%</span>`;

const legend = (entries: [label: string, total: string][]) =>
  markup`<ul class="legend">${entries.map(
    ([label, total], place) =>
      markup`<li><i style="background: var(--series-${place})"></i><span title="${label}">${label}</span> <b>${total}</b></li>`,
  )}</ul>`;

/** Lines are running totals, and bars are each day's own. The legend gives the figures to those who cannot see them. */
function plot(type: 'line' | 'bar', { times }: Past, series: Series[]): Html {
  const drawing = JSON.stringify({ type, days: times.map(localDate), series });
  const totalOf = (data: number[]) => withThousands(type === 'bar' ? sum(data) : (data.at(-1) ?? 0));
  return markup`<div class="plot"><canvas aria-hidden="true" data-chart="${drawing}"></canvas></div>
    ${legend(series.map(({ label, data }) => [label, totalOf(data)]))}`;
}

/** In pairs: what was captured, what was stored, what was given back, and what that cost. */
export function funnelCards({ stages, costs }: Funnel): Html[] {
  if (stages.every(({ value }) => value === undefined)) return [];
  const cells = [...stages, ...costs].map(({ label, value, of }) => {
    const whole = stages.find(({ name }) => name === of)?.value;
    return value === undefined
      ? markup`<p class="quiet"><b>–</b> ${label}: not seen</p>`
      : markup`<p><b>${withThousands(value)}</b> ${label}${!!whole && meter(value, whole)}</p>`;
  });
  return cells.flatMap((cell, place) =>
    place % 2 ? [] : markup`<div class="card">${cell}${cells[place + 1]}</div>`,
  );
}

export const rowCharts = (past: Past): Html[] =>
  KINDS.map((kind) => {
    function line(label: string, metric: Metric): Series {
      const own = past.series.filter((one) => one.metric === metric && one.labels.kind === kind);
      return { label, data: past.times.map((_time, day) => sum(own.map(({ values }) => values[day] || 0))) };
    }
    const lines = past.hasIndex
      ? [line('Indexable', index.metrics.indexable), line('Indexed', index.metrics.indexed)]
      : [line('Stored', store.metrics.storedRows)];
    return figure(PLURALS[kind], '', plot('line', past, lines));
  });

export function tokenChart(past: Past): Html | false {
  const models = past.tokensByModel
    .map(({ model, values }) => ({
      label: labelValue(model) || 'No model named, as in summaries',
      data: Array.from(values, (total, day) => total - (values[day - 1] ?? 0)),
    }))
    .filter(({ data }) => sum(data) > 0)
    .sort((a, b) => sum(b.data) - sum(a.data));
  const total = sum(models.map(({ data }) => sum(data)));
  if (models.length > MOST_SERIES) {
    const rest = models.splice(MOST_SERIES - 1);
    const data = past.times.map((_time, day) => sum(rest.map((model) => model.data[day] ?? 0)));
    models.push({ label: counted(rest.length, 'other model'), data });
  }
  const caption = `at least ${withThousands(total)} in all`;
  return total > 0 && figure('Tokens a day', caption, plot('bar', past, models));
}

export function diskChart(view: View): Html | false {
  const parts = view
    .all(diskByComponent.above(0))
    .map(({ labels, value: size }) => ({
      name: capitalised(labels.component?.replace('_', ' ') ?? ''),
      size,
      dead: view.first(select(disk.metrics.reclaimable), labels)?.value ?? 0,
    }))
    .sort((a, b) => b.size - a.size);
  const [total, deadWeight] = [sum(parts.map(({ size }) => size)), sum(parts.map(({ dead }) => dead))];
  const band = (bytes: number, place: number) =>
    markup`<i style="background: var(--series-${place}); width: ${(100 * bytes) / (parts[0]?.size ?? 1)}%"></i>`;
  const bars = parts.map(
    ({ name, size, dead }) =>
      markup`<span>${name}</span><span class="bar">${band(Math.max(0, size - dead), 0)}${band(dead, 1)}</span><span>${prettyBytes(size)}</span>`,
  );
  const key = legend([
    ['In use', prettyBytes(Math.max(0, total - deadWeight))],
    ['Dead weight', prettyBytes(deadWeight)],
  ]);
  return (
    total > 0 &&
    figure(
      'Disk',
      `${prettyBytes(total)} in all`,
      markup`<div class="bars">${bars}</div>${deadWeight > 0 && key}`,
    )
  );
}
