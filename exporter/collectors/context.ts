import { groupBy, sumOf } from '../base/lists.js';
import { WEEK } from '../base/time.js';
import type { Contexts, Miss } from '../sources/claude-code/contexts.js';
import { COLD_START, MISS_REASONS, readContexts } from '../sources/claude-code/contexts.js';
import { readPlugin } from '../sources/claude-code/plugin.js';
import { CONTEXT_OUTCOMES } from '../sources/claude-code/session-start.js';
import { readClaudeSettings } from '../sources/claude-code/settings.js';
import { readSettings } from '../sources/claude-mem/settings.js';
import { runningWorker } from '../sources/claude-mem/worker.js';
import { type Collector, gauge, readingOf, toSeconds } from './collector.js';
import { MISSED_RUN, lastRepair } from './sessions.js';

const STARTS_FOR_MEDIAN = 20;
export const STARTS_FOR_FASTEST = 5;

const metrics = {
  contexts: gauge(
    'contexts_7d',
    'Sessions by context: delivered, no_memory, empty, cut, failed or unknown.',
    ['outcome'],
  ),
  delivered: gauge('project_contexts_delivered_7d', 'Sessions given memory, where transcripts tell.', [
    'project',
  ]),
  characters: gauge('context_characters_7d', "The contexts' total size."),
  medianTime: gauge(
    'context_hook_seconds',
    "The median of the start hook's last 20 complete runs in 7 days.",
  ),
  fastestTime: gauge(
    'context_hook_fastest_seconds',
    'The shortest of the last 5 runs, all within 7 days and since any upgrade.',
  ),
  missed: gauge('contexts_missed_in_a_row', "Sessions without memory, by the latest one's reason.", [
    'reason',
  ]),
  firstMissed: gauge(
    'first_missed_context_timestamp_seconds',
    'When the misses began, by their latest project.',
    ['project'],
    'min',
  ),
  size: gauge('context_observations', 'Observations allowed in a context.'),
};

const countsOf = readingOf((reading, { hooks }: Contexts) => {
  for (const outcome of CONTEXT_OUTCOMES)
    reading.set(metrics.contexts, hooks.filter((hook) => hook.outcome === outcome).length, { outcome });
  const known = hooks.filter(({ outcome }) => outcome !== 'unknown');
  for (const [project, own] of groupBy(known, (hook) => hook.project))
    reading.set(metrics.delivered, own.filter(({ outcome }) => outcome === 'delivered').length, { project });
  const characters = sumOf(hooks, (hook) => hook.characters);
  if (known.length > 0) reading.set(metrics.characters, characters);
});

function median(values: number[]): number | undefined {
  const sorted = values.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? undefined : (low + high) / 2;
}

export const context: Collector<typeof metrics> = {
  name: 'context',
  reads: "Claude Code's notes on claude-mem's start hook, in the heads of its transcripts",
  follows: 'sessions',
  metrics,
  async collect(scan, reading) {
    const { isCaptureLocal, contextObservations } = readSettings(scan);
    if (!readClaudeSettings(scan) || !isCaptureLocal) return;
    const contexts = await readContexts(scan);
    const upgradedAt = readPlugin(scan).updatedAt ?? 0;
    reading.include(countsOf(contexts));
    reading.set(metrics.size, contextObservations);

    const timed = contexts.hooks.filter((hook) => hook.milliseconds !== undefined).slice(-STARTS_FOR_MEDIAN);
    const timesSince = (time: number) =>
      timed.flatMap((hook) => (hook.at > time ? (hook.milliseconds ?? []) : []));
    const latest = timesSince(upgradedAt).slice(-STARTS_FOR_FASTEST);
    reading.set(metrics.medianTime, toSeconds(median(timesSince(0))));
    if (latest.length === STARTS_FOR_FASTEST)
      reading.set(metrics.fastestTime, toSeconds(Math.min(...latest)));

    // A session that began before what may have mended its fault says nothing about today.
    const shortenedAt = scan.state.change((_data, profile, now) => {
      const { observations = 0, loweredAt = 0 } = profile.contextSize ?? {};
      profile.contextSize = {
        observations: contextObservations,
        loweredAt: contextObservations < observations ? now : loweredAt,
      };
      return profile.contextSize.loweredAt;
    });
    const workerStartedAt = (await runningWorker(scan))?.startedAt ?? 0;
    const reachedAt = Math.max(await lastRepair(scan), workerStartedAt - COLD_START);
    function stands({ at, reason, isCaptured }: Miss): boolean {
      if (at < upgradedAt || (reason === 'cut' && at < shortenedAt)) return false;
      if (reason === 'empty' && contextObservations === 0) return false;
      return at >= reachedAt || (isCaptured && reason !== 'empty');
    }
    const run = contexts.runs
      .filter((misses) => scan.state.awakeSince(misses.at(-1)?.at ?? 0) < WEEK)
      .map((misses) => misses.slice(misses.findLastIndex((miss) => !stands(miss)) + 1))
      .reduce((longest, other) => (other.length > longest.length ? other : longest), []);
    const last = run.at(-1);
    for (const reason of MISS_REASONS)
      reading.set(metrics.missed, reason === last?.reason ? run.length : 0, { reason });
    if (!last) return;
    reading.markActive(last.project, last.at);
    reading.markTrouble(last.project, run.length / MISSED_RUN);
    reading.set(metrics.firstMissed, toSeconds(run[0]?.at), { project: last.project });
  },
};
