// Repairs of the database and of claude-mem's settings.
import { counted } from '../../base/text.js';
import { localTime } from '../../base/time.js';
import { KINDS, type Kind, TABLES } from '../../sources/claude-mem/kinds.js';
import { SINCE, releaseHas } from '../../sources/claude-mem/releases.js';
import { fulltext, loss, store } from '../series.js';
import { type Action, acceptLoss, execute, mergeProject, restore } from './actions.js';
import { type Repair, mayHold } from './repair.js';
import { versionsOf } from './worker.js';

const STORED_ROWS: Repair['confirm'] = ['stored rows', ({ number }) => number('', store.storedRows.sumBy())];
const IS_KEPT = 'What it replaces is kept beside the backups.';

export const rebuildKeywords = (kind: Kind): Action =>
  execute(
    ['rebuilds', 'the keyword index'],
    `INSERT INTO ${TABLES[kind]}_fts(${TABLES[kind]}_fts) VALUES('rebuild')`,
  );

export const setLogAside: Repair = {
  id: 'set-log-aside',
  title: 'Set the damaged write-ahead log aside',
  when: 'For `log`',
  advise: () => ({
    actions: [restore()],
    note: `The database itself is whole: only what had not yet left the log is missing from it. ${IS_KEPT}`,
  }),
  confirm: STORED_ROWS,
};

export const restoreDatabase: Repair = {
  id: 'restore-backup',
  title: 'Restore the database from a backup',
  when: 'Where the database is damaged or has lost rows',
  isChoice: true,
  advise({ copy, database, view }) {
    if (!view) return { actions: [restore('the newest backup that holds more')], note: IS_KEPT };
    if (!copy)
      return `No copy was found that holds more. Look in your own backups for ${database}; from a damaged one, sqlite3's .recover may save some rows.`;
    const newer = copy.newerRows === undefined ? 'whatever was' : `the ${counted(copy.newerRows, 'row')}`;
    return {
      actions: [restore(copy.path)],
      note: `That copy, of ${localTime(copy.madeAt)}, holds ${counted(copy.rows, 'row')}, and lacks ${newer} stored since. ${IS_KEPT}`,
    };
  },
  confirm: STORED_ROWS,
};

export const acceptTheLoss: Repair = {
  id: 'accept-loss',
  title: 'Accept the loss, if no copy has those rows',
  isChoice: true,
  advise: () => ({
    actions: [acceptLoss],
    note: 'Every row and backup stays. An index of the lost rows is set aside, and backfill builds a new one.',
  }),
  confirm: ['lost rows', ({ number }) => number('', loss.rows.sumBy())],
};

export const rebuildKeywordIndex: Repair = {
  id: 'rebuild-keyword-index',
  title: 'Rebuild the keyword index',
  advise: (setup) => ({
    actions: KINDS.filter((kind) => mayHold(setup, fulltext.missingRows.where({ kind }).above(0))).map(
      rebuildKeywords,
    ),
  }),
  confirm: ['rows missing from it', ({ number }) => number('', fulltext.missingRows.sumBy())],
};

const HALF = 'substr(project, 1, length(project) / 2)';
const adopt = (kind: Kind) =>
  execute(
    ['files', 'rows of a project like app/app under app'],
    `UPDATE ${TABLES[kind]} SET merged_into_project = ${HALF} WHERE merged_into_project IS NULL AND project = ${HALF} || '/' || ${HALF} AND instr(${HALF}, '/') = 0`,
  );

export const adoptDoubledRows: Repair = {
  id: 'adopt-rows',
  title: 'Have the rows recalled under the plain name too',
  when: 'For `doubled_name`',
  advise(setup) {
    const { current } = versionsOf(setup);
    // claude-mem's own command also tells Chroma and cloud sync.
    return current && releaseHas(current, 'projectMerge')
      ? { actions: setup.doubledProjects.map((name) => mergeProject(name, name.replace(/\/.*/s, ''))) }
      : { actions: [adopt('observation'), adopt('summary')] };
  },
  confirm: [
    'rows under a doubled name',
    ({ number }) => number('', store.unrecalled.where({ reason: 'doubled_name' })),
  ],
  untried: 'Where claude-mem has `project merge`, it runs that instead, which was read but not run.',
};

export const nameRows: Repair = {
  id: 'name-rows',
  title: 'Give the rows a project',
  when: 'For `no_project`',
  advise: ({ database }) =>
    `Only you can tell where they belong. With the worker stopped, set the project of the rows where it is '' in the tables observations and session_summaries of ${database}.`,
  confirm: '`claude_mem_unrecalled_rows` is 0 within 10 minutes.',
};

export const mendSync: Repair = {
  id: 'mend-sync',
  title: 'Get cloud sync going again',
  advise: ({ dataDir }) =>
    `Search the newest file in ${dataDir}/logs for SYNC. Most often the hub refuses CLAUDE_MEM_CLOUD_SYNC_TOKEN. Nothing is lost meanwhile.`,
  confirm: '`claude_mem_sync_outbox_rows` falls to 0.',
};

export const mendSettings: Repair = {
  id: 'mend-settings',
  title: "Mend claude-mem's settings.json",
  advise: ({ settingsFile }) =>
    `Correct the JSON in ${settingsFile}; most often it is a comma before a closing brace, or before ${SINCE.byteOrderMarkInSettings} a byte-order mark. Then restart the worker.`,
  confirm: '`claude_mem_settings_parsable` is 1.',
};

export const correctSetting: Repair = {
  id: 'correct-setting',
  title: 'Correct the setting',
  advise: ({ settingsFile }) => `Change or remove it in ${settingsFile}, then restart the worker.`,
  confirm: '`claude_mem_setting_ineffective_info` has no sample.',
};
