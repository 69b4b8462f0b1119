// The past, as far as the rows' times and the documents' prove it, under the live metrics' names and labels.
import { earliest, sumOf } from '../base/lists.js';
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

class Timeline {
  readonly times: number[] = [];

  constructor(start: number, interval: Interval, now: number) {
    const next = NEXT_POINT[interval];
    for (let time = next(start); time < now; time = next(time + 1)) this.times.push(time);
    this.times.push(now);
  }

  /** The first point at which something of this time shows. Past the last where it never does. */
  placeOf(time: number): number {
    let [low, high] = [0, this.times.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.times[middle] ?? 0) < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** Running totals by key, built from the changes at each point. */
class Totals {
  readonly #changes = new Map<string, Float64Array>();

  constructor(private readonly timeline: Timeline) {}

  add(key: string, time: number, amount = 1): void {
    let changes = this.#changes.get(key);
    if (!changes) this.#changes.set(key, (changes = new Float64Array(this.timeline.times.length + 1)));
    const place = this.timeline.placeOf(time);
    changes[place] = (changes[place] ?? 0) + amount;
  }

  addForWeek(key: string, time: number, amount = 1): void {
    this.add(key, time, amount);
    this.add(key, time + WEEK, -amount);
  }

  get keys(): string[] {
    return [...this.#changes.keys()];
  }

  /** Of several keys, their sum. */
  valuesOf(...keys: string[]): Float64Array {
    const changes = keys.flatMap((key) => this.#changes.get(key) ?? []);
    let total = 0;
    return Float64Array.from(
      this.timeline.times,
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

function tallyKind(kind: Kind, rows: Rows, timeline: Timeline, { coverage, labelOf, now }: PastOptions) {
  const totals = {
    stored: new Totals(timeline),
    indexable: new Totals(timeline),
    indexed: new Totals(timeline),
  };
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

function rowSeries(timeline: Timeline, options: PastOptions, hasIndex: boolean): PastSeries[] {
  const kinds = KINDS.map((kind) => ({
    kind,
    ...tallyKind(kind, options.store.tables[kind].rows, timeline, options),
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
function byModel(metric: Metric, totals: Totals, { times }: Timeline): PastSeries[] {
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

function modelSeries(
  timeline: Timeline,
  { store: { tables }, now }: PastOptions,
  ever: Totals,
): PastSeries[] {
  const [observations, week] = [new Totals(timeline), new Totals(timeline)];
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
  const counts = byModel(routing.metrics.modelObservations, observations, timeline);
  const all = observations.valuesOf(...observations.keys);
  const shares = counts.map(({ labels, values }) => ({
    metric: routing.metrics.modelShare,
    labels,
    values: values.map((count, place) => count / (all[place] ?? 1)),
  }));
  return [
    ...counts,
    ...shares,
    ...byModel(tokens.metrics.tokens, ever, timeline),
    ...byModel(tokens.metrics.weekTokens, week, timeline),
  ];
}

export function rebuildPast(options: PastOptions) {
  const { coverage, interval, now } = options;
  let firstAt = now;
  for (const { rows } of Object.values(options.store.tables)) {
    rows.forEachBetween(Math.min(EARLIEST, now - 365 * DAY), now, (position) => {
      firstAt = Math.min(firstAt, rows.createdAt[position] ?? now);
    });
  }
  const timeline = new Timeline(firstAt, interval, now);
  const spent = new Totals(timeline);
  const hasIndex = coverage?.index.rows.isDated ?? false;
  return {
    /** The end of each interval, and last the present. */
    times: timeline.times,
    /** False where the index is off or unreadable, or is a server, which gives no times. */
    hasIndex,
    /** Each metric's series stand together. */
    series: [...rowSeries(timeline, options, hasIndex), ...modelSeries(timeline, options, spent)],
    /** Running totals for every model. In `series` the small ones share a label, and which do can change. */
    tokensByModel: spent.keys.map((model) => ({ model, values: spent.valuesOf(model) })),
  };
}

export type Past = ReturnType<typeof rebuildPast>;
