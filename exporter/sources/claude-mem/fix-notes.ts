// What `fix` leaves for every exporter that watches this data dir, also one with another record.
import { join } from 'node:path';
import { z } from 'zod';
import { attempt } from '../../base/errors.js';
import { unlessFuture } from '../../base/time.js';
import { readJson, whenChanged } from '../host/files.js';
import type { Locations } from '../locations.js';
import { fact } from '../scan.js';

const notes = z.object({ restartedAt: z.number().optional(), lossAcceptedAt: z.number().optional() });
const readNotes = whenChanged((path) => readJson(path, notes));

export const noteFile = ({ dataDir }: Locations): string => join(dataDir, 'claude-mem-exporter.json');

/** A note only ever quiets an alert, so one that cannot be read counts as none. */
export const readFixNotes = fact(({ locations, now }) => {
  const { restartedAt, lossAcceptedAt } = attempt(readNotes, noteFile(locations)) ?? {};
  return {
    restartedAt: unlessFuture(restartedAt, now) ?? 0,
    lossAcceptedAt: unlessFuture(lossAcceptedAt, now) ?? 0,
  };
});
