// Hands the mutation run the probes that each test got to.
import { beforeEach } from 'vitest';

globalThis.reached = {};
beforeEach(({ task }) => {
  globalThis.reached = task.meta.reached = {};
});
