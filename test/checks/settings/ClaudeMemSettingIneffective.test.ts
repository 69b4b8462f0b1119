import { settingIneffective } from '../../../exporter/checks/settings/ClaudeMemSettingIneffective.js';
import { testAlert } from '../harness.js';

const SETTING =
  'setting_ineffective_info{setting="CLAUDE_MEM_CHROMA_ENABLED",problem="not_the_string_false"}';

export default testAlert(settingIneffective, {
  fault: { [SETTING]: 1 },
  says: 'CLAUDE_MEM_CHROMA_ENABLED in settings.json does not do what it seems to. The reason: only the string',
  ok: { 'there is none': { [SETTING]: undefined } },
});
