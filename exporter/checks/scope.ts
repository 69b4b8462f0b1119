import { scope } from '../collectors/scope.js';
import { sessions } from '../collectors/sessions.js';
import { count, duration } from '../base/values.js';
import { OTHER } from '../metrics/projects.js';
import { DAY, exactDuration } from '../base/time.js';
import { defineAlert } from './alert.js';
import { select } from '../metrics/expression.js';
import { number } from './figures.js';
import { age, seconds } from '../metrics/over-time.js';
import { ENABLE_EVERYWHERE } from './repairs.js';

const enabled = select(scope.metrics.enabledGlobally);
const missedInARow = select(sessions.metrics.missedInARow, { project: { not: OTHER } });

const notEnabledGlobally = defineAlert(
  {
    name: 'ClaudeMemNotEnabledGlobally',
    failure: 'scope',
    severity: 'warning',
    summary: 'claude-mem is not on for every project.',
  },
  {},
  () => ({
    firesWhen: 'the plugin is not on for every project',
    when: enabled.is(0),
    applies: { where: enabled, otherwise: 'Claude Code is not installed' },
    describe: () => 'claude-mem is not on at user scope, so it records only the projects that turn it on.',
    fix: () => ENABLE_EVERYWHERE,
  }),
);

const sessionsNotCaptured = defineAlert(
  {
    name: 'ClaudeMemSessionsNotCaptured',
    failure: 'scope',
    severity: 'warning',
    summary: "A project's sessions leave no trace in claude-mem.",
  },
  { sessions: [count, 3], within: [duration, 3 * DAY] },
  (limit) => ({
    firesWhen: `a project's last ${limit.sessions} or more sessions left no trace, the latest within ${exactDuration(limit.within)}`,
    when: missedInARow
      .atLeast(limit.sessions)
      .and(age(select(sessions.metrics.lastMissed)).below(seconds(limit.within))),
    applies: {
      where: select(sessions.metrics.sessions),
      otherwise: 'there is no recent Claude Code session to judge',
    },
    describe: ({ figure, label }) =>
      `The last ${figure('missed', number(missedInARow))} sessions in ${label('project')} left no trace.`,
    fix: () =>
      `${ENABLE_EVERYWHERE} If the project is left out on purpose, add it to CLAUDE_MEM_EXCLUDED_PROJECTS.`,
  }),
);

export const scopeAlerts = [notEnabledGlobally, sessionsNotCaptured];
