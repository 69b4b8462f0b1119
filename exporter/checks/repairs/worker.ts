// Repairs of the worker and the release that it runs.
import { shellWord } from '../../base/shell.js';
import { registry } from '../../collectors/registry.js';
import { settings } from '../../collectors/settings.js';
import { version } from '../../collectors/version.js';
import { select } from '../../metrics/expression.js';
import { isBefore, isVersion } from '../../sources/claude-mem/releases.js';
import {
  type Advice,
  type Repair,
  type Situation,
  claudeMem,
  claudePlugin,
  labelsOf,
  mayHold,
} from './repair.js';

/** Before this, `update` is the installer, which asks for a login and can erase the provider's keys. */
export const FIRST_SAFE_UPDATE = '15.18.1';

export function versionsOf(situation: Situation) {
  const from = (source: string) =>
    labelsOf(situation, select(version.metrics.info, { source }), 'version')[0];
  const [latest] = labelsOf(situation, select(registry.metrics.latest), 'version');
  return { installed: from('installed'), current: from('running') ?? from('installed'), latest };
}

export function canUpdateSafely(situation: Situation): boolean {
  const { installed, latest } = versionsOf(situation);
  const newest = latest ?? installed;
  return isVersion(newest) && !isBefore(newest, FIRST_SAFE_UPDATE);
}

export const restart: Repair = {
  title: 'Restart the worker',
  advise: (situation) => ({ commands: [claudeMem(situation, 'restart')], stopsWorker: true }),
  confirm: '`check` reports the worker as ready, and any backlog as recovering.',
};

export const reinstall: Repair = {
  title: "Repair the worker's packages, and start it",
  advise: (situation) => ({
    commands: [claudeMem(situation, 'repair'), claudeMem(situation, 'restart')],
    note: `If it does not stay up, the newest file in ${situation.dataDir}/logs says why.`,
  }),
  includes: [restart],
  confirm: '`claude_mem_worker_ready` is 1.',
};

function adviseUpgrade(situation: Situation): Advice {
  const { installed, current, latest } = versionsOf(situation);
  const { hasClaudeCode, marketplace } = situation;
  const start =
    mayHold(situation, select(settings.metrics.captureLocal).is(0)) && situation.view
      ? []
      : [claudeMem(situation, 'restart')];
  const finish = [claudeMem(situation, 'repair'), ...start];
  const viaPlugin = [
    `marketplace update ${shellWord(marketplace)}`,
    `update ${shellWord(`claude-mem@${marketplace}`)}`,
  ].map((words) => claudePlugin(situation, words));
  if (marketplace !== 'thedotmack')
    return { commands: viaPlugin, note: 'The next session replaces the worker.' };
  if (isVersion(installed) && isVersion(latest) && !isBefore(installed, latest)) {
    const note =
      current === installed
        ? 'No newer release is out, so this only renews its files.'
        : `${installed} is installed, and the worker runs another.`;
    return { commands: finish, note, stopsWorker: true };
  }
  const curesChroma = isBefore(current, '13.35.0') && isVersion(latest) && !isBefore(latest, '13.35.0');
  const note = `This keeps your provider, keys and sync.${curesChroma ? ' Releases before 13.35.0 cannot start a newly fetched Chroma.' : ''}`;
  if (canUpdateSafely(situation))
    return { commands: [claudeMem(situation, 'update', '@latest'), ...start], note, stopsWorker: true };
  if (hasClaudeCode) return { commands: [...viaPlugin, ...finish], note, stopsWorker: true };
  return {
    note: `Upgrade it as your editor's set-up describes, but first copy .env and settings.json from ${situation.dataDir}: before ${FIRST_SAFE_UPDATE} its installer can erase the provider's keys and turn sync off.`,
  };
}

export const upgrade: Repair = {
  title: 'Upgrade claude-mem',
  advise: adviseUpgrade,
  includes: [restart, reinstall],
  confirm: '`claude_mem_version_info` shows the new release, both installed and running.',
  untried: `Where npm serves ${FIRST_SAFE_UPDATE} or later, \`check\` prints \`npx claude-mem@latest update\` instead. That command was read, not run.`,
};

export const endLeaks: Repair = {
  title: 'End the leaked processes',
  advise: ({ dataDir }) => ({
    note: `Run \`npx claude-mem stop\`. Then end by pid the chroma-mcp processes that name ${dataDir}/chroma, and the claude processes that work in ${dataDir}/observer-sessions.`,
  }),
  confirm: '`claude_mem_processes` is back to normal and stays there.',
};

export const freePort: Repair = {
  title: "Free the worker's port",
  when: 'Where the `worker` collector fails',
  advise: () => ({
    note: 'What answers there is not the worker. Stop that program, or choose another CLAUDE_MEM_WORKER_PORT.',
  }),
  confirm: '`claude_mem_worker_ready` is 1 after the next prompt.',
};

export const matchDataDir: Repair = {
  title: 'Make the worker and the exporter agree on the data dir',
  advise: () => ({
    note: "If the worker's folder is the right one, give it to the exporter with --data-dir. If not, correct CLAUDE_MEM_DATA_DIR or CLAUDE_MEM_WORKER_PORT, and restart the worker.",
  }),
  confirm: '`claude_mem_worker_store_mismatch` is 0.',
};
