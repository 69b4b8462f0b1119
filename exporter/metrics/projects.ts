import { createHmac } from 'node:crypto';
import type { Metric, Reading, Sample } from './metric.js';

export const OTHER = '(other)';
const NONE = '(none)';
const LONGEST_LABEL = 200;

export const PROJECT_NAME_MODES = ['keep', 'hash', 'drop'] as const;

export interface ProjectOptions {
  limit: number;
  names: (typeof PROJECT_NAME_MODES)[number];
  salt: string;
}

/** Collectors take turns to name their faulty projects, so that many faults of one sort hide no other sort. */
function rank(readings: Reading[]): string[] {
  const activity = new Map<string, number>();
  const place = new Map<string, number>();
  for (const reading of readings) {
    for (const [name, time] of reading.activity) activity.set(name, Math.max(time, activity.get(name) ?? 0));
    reading.faulty.forEach((name, turn) => place.set(name, Math.min(turn, place.get(name) ?? Infinity)));
  }
  return [...activity]
    .map(([name, time]) => ({ name, time, turn: place.get(name) ?? activity.size }))
    .sort((a, b) => a.turn - b.turn || b.time - a.time || (a.name < b.name ? -1 : 1))
    .map(({ name }) => name);
}

function chooseLabels(
  readings: Map<string, Reading>,
  { limit, names, salt }: ProjectOptions,
): Map<string, string> {
  if (names === 'drop') {
    // Per-project alerts ignore `(other)`, so each collector's worst project stays apart, unnamed.
    return new Map(
      [...readings].flatMap(([collector, { faulty }]) =>
        faulty.slice(0, 1).map((name) => [name, `(worst in ${collector})`]),
      ),
    );
  }
  const labelOf = (name: string) => {
    if (name === '') return NONE;
    return names === 'hash'
      ? createHmac('sha256', salt).update(name).digest('hex').slice(0, 12)
      : name.slice(0, LONGEST_LABEL);
  };
  const ranked = rank([...readings.values()]);
  return new Map(
    ranked.slice(0, ranked.length > limit ? limit - 1 : limit).map((name) => [name, labelOf(name)]),
  );
}

/** The projects that are their own label and share it with no other, as most do. */
function untouched(labels: Map<string, string>): Set<string> {
  const taken = new Set([OTHER, ...[...labels].flatMap(([name, label]) => (name === label ? [] : label))]);
  return new Set([...labels].flatMap(([name, label]) => (name === label && !taken.has(label) ? name : [])));
}

/** Gives `project` a bounded set of values, the same in every metric, and combines the samples that then coincide. */
export function foldProjects(readings: Map<string, Reading>, options: ProjectOptions): Sample[] {
  const labels = chooseLabels(readings, options);
  const asTheyAre = untouched(labels);
  const samples: Sample[] = [];
  const folded = new Map<Metric, Map<string, Sample>>();

  function fold({ metric, value, labels: own }: Sample, project: string): void {
    let key = project;
    for (const name of metric.labels) if (name !== 'project') key += `\0${own[name]}`;
    const series = folded.get(metric) ?? new Map<string, Sample>();
    folded.set(metric, series);
    const earlier = series.get(key);
    if (earlier) {
      earlier.value = metric.combine === 'sum' ? earlier.value + value : Math.max(earlier.value, value);
      return;
    }
    const first = { metric, labels: { ...own, project }, value };
    series.set(key, first);
    samples.push(first);
  }

  for (const reading of readings.values()) {
    for (const sample of reading.samples) {
      const { project } = sample.labels;
      if (project === undefined || asTheyAre.has(project)) samples.push(sample);
      else fold(sample, labels.get(project) ?? OTHER);
    }
  }
  return samples;
}
