// Faults for those who are told once and briefly: the session hook and `--notify.url`.
import { labelValue, listed, printable } from '../base/text.js';
import { DAY, SECOND, sinceWhen } from '../base/time.js';
import { SEVERITIES, type Severity } from '../checks/alert.js';
import type { Notes } from '../sources/record/notes.js';
import type { RecordView } from '../sources/record/record.js';
import { findingsOf } from './findings.js';
import { isEffect } from './plan.js';
import type { Snapshot } from './snapshot.js';
import type { Verdict } from './verdicts.js';

/** The record's key for the time in which a source could not be read, and the name of that fault. */
export const BLIND = 'CollectorFailing';
const LONGEST_BLINDNESS = 2 * DAY;

export interface Fault {
  /** Its alert's name, without the prefix. */
  name: string;
  failure: string;
  severity: Severity;
  /** What is wrong, and since when, on one line. */
  describe: () => string;
}

const shortName = (alert: string) => alert.replace('ClaudeMem', '');

/** The collectors that failed. The registry is none of them, since being offline is no fault. */
const blindSpots = ({ errors }: Snapshot): string[] =>
  [...errors.keys()].filter((name) => name !== 'registry');

/** The most severe first. Among equals, one with a date leads, and then a cause. */
export function faultsIn(snapshot: Snapshot, record: RecordView): Fault[] {
  const { verdicts, view } = snapshot;
  const line = (text: string, since: number | undefined, seenAt = view.now) =>
    `${labelValue(printable(text))} ${since ? 'Since' : 'Seen since'} ${sinceWhen(since ?? seenAt, view.now)}.`;
  const rank = (verdict: Verdict) => (verdict.since ? 0 : 2) + Number(isEffect(verdict, verdicts));
  const faults = verdicts
    .filter(({ status }) => status === 'failing')
    .sort((a, b) => rank(a) - rank(b))
    .map((verdict): Fault => {
      const { alert, since } = verdict;
      const describe = () =>
        line(
          findingsOf(verdict, view)[0]?.text ?? alert.summary,
          since && since * SECOND,
          record.spans(shownKey(shortName(alert.name)))[0]?.from,
        );
      return { name: shortName(alert.name), failure: alert.failure, severity: alert.severity, describe };
    });
  const blindSince = record.spans(BLIND)[0]?.from ?? view.now;
  const blind = verdicts.find(({ alert, status }) => shortName(alert.name) === BLIND && status === 'unknown');
  if (blind && view.now - blindSince >= LONGEST_BLINDNESS) {
    const describe = () =>
      line(`Cannot tell whether memory works: ${listed(blindSpots(snapshot))} cannot be read.`, blindSince);
    faults.push({ name: BLIND, failure: blind.alert.failure, severity: blind.alert.severity, describe });
  }
  return faults.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

/** Whether a fault is known to be over. One that cannot be judged for now, as when offline, is not. */
export function hasEnded(name: string, snapshot: Snapshot): boolean {
  if (name === BLIND) return blindSpots(snapshot).length === 0;
  const verdict = snapshot.verdicts.find(({ alert }) => shortName(alert.name) === name);
  if (verdict?.status === 'not_applicable') return !verdict.isUnseen;
  return !verdict || ['ok', 'recovering'].includes(verdict.status);
}

/** The record's key for when the session hook first and last showed a fault. */
export const shownKey = (name: string): string => `shown ${name}`;

/** For every snapshot, whoever takes it, so that a fault which comes back counts as new. */
export function noteFaults(snapshot: Snapshot, notes: Notes, isAbsent: boolean): void {
  notes.lastEnded(BLIND, !isAbsent && blindSpots(snapshot).length > 0);
  for (const name of snapshot.verdicts.map(({ alert }) => shortName(alert.name)))
    if (notes.spans(shownKey(name)).length > 0 && hasEnded(name, snapshot)) notes.forget(shownKey(name));
}
