// Prometheus watches a fault to see that it lasts. `check` has timestamps, its record and a short wait instead.
import type { Alert, Lasting } from '../checks/alert.js';
import type { Span, View } from '../metrics/expression.js';
import { SECOND, exactDuration, roughDuration } from '../base/time.js';
import { type Finding, createLookup } from './findings.js';

export interface Judged {
  finding: Finding;
  status: 'ok' | 'failing' | 'unknown';
  /** Set while a second look could still clear it. */
  remaining?: number;
}

export const recordPrefix = ({ name }: Alert): string => `${name} `;
const recordKey = (alert: Alert, { labels }: Finding) =>
  `${recordPrefix(alert)}${Object.values(labels).join(' ')}`;

function settled(
  finding: Finding,
  status: Judged['status'],
  settledBy: Finding['settledBy'],
  evidence: string,
): Judged {
  return { finding: { ...finding, settledBy, evidence }, status };
}

function fromRecord(
  finding: Finding,
  spans: Span[],
  remaining: number,
  { duration }: Lasting,
  now: number,
): Judged | undefined {
  const values = [...spans.map(({ value }) => value), remaining];
  // It fell some time after this run, so this is the oldest that the progress can be.
  const beforeProgress = spans.findLast(({ value }, place) => (values[place + 1] ?? value) < value);
  if (beforeProgress && now - beforeProgress.until < duration) {
    return settled(
      finding,
      'ok',
      'record',
      `improved since the run ${roughDuration(now - beforeProgress.until)} ago`,
    );
  }
  const last = spans.at(-1);
  if (last?.value !== remaining || now - last.from < duration) return undefined;
  return settled(
    finding,
    'failing',
    'record',
    `unchanged since the run ${roughDuration(now - last.from)} ago`,
  );
}

export function firstLook(alert: Alert, findings: Finding[], view: View): Judged[] {
  const { lasting } = alert;
  if (!lasting) return findings.map((finding) => ({ finding, status: 'failing' }));
  const lookUp = createLookup(view);
  return findings.map((finding) => {
    const knownFor = (lookUp(lasting.knownFor, finding.labels)?.value ?? 0) * SECOND;
    if (knownFor >= lasting.duration)
      return settled(finding, 'failing', 'timestamps', `began ${roughDuration(knownFor)} ago`);
    const remaining = lookUp(lasting.remaining, finding.labels)?.value ?? 0;
    const spans = view.recall(recordKey(alert, finding), remaining);
    const verdict = lasting.knownFor ? undefined : fromRecord(finding, spans, remaining, lasting, view.now);
    return verdict ?? { finding, status: lasting.ifUnproven, remaining };
  });
}

/** `present` holds the findings of the later look. */
export function secondLook(
  alert: Alert,
  judged: Judged[],
  present: Finding[],
  view: View,
  waited: number,
): Judged[] {
  const lookUp = createLookup(view);
  const stillThere = new Set(present.map((finding) => recordKey(alert, finding)));
  const look = `a second look after ${roughDuration(waited)}`;
  return judged.map((first) => {
    const { finding, status, remaining } = first;
    if (remaining === undefined) return first;
    const now = lookUp(alert.lasting?.remaining, finding.labels)?.value ?? remaining;
    if (!stillThere.has(recordKey(alert, finding)) || now < remaining)
      return settled(finding, 'ok', 'second_look', `improved at ${look}`);
    const caveat =
      status === 'unknown' ? `; it takes ${exactDuration(alert.lasting?.duration ?? 0)} to tell` : '';
    return { ...settled(finding, status, 'second_look', `no better at ${look}${caveat}`), remaining };
  });
}
