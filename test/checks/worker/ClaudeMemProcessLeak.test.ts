import { processLeak } from '../../../exporter/checks/worker/ClaudeMemProcessLeak.js';
import { MINUTE, testAlert } from '../harness.js';

const role = (name, count, bytes) => ({
  [`processes{role="${name}"}`]: count,
  [`process_resident_memory_bytes{role="${name}"}`]: bytes,
});
const aged = (name, count, window = '15m') => ({
  [`processes_older_than{role="${name}",window="${window}"}`]: count,
});
const FEW = role('chroma', 1, 0);
const LEAKS = {
  observers: { ...FEW, ...role('observer', 5, 0) },
  "the worker's memory": { ...FEW, ...role('worker', 1, 1.5e9 + 1) },
  "Chroma's memory": role('chroma', 1, 4e9 + 1),
};

export default testAlert(processLeak, {
  fault: {
    ...role('chroma', 7, 4e9),
    ...role('observer', 4, 9e9),
    ...role('worker', 1, 1.5e9),
    observers_allowed: 2,
  },
  says: 'The chroma processes number 7 and use 4 GB',
  failing: {
    ...LEAKS,
    'old Chroma processes': { ...FEW, ...aged('chroma', 7) },
    'old observers': { ...FEW, ...aged('observer', 5) },
  },
  ok: {
    'as many old ones as allowed': { ...FEW, ...aged('chroma', 6), ...aged('observer', 4) },
    'not yet old': { ...FEW, ...aged('chroma', 7, '5m'), ...aged('observer', 5, '5m') },
    'each at its limit': role('chroma', 6, 4e9),
    'more observers are allowed': { ...FEW, ...role('observer', 8, 0), observers_allowed: 4 },
  },
  too_early: Object.fromEntries(
    Object.entries({ Chroma: {}, ...LEAKS }).map(([name, leak]) => [
      `${name}, briefly`,
      { ...leak, heldFor: 14 * MINUTE },
    ]),
  ),
});
