// Scrapes in which, between them, every alert fails: changes to a real scrape, judged by the real judge.
import { COLLECTORS } from '../../exporter/collectors/all.js';
import { ownMetrics } from '../../exporter/collectors/scraper.js';
import { createMonitor } from '../../exporter/commands/monitor.js';
import { judge, verdictSamples } from '../../exporter/judge/verdicts.js';
import { View } from '../../exporter/metrics/expression.js';
import { Machine } from '../support/machine.js';
import { DEFAULTS } from '../support/promtool.js';
import { parseSeries, readScrape } from '../support/scrape.js';

const METRICS = [
  ...COLLECTORS.flatMap(({ metrics }) => Object.values(metrics)),
  ...Object.values(ownMetrics),
];
const HOUR = 3600;
const DAY = 24 * HOUR;
const GB = 1e9;

const whileWorking = (now) => ({
  'plugin_off_reason_info{reason="hooks_disabled"}': 1,
  rows_since_last_index_write: 1200,
  rows_since_last_index_write_span_seconds: DAY,
  'collector_success{collector="probe"}': 1,
  search_probe_success: 0,
  'observer_tokens_7d{model="claude-opus-4-1"}': 1_234_567_890,
  'disk_bytes{component="index"}': 30 * GB,
  'disk_bytes{component="database"}': 245e6,
  'disk_reclaimable_bytes{component="logs"}': 400e6,
  'database_excess_bytes{part="outbox"}': 300e6,
  'external_disk_bytes{component="observer_transcripts"}': 2 * GB,
  'collector_success{collector="uv"}': 1,
  uv_leftover_folders: 25,
  'disk_growth_bytes{window="1d"}': 5 * GB,
  filesystem_avail_bytes: 10 * GB,
  prompts_since_last_observation: 50,
  first_prompt_since_last_observation_timestamp_seconds: now - 2 * DAY,
  'worker_dependency_degraded{dependency="claude_cli"}': 1,
  quota_wait_end_timestamp_seconds: now + 30 * DAY,
  quota_cooldown_stale_timestamp_seconds: now - DAY,
  observer_consecutive_failures: 3,
  observer_failure_age_seconds: 60,
  hook_input_loss_age_seconds: 60,
  hook_input_lost_timestamp_seconds: now - 60,
  stalled_session_prompts: 20,
  unsummarised_sessions: 3,
  unsummarised_observations: 20,
  first_unsummarised_observation_timestamp_seconds: now - 3 * DAY,
  'fulltext_missing_rows{kind="prompt"}': 5,
  'worker_starts{window="30m"}': 6,
  'worker_starts{window="15m"}': 1,
  version_mismatch_prompts: 10,
  worker_store_mismatch: 1,
  worker_queue_depth: 12,
  worker_queue_stuck_seconds: HOUR,
  'processes{role="chroma"}': 1057,
  'process_resident_memory_bytes{role="chroma"}': 48 * GB,
  'store_damaged{part="log"}': 1,
  'unrecalled_rows{reason="no_project"}': 10,
  sync_outbox_rows: 20,
  sync_outbox_oldest_timestamp_seconds: now - 4 * DAY,
  settings_parsable: 0,
  'setting_ineffective_info{setting="CLAUDE_MEM_MODEL",problem="type"}': 1,
  'native_memory_lines{project="a \\"100%\\" \\\\ é"}': 201,
  'native_memory_characters{project="a \\"100%\\" \\\\ é"}': 9000,
});

const FAULTS = {
  working: whileWorking,
  down: () => ({
    worker_up: 0,
    hook_consecutive_failures: 3,
    hook_failure_age_seconds: 60,
    unrecorded_sessions: 3,
  }),
  hung: () => ({ worker_up: 0, worker_hung_seconds: 120 }),
  starting: () => ({ worker_ready: 0 }),
};

export const lookAt = (machine) => {
  const monitor = createMonitor(machine.config(), machine.context);
  return async () => {
    const look = await monitor.snapshot({ total: 60_000, network: 30_000 });
    return { ...look, scrape: await readScrape(look) };
  };
};

const forADay = (_alert, subjects) => new Map(subjects.map((subject) => [subject, DAY * 1000]));

async function judged(samples, now, errors = new Map()) {
  const view = new View(samples, now);
  const verdicts = judge(DEFAULTS.alerts, view, errors, forADay);
  const scrape = await readScrape({ samples: [...samples, ...verdictSamples(verdicts)] });
  return { samples, view, verdicts, scrape };
}

/** An edit's key is a series without the prefix. Undefined removes it. */
export function edited({ samples, view }, edits) {
  const changes = Object.entries(edits).map(([series, value]) => {
    const { name, labels } = parseSeries(series);
    const metric = METRICS.find((known) => known.name === `claude_mem_${name}`);
    expectLabels(series, metric, labels);
    return { metric, labels, value };
  });
  const isChanged = ({ metric, labels }) =>
    changes.some(
      (change) =>
        change.metric === metric && metric.labels.every((name) => change.labels[name] === labels[name]),
    );
  const kept = samples.filter((sample) => METRICS.includes(sample.metric) && !isChanged(sample));
  return judged([...kept, ...changes.filter(({ value }) => value !== undefined)], view.now);
}

function expectLabels(series, metric, labels) {
  if (metric?.labels.toSorted().join() !== Object.keys(labels).sort().join())
    throw new Error(`there is no series ${series}; the labels are ${metric?.labels}`);
}

/** The same look, had every collector failed. */
export function blinded({ samples, view }) {
  const own = samples
    .filter(({ metric }) => Object.values(ownMetrics).includes(metric))
    .map((sample) => (sample.metric === ownMetrics.success ? { ...sample, value: 0 } : sample));
  const names = own.flatMap(({ labels }) => labels.collector ?? []);
  return judged(own, view.now, new Map(names.map((name) => [name, { message: 'unreadable', fix: '' }])));
}

/** Looks by instance. The audited install's and the healthy one's are as the exporter took them. */
export async function everyFault() {
  const healthy = await lookAt(await Machine.healthy())();
  const { now } = healthy.view;
  const looks = { healthy, audited: await lookAt(await Machine.audited({ now }))() };
  for (const [name, edits] of Object.entries(FAULTS)) looks[name] = await edited(healthy, edits(now / 1000));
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
