import { shellWord } from '../../base/shell.js';
import { isBefore } from '../../sources/claude-mem/releases.js';
import { type Repair, type Situation, claudeMem, whileStopped } from './repair.js';
import { restart, upgrade, versionsOf } from './worker.js';

const DRAINS = '`check` says that backfill is recovering, at about 215 observations a minute.';

/** The upgrade, where the release in use lacks a fix that a newer one has. */
function upgradeFor(situation: Situation, fixedIn: string): Repair[] {
  const { current, latest } = versionsOf(situation);
  return isBefore(current, fixedIn) && !isBefore(latest, fixedIn) ? [upgrade] : [];
}

export const resetWatermarks: Repair = {
  title: 'Reset the watermarks, if rows are still stranded',
  when: 'For stranded rows, on 13.12.2 or later',
  advise: (situation) => ({
    commands: [whileStopped(situation, `rm -f ${shellWord(situation.stateFile)}`)],
    deletes: "backfill's watermarks, which the worker rebuilds",
    stopsWorker: true,
  }),
  // Older releases rebuild the same false mark.
  needs: (situation) => upgradeFor(situation, '13.12.2'),
  includes: [restart],
  confirm: DRAINS,
};

export const rebuildIndex: Repair = {
  title: 'Rebuild the index',
  advise(situation) {
    // With the slash, a link to the folder is followed and kept.
    const empty = `find ${shellWord(`${situation.indexDir}/`)} -mindepth 1 -delete`;
    if (situation.isIndexRemote)
      return { commands: [empty], deletes: 'the local index, which is unused beside a Chroma server' };
    return {
      commands: [whileStopped(situation, empty, `rm -f ${shellWord(situation.stateFile)}`)],
      deletes: 'the index and its watermarks, which backfill rebuilds from the database',
      stopsWorker: true,
    };
  },
  needs: (situation) => upgradeFor(situation, '13.12.2'),
  includes: [restart, resetWatermarks],
  confirm: DRAINS,
};

export const installUv: Repair = {
  title: 'Install uv, whose uvx runs Chroma',
  when: 'Where the worker reports that `uvx` is missing',
  advise: (situation) => ({
    commands: [claudeMem(situation, 'repair'), claudeMem(situation, 'restart')],
    stopsWorker: true,
  }),
  includes: [restart],
  confirm: DRAINS,
  untried: "`repair` fetches uv from the network, so that part was read in claude-mem's source, not run.",
};

export const reviveChroma: Repair = {
  title: 'Find why Chroma takes no writes',
  advise: ({ dataDir, isIndexRemote }) => ({
    note: `Search the newest file in ${dataDir}/logs for CHROMA, and see that \`uvx --version\` works${isIndexRemote ? ' and the server runs' : ''}. Once it does, the next worker start indexes these rows.`,
  }),
  needs: (situation) => (versionsOf(situation).latest ? upgradeFor(situation, '13.35.0') : []),
  confirm: '`claude_mem_index_last_write_timestamp_seconds` moves again.',
};
