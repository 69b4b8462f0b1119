import { queueStuck } from '../../../exporter/checks/worker/ClaudeMemQueueStuck.js';
import { HOUR, MINUTE, NOW, testAlert, unreadable } from '../harness.js';

const STUCK = 'worker_queue_stuck_seconds';
const PROMPTED = 'first_unanswered_prompt_timestamp_seconds';
const stored = (kind) => `last_stored_timestamp_seconds{kind="${kind}"}`;

export default testAlert(queueStuck, {
  fault: {
    worker_queue_depth: 1,
    [STUCK]: HOUR,
    [stored('observation')]: NOW - HOUR,
    [stored('prompt')]: NOW,
    worker_up: 1,
    worker_polled: 1,
    worker_ready: 1,
  },
  says: 'the queue holds 1',
  failing: { 'prompts go on': { [PROMPTED]: NOW }, 'capture cannot be read': unreadable('capture') },
  ok: {
    'an empty queue': { worker_queue_depth: 0 },
    'an observation was stored': { [stored('observation')]: NOW - HOUR + 1 },
    'a summary was stored': { [stored('summary')]: NOW },
    'work has just resumed': { [PROMPTED]: NOW - 15 * MINUTE + 1, [STUCK]: 15 * MINUTE - 1 },
    'it is still starting': { worker_queue_depth: undefined, worker_ready: 0 },
  },
  too_early: {
    'not for long': { [STUCK]: HOUR - 1 },
    'the first answer is late': { [PROMPTED]: NOW - 15 * MINUTE, [STUCK]: 0 },
    'the queue has waited as long': { [PROMPTED]: NOW, [STUCK]: 15 * MINUTE },
  },
  unknown: { 'it does not say': { worker_queue_depth: undefined } },
  not_applicable: {
    'it is stopped': { worker_queue_depth: undefined, worker_up: 0, worker_ready: undefined },
  },
});
