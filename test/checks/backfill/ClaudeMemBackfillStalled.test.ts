import { backfillStalled } from '../../../exporter/checks/backfill/ClaudeMemBackfillStalled.js';
import { DAY, HOUR, NOW, testAlert } from '../harness.js';

const IDLE = 'backlog_idle_seconds{kind="summary"}';
const rows = (project, state = 'backlog') =>
  `unindexed_rows{project="${project}",kind="summary",state="${state}"}`;

export default testAlert(backfillStalled, {
  fault: {
    index_enabled: 1,
    backfill_rows_per_second: 0,
    [rows('blog')]: 10,
    [rows('shop')]: 10,
    [rows('shop', 'stranded')]: 5,
    [IDLE]: 2 * HOUR,
    'index_rows{kind="summary",state="backlog"}': 20,
    'index_rows{kind="summary",state="indexed"}': 25,
    'oldest_unindexed_timestamp_seconds{kind="summary",state="backlog"}': NOW - DAY,
    'oldest_unindexed_timestamp_seconds{kind="summary",state="stranded"}': NOW - 2 * DAY,
  },
  says: '20 of 45 summary rows wait to be indexed',
  since: NOW - DAY,
  ok: { 'a row fewer': { [rows('blog')]: 9 } },
  recovering: {
    'backfill is at work': { backfill_rows_per_second: 0.1, [IDLE]: 0 },
    'it is, on another kind': { backfill_rows_per_second: 0.1 },
  },
  too_early: {
    'not for long': { [IDLE]: 2 * HOUR - 1, 'backlog_idle_seconds{kind="prompt"}': DAY },
    'a new worker': { worker_last_launch_timestamp_seconds: NOW },
  },
  not_applicable: {
    'capture goes elsewhere': { capture_local: 0 },
    'the index is off': { index_enabled: 0, [rows('blog')]: undefined },
  },
});
