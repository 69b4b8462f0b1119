// What `fix` leaves for every exporter that watches this data dir, also one with another record.
import { join } from 'node:path';
import { z } from 'zod';
import { attempt } from '../../base/errors.js';
import { unlessFuture } from '../../base/time.js';
import { perScan } from '../cache.js';
import { readJson } from '../host/files.js';
import type { Locations } from '../locations.js';

const notes = z
  .object({
    restartedAt: z.number(),
    upgradedAt: z.number(),
    lossAcceptedAt: z.number(),
    /** A restore raised the ids while rows were lost, after which the ids no longer show that loss. */
    restoreBeganAt: z.number(),
    restoredAt: z.number(),
    /** The plugin was about to be uninstalled, and was then installed again. */
    renewalBeganAt: z.number(),
    renewedAt: z.number(),
  })
  .partial();
export type FixNote = keyof z.infer<typeof notes>;

export const noteFile = ({ dataDir }: Locations): string => join(dataDir, 'claude-mem-exporter.json');

/** A file that cannot be read counts as none. Each time is 0 where nothing is noted. */
export const readFixNotes = perScan(({ locations, now }) => {
  const noted = attempt(() => readJson(noteFile(locations), notes)) ?? {};
  const timeOf = (name: FixNote) => unlessFuture(noted[name], now) ?? 0;
  const settledAt = Math.max(timeOf('restoredAt'), timeOf('lossAcceptedAt'));
  return {
    settledAt,
    restartedAt: timeOf('restartedAt'),
    upgradedAt: timeOf('upgradedAt'),
    lossAcceptedAt: timeOf('lossAcceptedAt'),
    restoredAt: timeOf('restoredAt'),
    isRestoreUnfinished: timeOf('restoreBeganAt') > settledAt,
    isRenewalUnfinished: timeOf('renewalBeganAt') > timeOf('renewedAt'),
  };
});
