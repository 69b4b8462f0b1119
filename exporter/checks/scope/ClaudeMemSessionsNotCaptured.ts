import { MISSED_RUN } from '../../collectors/sessions.js';
import { defineAlert, failing, notApplicable } from '../alert.js';
import { inputStaysLost } from '../capture/failure.js';
import { includeProject, restoreHookInput } from '../repairs/hooks.js';
import { freePort } from '../repairs/worker.js';
import { NAMED, absent, captureElsewhere, exporter, sessions } from '../series.js';
import { WORKER_CAUSES } from '../worker/failure.js';

const missed = sessions.missedInARow.where(NAMED);

export const sessionsNotCaptured = defineAlert({
  name: 'ClaudeMemSessionsNotCaptured',
  severity: 'warning',
  summary: "A project's sessions leave no trace in claude-mem.",
  causedBy: [
    'ClaudeMemNotEnabledGlobally',
    'ClaudeMemHooksBlocked',
    'ClaudeMemHooksLoseInput',
    ...WORKER_CAUSES,
  ],
  thresholds: { sessions: MISSED_RUN, within: '3d' },
  outcomes: (limit, words) => [
    notApplicable(captureElsewhere),
    failing(
      [missed.atLeast(limit.sessions), `a project's last ${limit.sessions} sessions left no trace`],
      [sessions.missedAge.shorterThan(limit.within), `the latest was within ${words.within} awake`],
    ),
    notApplicable([absent(sessions.sessions), 'there is no recent Claude Code session to judge']),
  ],
  since: sessions.firstMissed,
  describe: ({ small, label }) =>
    `The last ${small('missed', missed)} sessions in ${label('project')} left no trace.`,
  repairs: [
    { repair: restoreHookInput, where: inputStaysLost },
    { repair: freePort, where: exporter.success.where({ collector: 'worker' }).is(0) },
    { repair: includeProject },
  ],
});
