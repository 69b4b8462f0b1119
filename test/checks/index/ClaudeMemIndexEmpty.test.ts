import { indexEmpty } from '../../../exporter/checks/index/ClaudeMemIndexEmpty.js';
import { MINUTE, NOW, testAlert } from '../harness.js';

const BACKLOG = 'index_rows{kind="summary",state="backlog"}';
const rows = (project, all, indexed, recent = 0) => ({
  [`indexable_rows{project="${project}",kind="summary"}`]: all,
  [`indexed_rows{project="${project}",kind="summary"}`]: indexed,
  [`unindexed_rows{project="${project}",kind="summary",state="recent"}`]: recent,
  [`unindexed_rows{project="${project}",kind="summary",state="backlog"}`]: all - indexed - recent,
});

export default testAlert(indexEmpty, {
  fault: {
    index_enabled: 1,
    backfill_rows_per_second: 0,
    worker_last_launch_timestamp_seconds: NOW - 5 * MINUTE,
    ...rows('blog', 10, 0),
    ...rows('shop', 10, 0),
    'index_rows{kind="summary",state="indexed"}': 0,
    [BACKLOG]: 20,
  },
  says: '0 of 20 summary rows are in the semantic index',
  failing: {
    'just under 5%': rows('blog', 11, 1),
    'backfill runs, and has no backlog to take': {
      backfill_rows_per_second: 1,
      [BACKLOG]: 0,
      'index_rows{kind="summary",state="stranded"}': 20,
    },
  },
  ok: {
    'a row fewer': rows('blog', 9, 0),
    'two of them are recent': { ...rows('blog', 11, 0, 1), ...rows('shop', 10, 0, 1) },
    '5% over all projects': { ...rows('blog', 20, 1), ...rows('shop', 20, 1) },
  },
  recovering: {
    'backfill is at work': { backfill_rows_per_second: 0.1 },
    'it is, on a new worker': { backfill_rows_per_second: 0.1, worker_last_launch_timestamp_seconds: NOW },
  },
  too_early: { 'a new worker': { worker_last_launch_timestamp_seconds: NOW - 5 * MINUTE + 1 } },
  not_applicable: {
    'capture goes elsewhere': { capture_local: 0 },
    'the index is off': { index_enabled: 0, ...rows('blog', 0, 0) },
  },
});
