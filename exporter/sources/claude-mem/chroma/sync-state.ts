import { z } from 'zod';
import { MIB, readJson } from '../../host/files.js';
import { type Kind, perKind } from '../kinds.js';

export const SYNC_STATE_FILE = 'chroma-sync-state.json';
export const STATE_KEYS = { observation: 'observations', summary: 'summaries', prompt: 'prompts' } as const;

export interface Mark {
  /** Backfill reads only ids above this, and the pending ones. */
  watermark: number;
  pending: Set<number>;
}

export type SyncState = Map<string, Record<Kind, Mark>>;

// As in claude-mem, a mark that is not a whole number counts as 0.
const watermark = z.int().catch(0);
const pending = z.array(z.number().catch(0)).catch([]);
const projectState = z.object({
  observations: watermark,
  summaries: watermark,
  prompts: watermark,
  pending: z.object({ observations: pending, summaries: pending, prompts: pending }).nullish(),
});

// Read as entries, because an object would lose a project named `__proto__`.
const stateFile = z
  .custom<object>((value) => typeof value === 'object' && value !== null && !Array.isArray(value))
  .transform((state) => Object.entries(state))
  .pipe(z.array(z.tuple([z.string(), projectState])));

export function readSyncState(path: string): SyncState {
  const fix = 'Stop the worker, delete that file and start the worker: it rebuilds the file from the index.';
  const entries = readJson(path, stateFile, { fix, limit: 16 * MIB }) ?? [];
  return new Map(
    entries.map(([project, state]) => [
      project,
      perKind((kind) => ({
        watermark: state[STATE_KEYS[kind]],
        pending: new Set(state.pending?.[STATE_KEYS[kind]]),
      })),
    ]),
  );
}
