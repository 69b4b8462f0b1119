// Sessions as Claude Code notes them, in an install whose project has had memory for days.
import { DAY, HOUR } from '../../exporter/base/time.js';
import { timeline } from '../../exporter/demo/made-up-notes.js';
import { hookNote } from './hook-note.js';
import { installOf } from './installs.js';
import { CURRENT } from './machine.js';

export const DELIVERED = [hookNote(timeline(30))];
export const EMPTY = [hookNote('')];
export const NO_MEMORY = [hookNote('# claude-mem status\n\nThis project has no memory yet. PRIVATE')];
export const CRASHED = [hookNote('', { type: 'hook_non_blocking_error', stdout: '', stderr: 'PRIVATE' })];
export const CUT = [
  hookNote(timeline(50, 'PRIVATE'.repeat(40))),
  { type: 'hook_additional_context', content: ['<persisted-output>\nPRIVATE'] },
];
export const REFUSED = { event: 'dial_failed', error: 'Connection failed: PRIVATE' };
export const TIMED_OUT = {
  debug: "Tool 'search' failed after 30s: Error calling Worker API: Request timed out",
};

export const times = (count, item) => Array(count).fill(item);

export async function remembering(version = CURRENT, settings = {}) {
  const machine = await installOf(version, settings);
  machine.health.uptime = (2 * DAY) / 1000;
  machine.sql(`UPDATE observations SET created_at_epoch = ${machine.now - 9 * DAY} WHERE id <= 10`);
  return machine;
}

/** Adds captured sessions after the install's own, 3 minutes apart. Each is its notes, or `{ project, notes }`. */
export function addStarts(machine, starts) {
  for (const start of starts) {
    const { project = 'shop', notes = start, isCaptured = true, after = 3 * 60_000 } = start;
    const at = (machine.lastStartAt = (machine.lastStartAt ?? machine.now - HOUR) + after);
    const id = machine.addTranscript(project, at, {}, notes);
    if (isCaptured) machine.addSession(project, at, id);
  }
  return machine;
}

/** Adds one log for each launch of the search server, 9 minutes apart unless told otherwise. */
export function addLaunches(machine, launches, minutes = 9) {
  for (const [place, lines] of launches.entries())
    machine.addSearchLog('shop', machine.now - (launches.length - place) * minutes * 60_000, lines);
  return machine;
}
