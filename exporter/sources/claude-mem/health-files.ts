// The schemas name only counts, kinds and times: the files also hold error messages, which can quote a prompt.
import { join } from 'node:path';
import { z } from 'zod';
import { MINUTE, unlessFuture } from '../../base/time.js';
import { readJson, statFile } from '../host/files.js';

const COOLDOWN = 30 * MINUTE;
const DELETE_IT = { fix: 'Delete that file: claude-mem writes it anew.' };

const time = z.coerce
  .number()
  .nullish()
  .transform((value) => value || undefined);
const count = z.union([z.number(), z.string()]).pipe(z.coerce.number());
const name = z.string().optional().catch(undefined);

const observerFile = z.object({
  consecutiveFailures: count,
  failingSinceAt: time,
  lastErrorAt: time,
  lastErrorKind: name,
  lastSuccessAt: time,
  quotaCooldown: z.object({ provider: name, armedAt: time, until: time }).nullish(),
});
const hookFile = z.object({ consecutiveFailures: count, lastFailureAt: time });
const cooldownFile = z.array(z.object({ provider: name, window: name, armedAtMs: count }));

export function readObserverHealth(dataDir: string, now: number) {
  const file = readJson(join(dataDir, 'observer-health.json'), observerFile, DELETE_IT);
  return (
    file && {
      ...file,
      lastErrorAt: unlessFuture(file.lastErrorAt, now),
      lastSuccessAt: unlessFuture(file.lastSuccessAt, now),
    }
  );
}

export type ObserverHealth = NonNullable<ReturnType<typeof readObserverHealth>>;

export function readHookFailures(dataDir: string, now: number) {
  const file = readJson(join(dataDir, 'state', 'hook-failures.json'), hookFile, DELETE_IT);
  return file && { ...file, lastFailureAt: unlessFuture(file.lastFailureAt, now) };
}

/** When a hook last got no input. Nothing removes the marker, so only its time means anything. */
export const readInputLoss = (dataDir: string, now: number): number | undefined =>
  unlessFuture(statFile(join(dataDir, 'CAPTURE_BROKEN'))?.mtimeMs, now);

export interface Cooldown {
  provider: string | undefined;
  /** The quota that was spent, such as `five_hour`. */
  window: string | undefined;
  armedAt: number;
  endsAt: number;
}

/** The latest first. Undefined where the release has neither of the files that record them. */
export function readCooldowns(
  dataDir: string,
  observer: ObserverHealth | undefined,
  now: number,
): Cooldown[] | undefined {
  const listed = readJson(join(dataDir, 'quota-cooldown.json'), cooldownFile, DELETE_IT);
  if (!listed && !observer) return undefined;
  const cooldowns = (listed ?? []).map(({ provider, window, armedAtMs }): Cooldown => ({
    provider,
    window,
    armedAt: armedAtMs,
    endsAt: armedAtMs + COOLDOWN,
  }));
  const { provider, armedAt, until } = observer?.quotaCooldown ?? {};
  if (until) {
    const window = listed?.find((cooldown) => cooldown.provider === provider)?.window;
    cooldowns.push({ provider, window, armedAt: armedAt ?? Math.min(now, until - COOLDOWN), endsAt: until });
  }
  return cooldowns
    .filter((cooldown) => unlessFuture(cooldown.armedAt, now) !== undefined)
    .sort((a, b) => b.endsAt - a.endsAt);
}
