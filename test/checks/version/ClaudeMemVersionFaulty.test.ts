import { versionFaulty } from '../../../exporter/checks/version/ClaudeMemVersionFaulty.js';
import { switchedOff, testAlert } from '../harness.js';

export default testAlert(versionFaulty, {
  fault: { version_faulty: 1, 'version_fault_info{version="13.9.2",fault="indexes no observation"}': 1 },
  says: 'Version 13.9.2 indexes no observation',
  ok: { 'a sound release': { version_faulty: 0 } },
  unseen: { 'its collector is off': { ...switchedOff('version'), version_faulty: undefined } },
  unknown: { 'no version is known': { version_faulty: undefined } },
});
