// The schemas name only counts, kinds and times: the files also hold error messages, which can quote a prompt.
import { join } from 'node:path';
import { z } from 'zod';
import { attempt } from '../../base/errors.js';
import { MINUTE, unlessFuture } from '../../base/time.js';
import { readJson, statFile } from '../host/files.js';
import { whenStill } from '../host/replaced-files.js';
import { type Scan, fact } from '../scan.js';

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

const reader = <T>(schema: z.ZodType<T>) => whenStill((path) => readJson(path, schema, DELETE_IT));
const [observerIn, hookFailuresIn, cooldownsIn] = [
  reader(observerFile),
  reader(hookFile),
  reader(cooldownFile),
];

export type ObserverHealth = z.infer<typeof observerFile>;

export const readObserverHealth = fact(({ locations, now }): ObserverHealth | undefined => {
  const file = observerIn(join(locations.dataDir, 'observer-health.json'));
  if (!file) return undefined;
  const lastErrorAt = unlessFuture(file.lastErrorAt, now);
  return { ...file, lastErrorAt, lastSuccessAt: unlessFuture(file.lastSuccessAt, now) };
});

export function readHookFailures({ locations, now }: Scan): z.infer<typeof hookFile> | undefined {
  const file = hookFailuresIn(join(locations.dataDir, 'state', 'hook-failures.json'));
  return file && { ...file, lastFailureAt: unlessFuture(file.lastFailureAt, now) };
}

/** When a hook last got no input. Nothing removes the marker, so only its time means anything. */
export const readInputLoss = ({ locations, now }: Scan): number | undefined =>
  unlessFuture(statFile(join(locations.dataDir, 'CAPTURE_BROKEN'))?.mtimeMs, now);

export interface Cooldown {
  provider: string | undefined;
  /** The quota that was spent, such as `five_hour`. */
  window: string | undefined;
  armedAt: number;
  endsAt: number;
}

/** The latest first. Undefined where the release has neither of the files that record them. */
export function readCooldowns(scan: Scan): Cooldown[] | undefined {
  const { locations, now } = scan;
  const observer = attempt(readObserverHealth, scan);
  const listed = cooldownsIn(join(locations.dataDir, 'quota-cooldown.json'));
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
