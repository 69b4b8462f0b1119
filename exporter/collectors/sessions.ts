import { gauge, toSeconds } from '../metrics/metric.js';
import type { Collector } from './collector.js';

/** Past this many, a longer run is no better evidence, and the fresher one matters more. */
const TELLING_RUN = 3;

const metrics = {
  sessions: gauge('sessions_7d', 'Claude Code sessions begun in the last 7 days: captured or missed.', [
    'project',
    'state',
  ]),
  missedInARow: gauge(
    'sessions_missed_in_a_row',
    "Sessions missed since the project's last captured one.",
    ['project'],
    'max',
  ),
  lastMissed: gauge(
    'last_missed_session_timestamp_seconds',
    'When the latest of those began; 0 where there are none.',
    ['project'],
    'max',
  ),
};

export const sessions: Collector<typeof metrics> = {
  name: 'sessions',
  reads: "the heads of Claude Code's recent transcripts",
  metrics,
  async collect(facts, reading) {
    if (!facts.claudeSettings() || facts.settings().isServerRuntime) return;
    const projects = await facts.sessions();
    for (const { name: project, captured, missed, missedInARow, lastMissedAt, activeAt } of projects) {
      reading.markActive(project, activeAt);
      reading.set(metrics.sessions, captured, { project, state: 'captured' });
      reading.set(metrics.sessions, missed, { project, state: 'missed' });
      reading.set(metrics.missedInARow, missedInARow, { project });
      reading.set(metrics.lastMissed, toSeconds(lastMissedAt), { project });
    }
    reading.faulty = projects
      .map((project) => ({ ...project, run: Math.min(project.missedInARow, TELLING_RUN) }))
      .filter(({ run }) => run > 0)
      .sort((a, b) => b.run - a.run || b.lastMissedAt - a.lastMissedAt)
      .map(({ name }) => name);
  },
};
