import { defineAlert, failing, notApplicable } from '../alert.js';
import { dropCooldown } from '../repairs/observer.js';
import { absent, quota } from '../series.js';

export const cooldownStale = defineAlert({
  name: 'ClaudeMemCooldownStale',
  severity: 'critical',
  summary: 'A quota cooldown has outlived its window.',
  outcomes: () => [
    failing([quota.staleSince.above(0), 'the worker renews a cooldown for a window that has already reset']),
    notApplicable([absent(quota.staleSince), 'this release records no cooldown']),
  ],
  since: quota.staleSince,
  describe: () => 'The quota is back, and the worker still renews its cooldown.',
  repairs: [{ repair: dropCooldown }],
});
