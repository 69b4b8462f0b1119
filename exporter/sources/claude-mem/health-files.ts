import { join } from 'node:path';
import { z } from 'zod';
import { MINUTE } from '../../base/time.js';
import { readJson } from '../host/files.js';

const COOLDOWN = 30 * MINUTE;

// The schemas name only counts and times: the files also hold error messages, which can quote a prompt.
const time = z.coerce
  .number()
  .nullish()
  .transform((value) => value || undefined);
const count = z.union([z.number(), z.string()]).pipe(z.coerce.number());
const observerFile = z.object({
  consecutiveFailures: count,
  lastErrorAt: time,
  lastSuccessAt: time,
  quotaCooldown: z.object({ until: time }).nullish(),
});
const hookFile = z.object({ consecutiveFailures: count, lastFailureAt: time });
const cooldownFile = z.array(z.object({ armedAtMs: count }));

export interface HealthFiles {
  observer: z.infer<typeof observerFile> | undefined;
  hooks: z.infer<typeof hookFile> | undefined;
  /** 0 where the files record no cooldown; undefined where the release has neither file. */
  cooldownEndsAt: number | undefined;
}

export function readHealthFiles(dataDir: string): HealthFiles {
  const options = { fix: 'Delete that file: claude-mem writes it anew.' };
  const observer = readJson(join(dataDir, 'observer-health.json'), observerFile, options);
  const cooldowns = readJson(join(dataDir, 'quota-cooldown.json'), cooldownFile, options);
  const ends = (cooldowns ?? []).map(({ armedAtMs }) => armedAtMs + COOLDOWN);
  return {
    observer,
    hooks: readJson(join(dataDir, 'state', 'hook-failures.json'), hookFile, options),
    cooldownEndsAt:
      (observer ?? cooldowns) && ends.reduce((a, b) => Math.max(a, b), observer?.quotaCooldown?.until ?? 0),
  };
}
