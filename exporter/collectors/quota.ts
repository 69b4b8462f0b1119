import { optional } from '../base/async.js';
import { attempt } from '../base/errors.js';
import { DAY, HOUR, MINUTE } from '../base/time.js';
import { gauge, toSeconds } from '../metrics/metric.js';
import type { Collector } from './collector.js';

const metrics = {
  cooldownEnd: gauge(
    'quota_cooldown_end_timestamp_seconds',
    "When the observer's pause for quota ends; 0 where none is recorded.",
  ),
  waitEnd: gauge(
    'quota_wait_end_timestamp_seconds',
    'When the provider in use has quota again: the end of the cooldown, or the later reset of its window. 0 where nothing waits for quota.',
  ),
  staleSince: gauge(
    'quota_cooldown_stale_timestamp_seconds',
    'When the window reset on whose account the worker still renews its cooldown; 0 where it does not.',
  ),
};

export const quota: Collector<typeof metrics> = {
  name: 'quota',
  reads: "the observer's pauses for quota",
  follows: 'capture',
  metrics,
  async collect(facts, reading) {
    const cooldowns = facts.cooldowns();
    if (!cooldowns) return;
    reading.set(metrics.cooldownEnd, toSeconds(cooldowns[0]?.endsAt ?? 0));

    let [waitEnd, staleSince] = [0, 0];
    const provider = await optional(facts.provider);
    const cooldown = cooldowns.find((one) => !one.provider || !provider || one.provider === provider);
    if (cooldown && attempt(facts.settings)?.isObserving !== false) {
      const [running, store] = await Promise.all([facts.running(), optional(facts.store)]);
      const resetsAt = running?.quotaResetsAt(cooldown.window ?? '') ?? cooldown.endsAt;
      // Newer releases go on with another provider meanwhile.
      const isBypassed = (store?.kinds.observation.newestLocalAt ?? 0) > cooldown.armedAt + MINUTE;
      // A lapsed cooldown is armed anew only by the next tool call.
      const lapsedFor = facts.record.awakeSince(cooldown.endsAt);
      if (resetsAt < cooldown.armedAt - MINUTE) staleSince = isBypassed || lapsedFor > DAY ? 0 : resetsAt;
      else if (!isBypassed && (resetsAt > facts.now || lapsedFor < 2 * HOUR))
        waitEnd = Math.max(cooldown.endsAt, resetsAt);
    }
    reading.set(metrics.waitEnd, toSeconds(waitEnd));
    reading.set(metrics.staleSince, toSeconds(staleSince));
  },
};
