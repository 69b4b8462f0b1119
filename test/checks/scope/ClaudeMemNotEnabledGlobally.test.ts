import { notEnabledGlobally } from '../../../exporter/checks/scope/ClaudeMemNotEnabledGlobally.js';
import { DAY, NOW, testAlert } from '../harness.js';

export default testAlert(notEnabledGlobally, {
  fault: {
    plugin_enabled_globally: 0,
    'plugin_off_reason_info{reason="plugin_disabled"}': 1,
    'first_missed_session_timestamp_seconds{project="blog"}': NOW - DAY,
    'first_missed_session_timestamp_seconds{project="shop"}': NOW - 2 * DAY,
  },
  says: 'not on for every project. The plugin is disabled. No session to judge',
  since: NOW - 2 * DAY,
  ok: { 'it is on': { plugin_enabled_globally: 1 } },
  not_applicable: { 'no Claude Code': { plugin_enabled_globally: undefined } },
});
