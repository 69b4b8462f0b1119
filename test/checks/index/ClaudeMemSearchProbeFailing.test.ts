import { searchProbeFailing } from '../../../exporter/checks/index/ClaudeMemSearchProbeFailing.js';
import { MINUTE, switchedOff, testAlert } from '../harness.js';

export default testAlert(searchProbeFailing, {
  fault: { search_probe_success: 0 },
  says: 'could not complete a search',
  ok: { 'it goes through': { search_probe_success: 1 } },
  too_early: { 'not for long': { heldFor: 14 * MINUTE } },
  not_applicable: {
    'no probe was made': { search_probe_success: undefined },
  },
  unseen: { 'the probe is off': { ...switchedOff('probe'), search_probe_success: undefined } },
});
