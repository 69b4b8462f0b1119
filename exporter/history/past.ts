import { earliest, lowerBound, sumOf } from '../base/lists.js';
import { DAY, HOUR, WEEK, endOfDay } from '../base/time.js';
import type { Labels, Metric } from '../metrics/metric.js';
import { byModelLabel } from '../metrics/models.js';
import type { Coverage } from '../sources/claude-mem/chroma/coverage.js';
import { KINDS, type Kind } from '../sources/claude-mem/kinds.js';
import type { Store } from '../sources/claude-mem/store/mirror.js';
import { HAS_CONTENT, HAS_TITLE, type Rows } from '../sources/claude-mem/store/rows.js';
import { routing } from '../collectors/routing.js';
import { index } from '../collectors/semantic-index.js';
import { store } from '../collectors/store.js';
import { tokens } from '../collectors/tokens.js';

/** claude-mem is not this old, so such a row has a wrong time. It counts from the first point on. */
const EARLIEST = Date.UTC(2025, 0);

/** Each gives the first point at or after a time. A day is the machine's own, and so not always 24 hours long. */
const NEXT_POINT = { hour: (time: number) => Math.ceil(time / HOUR) * HOUR, day: endOfDay };
export type Interval = keyof typeof NEXT_POINT;

export interface PastSeries {
  metric: Metric;
  labels: Labels;
  /** One for each of the times; NaN where the series did not exist. */
  values: Float64Array;
}

function pointsFrom(start: number, interval: Interval, now: number): number[] {
  const next = NEXT_POINT[interval];
  const times = [];
  for (let time = next(start); time < now; time = next(time + 1)) times.push(time);
  return [...times, now];
}

/** Running totals by key, built from the changes at each point. */
class Totals {
  readonly #changes = new Map<string, Float64Array>();

  constructor(private readonly times: number[]) {}

  add(key: string, time: number, amount = 1): void {
    let changes = this.#changes.get(key);
    if (!changes) this.#changes.set(key, (changes = new Float64Array(this.times.length + 1)));
    // The first point at which it shows. Past the last where it never does.
    const place = lowerBound(this.times, time);
    changes[place] = (changes[place] ?? 0) + amount;
  }

  addForWeek(key: string, time: number, amount = 1): void {
    this.add(key, time, amount);
    this.add(key, time + WEEK, -amount);
  }

