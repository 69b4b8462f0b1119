import { setTimeout as sleep } from 'node:timers/promises';
import type { Alert, Failure, Folders } from '../checks/alert.js';
import type { View } from '../metrics/expression.js';
import { collectorFailing } from '../checks/exporter.js';
import type { Scrape, Scraper } from '../collectors/scraper.js';
import { type Clock, SECOND } from '../base/time.js';
import { type Finding, findingsOf } from './findings.js';
import { type Judged, firstLook, recordPrefix, secondLook } from './lasting.js';
import type { CheckRecord } from '../sources/record/record.js';

const STATUSES = ['failing', 'unknown', 'ok', 'not_applicable'] as const;
export type Status = (typeof STATUSES)[number];

export interface Verdict {
  alert: string;
  failure: Failure;
  severity: Alert['severity'];
  status: Status;
  findings: Finding[];
  /** Why the alert does not apply or cannot be judged. */
  reason?: string;
  fix?: string;
}

export interface CheckOptions {
  alerts: Alert[];
  collectors: string[];
  scrape: Scraper;
  record: CheckRecord;
  folders: Folders;
  clock: Clock;
  /** The time for everything, and the part of it that a second look may wait. */
  timeLimit: number;
  wait: number;
}

const POLL = SECOND / 2;

export const worst = (statuses: Status[]): Status =>
  STATUSES.find((status) => statuses.includes(status)) ?? 'not_applicable';

type Outcome = Pick<Verdict, 'status' | 'findings' | 'reason' | 'fix'>;
const because = (status: Status, reason: string): Outcome => ({ status, findings: [], reason });

function unreadable(names: string[], { errors }: Scrape): Outcome | undefined {
  const failed = [...errors].filter(([name]) => names.includes(name));
  if (failed.length === 0) return undefined;
  const findings = failed.map(([collector, { message }]) => ({
    labels: { collector },
    text: `${message}.`,
    figures: {},
  }));
  return { status: 'unknown', findings, fix: [...new Set(failed.map(([, { fix }]) => fix))].join(' ') };
}

/** The verdict, where it does not depend on the alert's condition. */
function withoutCondition(alert: Alert, scrape: Scrape, collectors: string[]): Outcome | undefined {
  if (!alert.isOn) return because('not_applicable', 'the alert is switched off');
  if (alert.isAboutAbsence) return because('not_applicable', 'only Prometheus can tell');
  // What Prometheus reports as a failing collector is, here, something that could not be told.
  if (alert.name === collectorFailing.name)
    return unreadable(collectors, scrape) ?? { status: 'ok', findings: [] };
  const off = alert.needs.find((name) => !collectors.includes(name));
  return off ? because('not_applicable', `the ${off} collector is off`) : unreadable(alert.needs, scrape);
}

/** The verdict, where a lack of findings does not show health. */
function outOfSight({ undecided, applies }: Alert, view: View): Outcome | undefined {
  if (undecided?.where.evaluate(view).length) return because('unknown', undecided.because);
  return applies?.where.evaluate(view).length === 0
    ? because('not_applicable', applies.otherwise)
    : undefined;
}

function conclude(alert: Alert, judged: Judged[], view: View, folders: Folders): Outcome {
  if (judged.length > 0) {
    const status = worst(judged.map((item) => item.status));
    const findings = judged.filter((item) => item.status === status).map(({ finding }) => finding);
    return { status, findings, ...(status === 'failing' ? { fix: alert.fix(folders) } : {}) };
  }
  return outOfSight(alert, view) ?? { status: 'ok', findings: [] };
}

export async function runChecks(options: CheckOptions): Promise<Verdict[]> {
  const { alerts, collectors, scrape, record, folders, clock, timeLimit, wait } = options;
  const deadline = performance.now() + timeLimit;
  const viewOf = ({ samples }: Scrape): View => ({ samples, now: clock(), recall: record.recall });
  const first = await scrape({ total: timeLimit - 2 * POLL, network: timeLimit / 2 });
  const view = viewOf(first);

  const checks = alerts.map((alert) => {
    const outcome = withoutCondition(alert, first, collectors);
    if (outcome) return { alert, outcome, judged: [] };
    const judged = firstLook(alert, findingsOf(alert, view), view);
    record.forgetUnseen(recordPrefix(alert));
    return { alert, judged };
  });

  const firstLookAt = performance.now();
  const open = () => checks.filter(({ judged }) => judged.some(({ remaining }) => remaining !== undefined));
  while (open().length > 0 && performance.now() < Math.min(firstLookAt + wait, deadline - 2 * POLL)) {
    await sleep(Math.min(POLL, wait));
    const later = await scrape({ total: deadline - performance.now(), network: POLL / 2 });
    const laterView = viewOf(later);
    for (const check of open()) {
      if (unreadable(check.alert.needs, later) || outOfSight(check.alert, laterView)) continue;
      const present = findingsOf(check.alert, laterView);
      check.judged = secondLook(
        check.alert,
        check.judged,
        present,
        laterView,
        performance.now() - firstLookAt,
      );
    }
  }

  return checks.map(({ alert, outcome, judged }) => {
    // Without any second look, a fault that needs one is not shown.
    const seen = judged.map((item): Judged =>
      alert.lasting && !item.finding.settledBy ? { ...item, status: 'unknown' } : item,
    );
    const { name, failure, severity } = alert;
    return { alert: name, failure, severity, ...(outcome ?? conclude(alert, seen, view, folders)) };
  });
}
