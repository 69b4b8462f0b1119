// Repairs of Claude Code's side: the plugin, its hooks and their settings.
import { shellWord } from '../../base/shell.js';
import { type Repair, claudeMem, claudePlugin, replaceValue } from './repair.js';
import { FIRST_SAFE_UPDATE, canUpdateSafely } from './worker.js';

const IS_ON = '`claude_mem_plugin_enabled_globally` is 1.';

export const enableEverywhere: Repair = {
  title: 'Turn claude-mem on for every project',
  advise: (situation) => ({
    commands: [
      ...(situation.marketplace === 'thedotmack'
        ? [claudePlugin(situation, 'marketplace add thedotmack/claude-mem')]
        : []),
      claudePlugin(situation, `install ${shellWord(`claude-mem@${situation.marketplace}`)} --scope user`),
    ],
  }),
  confirm: `${IS_ON} Sessions that are already open need a new start.`,
};

export const enableHooks: Repair = {
  title: 'Turn hooks back on',
  when: 'For `hooks_disabled`',
  advise: ({ claudeSettingsFile }) => ({
    commands: [replaceValue(claudeSettingsFile, 'disableAllHooks', 'true', 'false')],
    note: 'Your other hooks then run again too.',
  }),
  confirm: IS_ON,
};

export const mendClaudeSettings: Repair = {
  title: "Mend Claude Code's settings.json",
  when: 'For `user_settings_invalid`',
  advise: ({ claudeSettingsFile, invalidKey, view }) => {
    const known = invalidKey ? `give ${invalidKey} a value of the right type` : 'correct the JSON';
    return {
      note: `In ${claudeSettingsFile}, ${view ? known : 'correct the JSON, or the value of a wrong type that `check` names'}. Until then Claude Code ignores the whole file.`,
    };
  },
  confirm: IS_ON,
};

export const restoreLauncher: Repair = {
  title: "Restore claude-mem's launcher",
  when: 'For `launcher_missing`',
  advise: (situation) => ({
    commands: canUpdateSafely(situation) ? [claudeMem(situation, 'update', '@latest')] : undefined,
    note: 'Hooks run `claude-mem` from PATH. Put ~/.local/bin before any npm copy there, and start Claude Code in a new terminal, which builds the launcher.',
  }),
  confirm: IS_ON,
  untried: `Where npm serves ${FIRST_SAFE_UPDATE} or later, \`check\` also prints claude-mem's \`update\`. The releases that have a launcher were read, not run.`,
};

export const changePolicy: Repair = {
  title: 'Have the policy changed',
  when: 'For a reason that begins with `policy`',
  advise: ({ managedDir }) => ({
    note: `Ask whoever manages ${managedDir} to allow the plugin. No setting of yours overrides it.`,
  }),
  confirm: IS_ON,
};

export const includeProject: Repair = {
  title: 'Find what keeps the hooks out of that project',
  advise: () => ({
    note: 'Look in its .claude/settings.json and settings.local.json for "claude-mem@thedotmack": false or disableAllHooks. If it is left out on purpose, add it to CLAUDE_MEM_EXCLUDED_PROJECTS.',
  }),
  confirm:
    'send one prompt in that project. Its `claude_mem_sessions_missed_in_a_row` falls to 0 within about 5 minutes.',
};

export const restoreHookInput: Repair = {
  title: 'Get input to the hooks again',
  when: 'Where CAPTURE_BROKEN is newer than the last row',
  advise: ({ dataDir }) => ({
    note: `Update Claude Code and claude-mem, and open a new terminal. ${dataDir}/CAPTURE_BROKEN names the hook and the shell that lost it.`,
  }),
  confirm: 'send one prompt. Once it is stored, the alert ends.',
};

export const trimMemory: Repair = {
  title: 'Shorten MEMORY.md',
  advise: () => ({
    note: 'In that project, run `/memory` in Claude Code, and move detail from MEMORY.md into files beside it.',
  }),
  confirm: '`claude_mem_native_memory_lines` and `claude_mem_native_memory_characters` are under the limits.',
};
