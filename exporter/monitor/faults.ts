// One-line summaries of what is wrong, for the hook and the webhook.
import { earliest } from '../base/lists.js';
import { labelValue, listed, printable } from '../base/text.js';
import { DAY, SECOND, sinceWhen } from '../base/time.js';
import { SEVERITIES } from '../checks/alert.js';
import { collectorFailing } from '../checks/exporter/ClaudeMemCollectorFailing.js';
import { worstFinding } from '../judge/findings.js';
import { isEffect } from '../judge/plan.js';
import type { Verdict } from '../judge/verdicts.js';
import type { Notable } from '../state/schema.js';
import type { Snapshot } from './snapshot.js';

const LONGEST_UNREADABLE = 2 * DAY;

/** For a source that cannot be read, the collector's name follows the alert's. */
type FaultLine = Required<Omit<Notable, 'seenAt'>>;

const unreadableName = (collector: string) => `${collectorFailing.name} (${collector})`;

/** The collectors that failed. The registry is none of them, since being offline is no fault. */
export const unreadableSources = ({ errors }: Snapshot): string[] =>
  [...errors.keys()].filter((name) => name !== 'registry');

/** The most severe first. Among equals, one with a date leads, and then a cause. */
export function faultsIn({ verdicts, view, scan }: Snapshot): FaultLine[] {
  const { shown, unreadable } = scan.state.profile;
  const lineOf = (text: string, lead: string, since = view.now) =>
    `${labelValue(printable(text))} ${lead} ${sinceWhen(since, view.now)}.`;
  const rank = (verdict: Verdict) => (verdict.since ? 0 : 2) + Number(isEffect(verdict, verdicts));
  const faults = verdicts
    .filter(({ status }) => status === 'failing')
    .sort((a, b) => rank(a) - rank(b))
    .map((verdict): FaultLine => {
      const { name, failure, severity, summary } = verdict.alert;
      const text = worstFinding(verdict, view)?.text ?? summary;
      const line = verdict.since
        ? lineOf(text, 'Since', verdict.since * SECOND)
        : lineOf(text, 'Seen since', shown.find(({ alert }) => alert === name)?.firstAt);
      return { alert: name, failure, severity, status: 'failing', line };
    });

  const own = verdicts.find(
    ({ alert, status }) => alert.name === collectorFailing.name && status === 'unknown',
  );
  const lasting = unreadable.filter(({ since }) => view.now - since >= LONGEST_UNREADABLE);
  if (own && lasting.length > 0) {
    const { failure, severity } = own.alert;
    const text = `Cannot tell whether memory works: ${listed(lasting.map(({ name }) => name))} cannot be read.`;
    const line = lineOf(text, 'Since', earliest(lasting.map(({ since }) => since)));
    for (const { name } of lasting)
      faults.push({ alert: unreadableName(name), failure, severity, status: 'unknown', line });
  }
  return faults.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

/** Whether a fault is known to be over. One that cannot be judged for now, as when offline, is not. */
export function hasEnded(name: string, snapshot: Snapshot): boolean {
  if (name.startsWith(collectorFailing.name))
    return !unreadableSources(snapshot).some((collector) => unreadableName(collector).startsWith(name));
  const verdict = snapshot.verdicts.find(({ alert }) => alert.name === name);
  if (verdict?.status === 'not_applicable') return !verdict.isUnseen;
  return !verdict || ['ok', 'recovering'].includes(verdict.status);
}
