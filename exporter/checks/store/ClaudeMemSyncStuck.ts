import { defineAlert, failing, notApplicable } from '../alert.js';
import { mendSync } from '../repairs/store.js';
import { absent, store, sync } from '../series.js';

// Against the last row and not the clock: a machine that was off could not have sent them.
const workSinceOldest = store.lastStored.maxBy().minus(sync.oldest);

export const syncStuck = defineAlert({
  name: 'ClaudeMemSyncStuck',
  severity: 'warning',
  summary: "Cloud sync's outbox does not drain.",
  thresholds: { rows: 20, for: '1d' },
  outcomes: (limit, words) => [
    failing(
      [sync.rows.atLeast(limit.rows), `${limit.rows} or more changes wait to be synced`],
      [workSinceOldest.asLongAs(limit.for), `work has gone on for ${words.for} since the oldest`],
    ),
    notApplicable([absent(sync.rows), 'cloud sync is not set up']),
  ],
  since: sync.oldest,
  describe: ({ number }) =>
    `${number('rows', sync.rows)} changes wait for cloud sync, which is not sending them.`,
  repairs: [{ repair: mendSync }],
});
