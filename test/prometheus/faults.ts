// Scrapes in which, between them, every alert fails: the fault of each alert's own test, and two real installs.
import { FAILURES } from '../../exporter/checks/all.js';
import { ownMetrics } from '../../exporter/collectors/scraper.js';
import { Monitor } from '../../exporter/monitor/monitor.js';
import { verdictReading } from '../../exporter/judge/verdicts.js';
import { METRICS, judged, samplesOf, scrapeOf } from '../checks/scrapes.js';
import { Machine } from '../support/machine.js';
import { DEFAULTS } from '../support/promtool.js';
import { byMetric, readScrape } from '../support/scrape.js';

// The exporter's own alerts show only over time.
const CASES = await Promise.all(
  FAILURES.filter(({ name }) => name !== 'exporter').flatMap(({ name: failure, alerts }) =>
    alerts.map(async ({ name }) => (await import(`../checks/${failure}/${name}.test.ts`)).default),
  ),
);

/** Its alerts have no project. */
const SPREAD_THIN = {
  index_enabled: 1,
  stranded_rows_in_all_projects: 2700,
  'stranded_idle_seconds{project="a"}': 9999,
  'unindexed_rows{project="a",kind="prompt",state="stranded"}': 9,
  sessions_missed_in_a_row_in_all_projects: 60,
  'sessions_missed_in_a_row{project="a"}': 1,
  'missed_session_age_seconds{project="a"}': 5,
  sync_outbox_rows: 0,
  sync_refused_rows_7d: 120,
};

export const lookAt = (machine) => {
  const monitor = new Monitor(machine.config(), machine.context);
  return async () => {
    const look = await monitor.snapshot({ total: 60_000, network: 30_000 });
    return { ...look, samples: [...look.samples.values()].flat(), scrape: await readScrape(look) };
  };
};

async function served(samples, now) {
  const look = judged(DEFAULTS.alerts, samples, { now });
  return {
    ...look,
    scrape: await readScrape({
      samples: new Map([...byMetric(samples), ...verdictReading(look.verdicts).samples]),
    }),
  };
}

/** An edit's key is a series without the prefix. Undefined removes it. */
export function edited({ samples, view }, edits) {
  const changes = samplesOf(edits);
  const isChanged = ({ metric, labels }) =>
    changes.some(
      (change) =>
        change.metric === metric && metric.labels.every((name) => change.labels[name] === labels[name]),
    );
  const kept = samples.filter((sample) => METRICS.includes(sample.metric) && !isChanged(sample));
  return served([...kept, ...changes.filter(({ value }) => value !== undefined)], view.now);
}

/** The same look, had every collector failed. */
export function blinded({ samples, view }) {
  const own = samples
    .filter(({ metric }) => Object.values(ownMetrics).includes(metric))
    .map((sample) => (sample.metric === ownMetrics.success ? { ...sample, value: 0 } : sample));
  return served(own, view.now);
}

/** Looks by instance. The audited install's and the healthy one's are as the exporter took them. */
export async function everyFault() {
  const healthy = await edited(await lookAt(await Machine.healthy())(), {
    'sessions_without_search{reason="no_connection"}': 0,
  });
  const { now } = healthy.view;
  const looks = { healthy, audited: await lookAt(await Machine.audited({ now }))() };
  for (const { name, fault } of CASES) looks[name] = await served(scrapeOf(fault), now);
  looks.spread = await served(scrapeOf(SPREAD_THIN), now);
  return looks;
}

/** One entry for each alert that Prometheus should raise, with the labels that tell it from the others. */
export const failingIn = (looks) =>
  Object.entries(looks).flatMap(([instance, { verdicts, view }]) =>
    verdicts
      .filter(({ status }) => status === 'failing')
      .flatMap(({ alert, subjects, since }) =>
        subjects.map((subject) => ({
          alert,
          since,
          view,
          subject,
          labels: {
            alertname: alert.name,
            severity: alert.severity,
            failure: alert.failure,
            job: 'laptops',
            instance,
            ...subject.labels,
          },
        })),
      ),
  );
