// Repairs of the observer: its login, its quota and its model.
import { localTime, SECOND } from '../../base/time.js';
import { quota, routing } from '../series.js';
import { restartWorker, set } from './actions.js';
import { type Repair, holds } from './repair.js';
import { restart } from './worker.js';

const IS_OBSERVED =
  'have Claude Code use a tool. `claude_mem_prompts_since_last_observation` falls to 0 within a few minutes.';

const whereSet = (settingsFile: string) =>
  `in the environment if it is set there, or else in ${settingsFile}`;

export const logIn: Repair = {
  id: 'log-in',
  title: "Renew the observer's login",
  when: 'With the Claude provider',
  advise: ({ dataDir }) => ({
    note: `Run \`claude\`, then \`/login\`. If ${dataDir}/.env holds an API key, it is that key or its credit.`,
  }),
  confirm: IS_OBSERVED,
};

export const renewKey: Repair = {
  id: 'renew-key',
  title: "Renew the provider's key",
  when: 'With any other provider',
  advise: ({ provider = 'the provider', settingsFile }) => ({
    note: `Check the key, the credit and the model's name for ${provider} in ${settingsFile}.`,
  }),
  confirm: IS_OBSERVED,
};

export const installCodex: Repair = {
  id: 'install-codex',
  title: 'Give the worker its codex',
  when: 'Where the worker reports that `codex_cli` is missing',
  advise: () => ({
    note: 'Install Codex, log in to it, and see that `codex` is on the PATH that Claude Code starts with. Then restart the worker.',
  }),
  confirm: IS_OBSERVED,
};

export const waitForQuota: Repair = {
  id: 'wait-for-quota',
  title: 'Wait for the quota',
  when: 'While the quota is spent, and just after',
  advise({ view }) {
    const endsAt = (view?.first(quota.waitEnd)?.value ?? 0) * SECOND;
    const when = view && endsAt > view.now ? ` after ${localTime(endsAt)}` : '';
    return { note: `Leave the worker running: it tries again by itself with the first tool call${when}.` };
  },
  confirm: IS_OBSERVED,
};

export const dropCooldown: Repair = {
  id: 'drop-cooldown',
  title: 'Restart the worker, so that it forgets the old quota window',
  advise: () => ({
    actions: [restartWorker],
    note: 'Waiting never ends this cooldown. Its last 30 minutes may still run out afterwards.',
  }),
  includes: () => [restart],
  confirm: ['stale cooldown', ({ value }) => (value(quota.staleSince) ? 'yes' : 'no')],
  untried: 'A real cooldown needs a subscription login, so no test has cured one.',
};

export const pointAtClaude: Repair = {
  id: 'set-claude-path',
  title: 'Tell the worker where claude is',
  advise({ settingsFile, keyOf, claudeProgram, isClaudePathSet }) {
    const key = keyOf('CLAUDE_CODE_PATH');
    // A restart would drop the work that has queued up meanwhile.
    const note = 'The worker tries it with the next tool call, and keeps its queue.';
    if (isClaudePathSet) return { note: `CLAUDE_CODE_PATH names the claude on your PATH. ${note}` };
    return key && claudeProgram
      ? { actions: [set(settingsFile, key, claudeProgram, 'the claude on your PATH')], note }
      : { note: `Set CLAUDE_CODE_PATH to the absolute path of claude, ${whereSet(settingsFile)}. ${note}` };
  },
  confirm: IS_OBSERVED,
};

export const startNewSession: Repair = {
  id: 'start-new-session',
  title: 'Start the stalled session anew',
  advise: () => ({
    note: 'Run `/clear` in your longest-running Claude Code window, which gives it a new observer.',
  }),
  confirm:
    "`claude_mem_stalled_session_prompts` stops rising. It falls to 0 a waking day after that session's last prompt.",
};

export const findObservationFault: Repair = {
  id: 'find-observation-fault',
  title: 'Find why no tool call is observed',
  when: 'Where summaries still come',
  advise: ({ settingsFile }) => ({
    note: `Summaries are stored, so the model answers. Look at the CLAUDE_MEM_SKIP_* settings in ${settingsFile}, and at \`/hooks\` in Claude Code. If these conversations used no tool, nothing is wrong.`,
  }),
  confirm: IS_OBSERVED,
};

export const findSummaryFault: Repair = {
  id: 'find-summary-fault',
  title: 'Find why no summary is stored',
  advise: ({ dataDir }) => ({
    note: `Search the newest file in ${dataDir}/logs for "summar". If CLAUDE_MEM_TIER_SUMMARY_MODEL is set, check that the provider has that model.`,
  }),
  confirm: 'let Claude Code finish one answer. `claude_mem_unsummarised_observations` falls to 0.',
};

export const lowerModel: Repair = {
  id: 'lower-model',
  title: 'Make the cheap model the default',
  advise(situation) {
    const { settingsFile, keyOf, simpleModel, usesGateway } = situation;
    const key = keyOf('CLAUDE_MEM_MODEL');
    const byHand = `Set CLAUDE_MEM_MODEL to "${simpleModel}", ${whereSet(settingsFile)}.`;
    if (usesGateway && holds(situation, routing.tierObservations.where({ tier: 'simple' }).is(0)))
      return {
        note: `${byHand} First see that your gateway accepts that name: it has stored nothing with it.`,
      };
    return key ? { actions: [set(settingsFile, key, simpleModel)] } : { note: byHand };
  },
  confirm: ['default model', ({ labelOf }) => labelOf('', routing.info, 'default_model')],
};

export const observeLess: Repair = {
  id: 'observe-less',
  title: 'Have the observer read less',
  advise: () => ({
    note: '`claude-mem-exporter check --verbose` names the projects that spend most. Add those that need no memory to CLAUDE_MEM_EXCLUDED_PROJECTS, or raise the budget.',
  }),
  confirm: '`claude_mem_observer_tokens_7d` falls over the next week.',
};
