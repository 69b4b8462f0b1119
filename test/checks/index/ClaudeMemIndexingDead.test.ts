import { indexingDead } from '../../../exporter/checks/index/ClaudeMemIndexingDead.js';
import { HOUR, NOW, testAlert, unreadable } from '../harness.js';

const SPAN = 'rows_since_last_index_write_span_seconds';
const briefly = (name, isDegraded) => ({
  [SPAN]: 3 * HOUR - 1,
  [`worker_dependency_degraded{dependency="${name}"}`]: isDegraded,
});

export default testAlert(indexingDead, {
  fault: { index_enabled: 1, rows_since_last_index_write: 20, [SPAN]: 3 * HOUR },
  says: '20 rows have been stored since',
  failing: {
    'uvx is in trouble': briefly('uvx', 1),
    'Chroma is in trouble': briefly('chroma', 1),
    'the worker cannot be read': unreadable('worker'),
  },
  ok: {
    'a row fewer': { rows_since_last_index_write: 19 },
    'a shorter span': briefly('uvx', 0),
    'other trouble': briefly('claude_cli', 1),
  },
  too_early: { 'a new worker': { worker_last_launch_timestamp_seconds: NOW } },
  unknown: { 'the index cannot be read': { ...unreadable('index'), rows_since_last_index_write: undefined } },
  not_applicable: {
    'capture goes elsewhere': { capture_local: 0 },
    'the index is off': { index_enabled: 0, rows_since_last_index_write: undefined },
  },
});
