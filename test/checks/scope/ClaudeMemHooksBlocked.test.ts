import { hooksBlocked } from '../../../exporter/checks/scope/ClaudeMemHooksBlocked.js';
import { testAlert } from '../harness.js';

const off = (reason) => `plugin_off_reason_info{reason="${reason}"}`;
const instead = (reason) => ({ [off('hooks_disabled')]: undefined, [off(reason)]: 1 });

export default testAlert(hooksBlocked, {
  fault: { plugin_enabled_globally: 0, [off('hooks_disabled')]: 1 },
  says: 'do not run (hooks_disabled). disableAllHooks is set',
  failing: { 'a policy': instead('policy_disables_hooks'), 'no launcher': instead('launcher_missing') },
  ok: { 'installing would cure it': instead('plugin_disabled') },
  not_applicable: {
    'no Claude Code': { plugin_enabled_globally: undefined, [off('hooks_disabled')]: undefined },
  },
});