  get keys(): string[] {
    return [...this.#changes.keys()];
  }

  valuesOf(...keys: string[]): Float64Array {
    const changes = keys.flatMap((key) => this.#changes.get(key) ?? []);
    let total = 0;
    return Float64Array.from(
      this.times,
      (_time, place) => (total += sumOf(changes, (one) => one[place] ?? 0)),
    );
  }
}

interface PastOptions {
  store: Store;
  coverage: Coverage | undefined;
  labelOf: (project: string) => string;
  interval: Interval;
  now: number;
}

function tallyKind(kind: Kind, rows: Rows, times: number[], { coverage, labelOf, now }: PastOptions) {
  const totals = { stored: new Totals(times), indexable: new Totals(times), indexed: new Totals(times) };
  const labels = rows.projects.list.map(labelOf);
  const indexesTitles = rows.projects.list.map(
    (name) => coverage?.index.marks.projects.get(name)?.indexesTitles,
  );
  for (let position = 0; position < rows.length; position++) {
    const project = rows.project[position] ?? 0;
    const label = labels[project] ?? '';
    const at = Math.min(now, rows.createdAt[position] ?? 0);
    const indexedAt = coverage?.index.rows.ids[kind].indexedAt(rows.ids[position] ?? 0);
    const hasContent =
      rows.has(position, HAS_CONTENT) || (indexesTitles[project] && rows.has(position, HAS_TITLE));
    totals.stored.add(label, at);
    if (hasContent || indexedAt) totals.indexable.add(label, at);
    if (indexedAt) totals.indexed.add(label, Math.min(now, Math.max(at, indexedAt)));
  }
  return totals;
}

function rowSeries(times: number[], options: PastOptions, hasIndex: boolean): PastSeries[] {
  const kinds = KINDS.map((kind) => ({
    kind,
    ...tallyKind(kind, options.store.tables[kind].rows, times, options),
  }));
  // A project has samples from its first row of any kind on, as it does live.
  const projects = [...new Set(kinds.flatMap(({ stored }) => stored.keys))].map((project) => {
    const firsts = kinds.map(({ stored }) => stored.valuesOf(project).findIndex((rows) => rows > 0));
    return { project, first: earliest(firsts.filter((place) => place >= 0)) };
  });
  const byProject = (metric: Metric, figure: 'stored' | 'indexable' | 'indexed') =>
    kinds.flatMap((totals) =>
      projects.map(({ project, first }) => ({
        metric,
        labels: { project, kind: totals.kind },
        values: totals[figure].valuesOf(project).fill(Number.NaN, 0, first),
      })),
    );
  const stored = byProject(store.metrics.storedRows, 'stored');
  if (!hasIndex) return stored;
  const ratios = kinds.map(({ kind, indexable, indexed }) => {
    const done = indexed.valuesOf(...indexed.keys);
    const values = indexable
      .valuesOf(...indexable.keys)
      .map((due, place) => (due > 0 ? (done[place] ?? 0) / due : 1));
    return { metric: index.metrics.coverage, labels: { kind }, values };
  });
  return [
    ...stored,
    ...byProject(index.metrics.indexable, 'indexable'),
    ...byProject(index.metrics.indexed, 'indexed'),
    ...ratios,
  ];
}

/** Which models keep their name is decided at each point, as a scrape then would have. */
function byModel(metric: Metric, totals: Totals, times: number[]): PastSeries[] {
  const models = totals.keys.map((model) => ({ model, values: totals.valuesOf(model) }));
  const series = new Map<string, Float64Array>();
  times.forEach((_time, place) => {
    for (const [label, value] of byModelLabel(
      models.map(({ model, values }) => [model, values[place] ?? 0]),
    )) {
      const values = series.get(label) ?? new Float64Array(times.length).fill(Number.NaN);
      values[place] = value;
      series.set(label, values);
    }
  });
  return [...series].map(([model, values]) => ({ metric, labels: { model }, values }));
}

function modelSeries(times: number[], { store: { tables }, now }: PastOptions, ever: Totals): PastSeries[] {
  const [observations, week] = [new Totals(times), new Totals(times)];
  for (const kind of ['observation', 'summary'] as const) {
    const { rows } = tables[kind];
    for (let position = 0; position < rows.length; position++) {
      const model = rows.models.list[rows.model[position] ?? 0] ?? '';
      const at = rows.createdAt[position] ?? 0;
      if (kind === 'observation') observations.addForWeek(model, at);
      ever.add(model, Math.min(now, at), rows.tokensAt(position));
      week.addForWeek(model, at, rows.tokensAt(position));
    }
  }
  const counts = byModel(routing.metrics.modelObservations, observations, times);
  const all = observations.valuesOf(...observations.keys);
  const shares = counts.map(({ labels, values }) => ({
    metric: routing.metrics.modelShare,
    labels,
    values: values.map((count, place) => count / (all[place] ?? 1)),
  }));
  return [
    ...counts,
    ...shares,
    ...byModel(tokens.metrics.tokens, ever, times),
    ...byModel(tokens.metrics.weekTokens, week, times),
  ];
}

export function rebuildPast(options: PastOptions) {
  const { coverage, interval, now } = options;
  const after = Math.min(EARLIEST, now - 365 * DAY);
  const firsts = Object.values(options.store.tables).map(({ rows }) => rows.oldestBetween(after, now));
  const times = pointsFrom(Math.min(now, ...firsts), interval, now);
  const spent = new Totals(times);
  const hasIndex = coverage?.index.rows.isDated ?? false;
  return {
    /** The end of each interval, and last the present. */
    times,
    /** False where the index is off or unreadable, or is a server, which gives no times. */
    hasIndex,
    /** Each metric's series stand together. */
    series: [...rowSeries(times, options, hasIndex), ...modelSeries(times, options, spent)],
    /** Running totals for every model. In `series` the small ones share a label, and which do can change. */
    tokensByModel: spent.keys.map((model) => ({ model, values: spent.valuesOf(model) })),
  };
}

export type Past = ReturnType<typeof rebuildPast>;
