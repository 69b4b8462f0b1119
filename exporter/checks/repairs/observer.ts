// Repairs of the observer: its login, its quota and its model.
import { shellWord } from '../../base/shell.js';
import { localTime, SECOND } from '../../base/time.js';
import { quota } from '../../collectors/quota.js';
import { select } from '../../metrics/expression.js';
import { type Repair, claudeMem, replaceValue } from './repair.js';
import { restart } from './worker.js';

const IS_OBSERVED =
  'have Claude Code use a tool. `claude_mem_prompts_since_last_observation` falls to 0 within a few minutes.';

export const logIn: Repair = {
  title: "Renew the observer's login",
  when: 'With the Claude provider',
  advise: ({ dataDir }) => ({
    note: `Run \`claude\`, then \`/login\`. If ${dataDir}/.env holds an API key, it is that key or its credit.`,
  }),
  confirm: IS_OBSERVED,
};

export const renewKey: Repair = {
  title: "Renew the provider's key",
  when: 'With any other provider',
  advise: ({ provider = 'the provider', settingsFile }) => ({
    note: `Check the key, the credit and the model's name for ${provider} in ${settingsFile}.`,
  }),
  confirm: IS_OBSERVED,
};

export const installCodex: Repair = {
  title: 'Give the worker its codex',
  when: 'Where the worker reports that `codex_cli` is missing',
  advise: () => ({
    note: 'Install Codex, log in to it, and see that `codex` is on the PATH that Claude Code starts with. Then restart the worker.',
  }),
  confirm: IS_OBSERVED,
};

export const waitForQuota: Repair = {
  title: 'Wait for the quota',
  when: 'While the quota is spent, and just after',
  advise({ view }) {
    const endsAt = (view?.first(select(quota.metrics.waitEnd))?.value ?? 0) * SECOND;
    const when = view && endsAt > view.now ? ` after ${localTime(endsAt)}` : '';
    return { note: `Leave the worker running: it tries again by itself with the first tool call${when}.` };
  },
  confirm: IS_OBSERVED,
};

export const dropCooldown: Repair = {
  title: 'Restart the worker, so that it forgets the old quota window',
  advise: (situation) => ({
    commands: [claudeMem(situation, 'restart')],
    note: 'Waiting never ends this cooldown. Its last 30 minutes may still run out afterwards.',
    stopsWorker: true,
  }),
  includes: [restart],
  confirm: IS_OBSERVED,
  untried: 'A real cooldown needs a subscription login, so no test has cured one.',
};

/** It keeps every other key, and writes nothing where there is no `claude` to point at. */
const SET_CLAUDE_PATH =
  'const [f,p]=process.argv.slice(1),s=JSON.parse(fs.readFileSync(f,"utf8").trim());assert(p,"claude is not on PATH");' +
  '(s.env??s).CLAUDE_CODE_PATH=p;fs.writeFileSync(f,JSON.stringify(s,null,2))';

export const pointAtClaude: Repair = {
  title: 'Tell the worker where claude is',
  advise: (situation) => ({
    commands: [
      `node -e '${SET_CLAUDE_PATH}' ${shellWord(situation.settingsFile)} "$(sh -c 'command -v claude')"`,
      claudeMem(situation, 'restart'),
    ],
    note: 'CLAUDE_CODE_PATH in its settings.json must be the absolute path of claude.',
    stopsWorker: true,
  }),
  includes: [restart],
  confirm: '`claude_mem_worker_dependency_degraded` is 0 for `claude_cli`.',
};

export const startNewSession: Repair = {
  title: 'Start the stalled session anew',
  advise: () => ({
    note: 'Run `/clear` in your longest-running Claude Code window, which gives it a new observer.',
  }),
  confirm:
    "`claude_mem_stalled_session_prompts` stops rising. It falls to 0 a waking day after that session's last prompt.",
};

export const findObservationFault: Repair = {
  title: 'Find why no tool call is observed',
  when: 'Where summaries still come',
  advise: ({ settingsFile }) => ({
    note: `Summaries are stored, so the model answers. Look at the CLAUDE_MEM_SKIP_* settings in ${settingsFile}, and at \`/hooks\` in Claude Code. If these conversations used no tool, nothing is wrong.`,
  }),
  confirm: IS_OBSERVED,
};

export const findSummaryFault: Repair = {
  title: 'Find why no summary is stored',
  advise: ({ dataDir }) => ({
    note: `Search the newest file in ${dataDir}/logs for "summar". If CLAUDE_MEM_TIER_SUMMARY_MODEL is set, check that the provider has that model.`,
  }),
  confirm: 'let Claude Code finish one answer. `claude_mem_unsummarised_observations` falls to 0.',
};

export const lowerModel: Repair = {
  title: 'Make the cheap model the default',
  advise: ({ settingsFile, isModelInFile }) =>
    isModelInFile
      ? { commands: [replaceValue(settingsFile, 'CLAUDE_MEM_MODEL', '"[^"]*"', '"haiku"')] }
      : {
          note: `Set CLAUDE_MEM_MODEL to "haiku": in the environment if it is set there, or else in ${settingsFile}.`,
        },
  confirm: '`claude_mem_routing_expected` is 0, and new observations name that model.',
};

export const observeLess: Repair = {
  title: 'Have the observer read less',
  advise: () => ({
    note: '`claude-mem-exporter check --verbose` names the projects that spend most. Add those that need no memory to CLAUDE_MEM_EXCLUDED_PROJECTS, or raise the budget.',
  }),
  confirm: '`claude_mem_observer_tokens_7d` falls over the next week.',
};
