import { counted } from '../base/text.js';
import { DAY, exactDuration } from '../base/time.js';
import { count, duration } from '../base/values.js';
import { scope } from '../collectors/scope.js';
import { ownMetrics } from '../collectors/scraper.js';
import { TELLING_RUN, sessions } from '../collectors/sessions.js';
import { worker } from '../collectors/worker.js';
import { seconds, select } from '../metrics/expression.js';
import { OTHER } from '../metrics/projects.js';
import {
  BLOCK_REASONS,
  INSTALL_REASONS,
  type OffReason,
  POLICY_REASONS,
} from '../sources/claude-code/scope.js';
import { type Failure, defineAlert } from './alert.js';
import { inputStaysLost } from './capture.js';
import { type Remarks, small } from './figures.js';
import {
  changePolicy,
  enableEverywhere,
  enableHooks,
  includeProject,
  mendClaudeSettings,
  restoreHookInput,
  restoreLauncher,
} from './repairs/hooks.js';
import { freePort } from './repairs/worker.js';
import { captureElsewhere } from './settings.js';

const enabled = select(scope.metrics.enabledGlobally);
const offFor = (...reason: OffReason[]) => select(scope.metrics.offReason, { reason });
const missedInARow = select(sessions.metrics.missedInARow, { project: { not: OTHER } });
const firstMissed = select(sessions.metrics.firstMissed);
const withClaudeCode = { where: enabled, otherwise: 'Claude Code is not installed' };

const REASONS: Record<OffReason, string> = {
  not_at_user_scope: 'It is not installed at user scope.',
  plugin_disabled: 'The plugin is disabled.',
  plugin_files_missing: "The plugin's files are missing.",
  hooks_disabled: "disableAllHooks is set in Claude Code's settings.",
  user_settings_invalid: 'Claude Code ignores its settings.json, which is not valid.',
  launcher_missing: "The launcher that its hooks run is missing, or hidden by npm's command.",
  policy_disables_hooks: 'Managed settings set disableAllHooks.',
  policy_disables_plugin: 'Managed settings disable the plugin.',
  policy_allows_only_its_hooks: 'Managed settings set allowManagedHooksOnly.',
  policy_bars_marketplace:
    'Managed settings bar its marketplace, through strictKnownMarketplaces or blockedMarketplaces.',
};

function sessionFigures({ value }: Remarks): string {
  const all = value(select(sessions.metrics.sessions).sumBy());
  const captured = value(select(sessions.metrics.sessions, { state: 'captured' }).sumBy());
  const unreadable = value(select(sessions.metrics.unreadable));
  const read = all
    ? `${captured ?? 0} of ${counted(all, 'session')} captured in 7 days`
    : 'no session to judge in 7 days';
  return unreadable ? `${read}; ${counted(unreadable, 'transcript')} unreadable` : read;
}

const notEnabledGlobally = defineAlert(
  {
    name: 'ClaudeMemNotEnabledGlobally',
    severity: 'warning',
    summary: 'claude-mem is not on for every project.',
    causedBy: ['ClaudeMemHooksBlocked'],
  },
  {},
  () => ({
    firesWhen: "the plugin's hooks do not run in every project",
    when: enabled.is(0),
    applies: withClaudeCode,
    since: firstMissed,
    describe: () => 'claude-mem is not on for every project.',
    detail(remarks) {
      const reason = INSTALL_REASONS.find((one) => one !== 'not_at_user_scope' && remarks.value(offFor(one)));
      return `${reason ? `${REASONS[reason]} ` : ''}${sessionFigures(remarks)}.`.replace(/^no/, 'No');
    },
    repairs: [
      { repair: enableEverywhere },
      { repair: enableEverywhere, where: offFor(...INSTALL_REASONS), isIndependent: true },
    ],
  }),
);

const hooksBlocked = defineAlert(
  {
    name: 'ClaudeMemHooksBlocked',
    severity: 'critical',
    summary: "Something keeps claude-mem's hooks from running.",
  },
  {},
  () => ({
    firesWhen:
      'a setting, a policy or a missing launcher stops the hooks, which installing the plugin would not cure',
    when: offFor(...BLOCK_REASONS),
    applies: withClaudeCode,
    since: firstMissed,
    describe: ({ label }) => `claude-mem's hooks do not run (${label('reason')}).`,
    detail: ({ label }) => new Map(Object.entries(REASONS)).get(label('reason')) ?? '',
    repairs: [
      { repair: enableHooks, where: offFor('hooks_disabled') },
      { repair: mendClaudeSettings, where: offFor('user_settings_invalid') },
      { repair: restoreLauncher, where: offFor('launcher_missing') },
      { repair: changePolicy, where: offFor(...POLICY_REASONS) },
    ],
  }),
);

const sessionsNotCaptured = defineAlert(
  {
    name: 'ClaudeMemSessionsNotCaptured',
    severity: 'warning',
    summary: "A project's sessions leave no trace in claude-mem.",
    causedBy: [
      'ClaudeMemNotEnabledGlobally',
      'ClaudeMemHooksBlocked',
      'ClaudeMemHooksLoseInput',
      'ClaudeMemWorkerUnreachable',
      'ClaudeMemWorkerNotStarting',
      'ClaudeMemWorkerHung',
      'ClaudeMemWorkerNotReady',
      'ClaudeMemWorkerStoreMismatch',
    ],
  },
  { sessions: [count, TELLING_RUN], within: [duration, 3 * DAY] },
  (limit) => ({
    firesWhen: `a project's last ${limit.sessions} or more sessions left no trace, the latest within ${exactDuration(limit.within)} awake`,
    when: missedInARow
      .atLeast(limit.sessions)
      .and(select(sessions.metrics.missedAge).below(seconds(limit.within))),
    chosen: captureElsewhere,
    applies: {
      where: select(sessions.metrics.sessions),
      otherwise: 'there is no recent Claude Code session to judge',
    },
    since: firstMissed,
    describe: ({ figure, label }) =>
      `The last ${figure('missed', small(missedInARow))} sessions in ${label('project')} left no trace.`,
    repairs: [
      { repair: restoreHookInput, where: inputStaysLost },
      { repair: freePort, where: select(ownMetrics.success, { collector: worker.name }).is(0) },
      { repair: includeProject },
    ],
  }),
);

export const scopeFailure: Failure = {
  name: 'scope',
  figures: sessionFigures,
  alerts: [notEnabledGlobally, hooksBlocked, sessionsNotCaptured],
};
