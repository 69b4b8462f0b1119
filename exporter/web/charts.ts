// The status page's charts: their figures here, and their drawing in assets/charts.js.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import prettyBytes from 'pretty-bytes';
import { capitalised, withThousands } from '../base/text.js';
import { diskByComponent } from '../checks/disk/failure.js';
import { disk } from '../collectors/disk.js';
import type { Past } from '../history/past.js';
import { index } from '../collectors/semantic-index.js';
import { store } from '../collectors/store.js';
import { tokens } from '../collectors/tokens.js';
import { type View, select } from '../metrics/expression.js';
import type { Metric } from '../metrics/metric.js';
import { KINDS } from '../sources/claude-mem/kinds.js';
import { Html, asset, markup } from './html.js';

interface Chart {
  title: string;
  /** The chart in words, for those who cannot see it. */
  caption: string;
  shape: 'lines' | 'columns' | 'bars';
  /** Times in milliseconds, or for bars their names. */
  labels: (number | string)[];
  series: { label: string; data: number[] }[];
}

const PLURALS = { observation: 'Observations', summary: 'Summaries', prompt: 'Prompts' };

function rowCharts({ times, series, hasIndex }: Past): Chart[] {
  return KINDS.map((kind) => {
    const line = (label: string, metric: Metric) => {
      const own = series.filter((one) => one.metric === metric && one.labels.kind === kind);
      return {
        label,
        data: times.map((_time, place) => own.reduce((sum, { values }) => sum + (values[place] || 0), 0)),
      };
    };
    const lines = [
      line('Stored', store.metrics.storedRows),
      ...(hasIndex ? [line('Indexed', index.metrics.indexed)] : []),
    ];
    const caption = lines
      .map(({ label, data }) => `${withThousands(data.at(-1) ?? 0)} ${label.toLowerCase()}`)
      .join(', ');
    return { title: PLURALS[kind], caption, shape: 'lines', labels: times, series: lines };
  });
}

function tokenChart({ times, series }: Past): Chart[] {
  const models = series
    .filter(({ metric }) => metric === tokens.metrics.tokens)
    .map(({ labels, values }) => ({
      label: labels.model ?? '',
      data: times.map((_time, place) => Math.max(0, (values[place] || 0) - (values[place - 1] || 0))),
    }));
  const total = models.flatMap(({ data }) => data).reduce((a, b) => a + b, 0);
  const caption = `At least ${withThousands(total)} in all: a lower bound. Summaries name no model.`;
  return total > 0
    ? [{ title: 'Tokens a day, by model', caption, shape: 'columns', labels: times, series: models }]
    : [];
}

function diskChart(view: View): Chart[] {
  const parts = view
    .all(diskByComponent)
    .filter(({ value }) => value > 0)
    .toSorted((a, b) => b.value - a.value);
  const dead = parts.map(({ labels }) => view.first(select(disk.metrics.reclaimable), labels)?.value ?? 0);
  const sum = (sizes: number[]) => prettyBytes(sizes.reduce((a, b) => a + b, 0));
  const chart: Chart = {
    title: 'Disk, by component',
    caption: `${sum(parts.map(({ value }) => value))}, of which ${sum(dead)} is dead weight`,
    shape: 'bars',
    labels: parts.map(({ labels }) => capitalised(labels.component?.replace('_', ' ') ?? '')),
    series: [
      { label: 'In use', data: parts.map(({ value }, place) => Math.max(0, value - (dead[place] ?? 0))) },
      { label: 'Dead weight', data: dead },
    ],
  };
  return parts.length > 0 ? [chart] : [];
}

const figure = ({ title, caption, ...drawing }: Chart) => markup`
  <figure class="card">
    <figcaption><b>${title}</b> <span class="quiet">${caption}</span></figcaption>
    <div class="plot"><canvas role="img" aria-label="${title}: ${caption}" data-chart="${JSON.stringify(drawing)}"></canvas></div>
  </figure>`;

export function charts(past: Past | undefined, view: View): { history: Html[]; costs: Html[] } {
  return {
    history: past ? rowCharts(past).map(figure) : [],
    costs: [...(past ? tokenChart(past) : []), ...diskChart(view)].map(figure),
  };
}

export function chartScripts(): Html {
  const folder = dirname(createRequire(import.meta.url).resolve('chart.js'));
  const library = readFileSync(join(folder, 'chart.umd.min.js'), 'utf8').replace(
    /^\/\/# sourceMappingURL.*/m,
    '',
  );
  return new Html(`<script>${library}</script>\n<script type="module">${asset('charts.js')}</script>`);
}
