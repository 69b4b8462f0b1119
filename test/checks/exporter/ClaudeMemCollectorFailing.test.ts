import { collectorFailing } from '../../../exporter/checks/exporter/ClaudeMemCollectorFailing.js';
import { MINUTE, switchedOff, testAlert, unreadable } from '../harness.js';

export default testAlert(collectorFailing, {
  fault: unreadable('store'),
  judgedAs: 'unknown',
  says: 'store is broken',
  ok: { 'it reads again': { 'collector_success{collector="store"}': 1 }, 'it is off': switchedOff('store') },
  unknown: { 'not for long': { heldFor: 29 * MINUTE } },
});
