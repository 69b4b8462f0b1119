import { groupBy } from '../../exporter/base/lists.js';
import { renderSamples } from '../../exporter/prometheus/exposition.js';

const unescape = (text) =>
  text.replace(/\\(.)/g, (_all, character) => (character === 'n' ? '\n' : character));

export function parseSeries(series) {
  const pairs = [...series.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/gs)];
  return {
    name: /^(?:claude_mem_)?(\w+)/.exec(series)[1],
    labels: Object.fromEntries(pairs.map(([, label, value]) => [label, unescape(value)])),
  };
}

/** A scrape's text, with lookups by metric name without the prefix. */
export function parseScrape(text) {
  const samples = text
    .split('\n')
    .filter((line) => line && !line.startsWith('#'))
    .map((line) => ({ ...parseSeries(line), value: Number(line.slice(line.lastIndexOf(' '))) }));
  const all = (name, labels = {}) =>
    samples.filter(
      (sample) =>
        sample.name === name && Object.entries(labels).every(([key, value]) => sample.labels[key] === value),
    );
  /** The sum of the matching samples, or undefined where there is none. */
  const value = (name, labels) =>
    all(name, labels).length > 0
      ? all(name, labels).reduce((sum, sample) => sum + sample.value, 0)
      : undefined;
  const by = (label, name, labels) =>
    Object.fromEntries(
      all(name, labels).map((sample) => [
        sample.labels[label],
        value(name, { ...labels, [label]: sample.labels[label] }),
      ]),
    );
  const failed = all('collector_success').flatMap((sample) =>
    sample.value === 0 ? sample.labels.collector : [],
  );
  return { text, samples, all, value, by, failed };
}

/** A list of samples, in the form that a snapshot has. */
export const byMetric = (samples) => groupBy(samples, ({ metric }) => metric);

export const readScrape = async ({ samples, errors }) => ({
  ...parseScrape(String(await renderSamples(samples))),
  errors,
});

/** Rows by project, kind and figure, zeros left out. */
export function coverageTable({ samples }) {
  const table = {};
  for (const { name, labels, value } of samples) {
    if (!/^(stored|indexable|indexed|unindexed)_rows$/.test(name) || value === 0) continue;
    ((table[labels.project] ??= {})[labels.kind] ??= {})[labels.state ?? name.replace('_rows', '')] = value;
  }
  return table;
}
