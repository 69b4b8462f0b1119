import { createHmac } from 'node:crypto';
import { labelValue } from '../base/text.js';
import { COMBINE, type Reading, type Sample } from './metric.js';

export const OTHER = '(other)';
export const NONE = '(none)';

export interface ProjectOptions {
  limit: number;
  names: 'keep' | 'hash' | 'drop';
  /** Where none is set, a snapshot takes the record's. */
  salt: string | undefined;
  /** Names in which `*` stands for any text. These projects go under `(other)`, for which no per-project alert fires. */
  ignore: string[];
}

/** For JavaScript and PromQL alike. */
export const ignoredPattern = (patterns: string[]): string =>
  patterns.map((pattern) => pattern.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replace(/\*+/g, '.*')).join('|');

export const isIgnored = (name: string, patterns: string[]): boolean =>
  patterns.length > 0 && new RegExp(`^(?:${ignoredPattern(patterns)})$`, 's').test(name || NONE);

export const hashedName = (name: string, salt: string): string =>
  createHmac('sha256', salt).update(name).digest('hex').slice(0, 12);

type Counts = (project: string) => boolean;

const worstFirst = ({ trouble }: Reading, counts: Counts) =>
  [...trouble]
    .filter(([name]) => counts(name))
    .sort(([a, first], [b, second]) => second - first || (a < b ? -1 : 1));

/**
 * Failing projects come first. Among them each collector's worst leads, so that many faults of one sort hide no other
 * sort, and then those already shown, so that no alert resolves only for lack of room.
 */
const GROUPS = { worst: 0, shown: 1, failing: 2, troubled: 3, healthy: 4 };

function groupOf(share: number, isWorst: boolean, isShown: boolean): number {
  if (share < 1) return GROUPS.troubled;
  if (isWorst) return GROUPS.worst;
  return isShown ? GROUPS.shown : GROUPS.failing;
}

function rank(readings: Reading[], counts: Counts, shown: Map<string, string>): string[] {
  const projects = new Map<string, { name: string; time: number; group: number; turn: number }>();
  for (const [name, at] of readings.flatMap(({ activity }) => [...activity])) {
    const time = Math.max(at, projects.get(name)?.time ?? at);
    if (counts(name)) projects.set(name, { name, time, group: GROUPS.healthy, turn: 0 });
  }
  for (const reading of readings) {
    worstFirst(reading, counts).forEach(([name, share], turn) => {
      const project = projects.get(name);
      const group = groupOf(share, turn === 0, shown.has(name));
      if (project && group < project.group) Object.assign(project, { group, turn });
    });
  }
  return [...projects.values()]
    .sort((a, b) => a.group - b.group || a.turn - b.turn || b.time - a.time || (a.name < b.name ? -1 : 1))
    .map(({ name }) => name);
}

export function chooseLabels(
  readings: Map<string, Reading>,
  { limit, names, salt = '', ignore }: ProjectOptions,
  shown = new Map<string, string>(),
): Map<string, string> {
  const counts = (name: string) => !isIgnored(name, ignore);
  if (names === 'drop') {
    // Per-project alerts ignore `(other)`, so each collector's worst project stays apart, unnamed.
    return new Map(
      [...readings].flatMap(([collector, reading]) =>
        worstFirst(reading, counts)
          .slice(0, 1)
          .map(([name]) => [name, `(worst in ${collector})`]),
      ),
    );
  }
  const labelOf = (name: string) => {
    if (name === '') return NONE;
    return shown.get(name) ?? (names === 'hash' ? hashedName(name, salt) : labelValue(name));
  };
  const all = new Set([...readings.values()].flatMap(({ activity }) => [...activity.keys()]));
  const needsOther = all.size > limit || ignore.length > 0;
  const chosen = needsOther ? rank([...readings.values()], counts, shown).slice(0, limit - 1) : [...all];
  const isAsShown = chosen.length === shown.size && chosen.every((name) => shown.has(name));
  return isAsShown ? shown : new Map(chosen.map((name) => [name, labelOf(name)]));
}

export function foldProjects(list: Sample[], labels: Map<string, string>): Sample[] {
  const bySeries = new Map<string, Sample>();
  for (const { metric, value, labels: own } of list) {
    const relabelled = { ...own, project: labels.get(own.project ?? '') ?? OTHER };
    const key = Object.values(relabelled).join('\0');
    const earlier = bySeries.get(key);
    if (earlier) earlier.value = COMBINE[metric.combine](earlier.value, value);
    else bySeries.set(key, { metric, labels: relabelled, value });
  }
  return [...bySeries.values()];
}
