import { settingsIgnored } from '../../../exporter/checks/settings/ClaudeMemSettingsIgnored.js';
import { testAlert } from '../harness.js';

export default testAlert(settingsIgnored, {
  fault: { settings_parsable: 0 },
  says: 'not valid JSON',
  ok: { 'they parse': { settings_parsable: 1 } },
});
