// Repairs of the database and of claude-mem's settings.
import { shellWord } from '../../base/shell.js';
import { fulltext } from '../../collectors/fulltext.js';
import { select } from '../../metrics/expression.js';
import { KINDS, type Kind, TABLES } from '../../sources/claude-mem/kinds.js';
import { type Repair, type Situation, claudeMem, mayHold, whileStopped } from './repair.js';
import { restart } from './worker.js';

export const sqlite = ({ database }: Situation, statements: string[]): string =>
  `sqlite3 ${shellWord(database)} "${statements.join('; ')}"`;

export const rebuildKeywords = (kind: Kind): string =>
  `INSERT INTO ${TABLES[kind]}_fts(${TABLES[kind]}_fts) VALUES('rebuild')`;

export const setLogAside: Repair = {
  title: 'Set the damaged write-ahead log aside',
  when: 'For `log`',
  advise(situation) {
    const file = (suffix = '') => shellWord(situation.database + suffix);
    // A worker that stops writes the log into the database, so the sound file is copied first and put back after.
    const steps = [
      `cp -p ${file()} ${file('.sound')}`,
      `cp -p ${file('-wal')} ${file('-wal.damaged')}`,
      whileStopped(situation, `rm -f ${file('-wal')} ${file('-shm')}`, `mv ${file('.sound')} ${file()}`),
    ];
    return {
      commands: [steps.join(' && ')],
      note: 'The database itself is whole, and keeps its data. Only what had not yet left the log is lost; the log stays beside it as -wal.damaged.',
      stopsWorker: true,
    };
  },
  includes: [restart],
  confirm: '`claude_mem_store_damaged` is 0, and the rows are counted again.',
};

export const restoreDatabase: Repair = {
  title: 'Restore the database',
  when: 'For `database`',
  advise: (situation) => ({
    note: `Run \`${claudeMem(situation, 'stop')}\`, and keep a copy of ${situation.database}. Put a backup in its place, or what sqlite3's .recover saves from it.`,
  }),
  confirm: '`claude_mem_store_damaged` is 0, and the rows are counted again.',
};

export const rebuildKeywordIndex: Repair = {
  title: 'Rebuild the keyword index',
  advise(situation) {
    const hasGap = (kind: Kind) =>
      mayHold(situation, select(fulltext.metrics.missingRows, { kind }).above(0));
    // Newer releases keep none for prompts, so advice for any machine leaves that one out.
    const kinds = KINDS.filter((kind) => hasGap(kind) && (situation.view !== undefined || kind !== 'prompt'));
    return {
      commands: [whileStopped(situation, sqlite(situation, kinds.map(rebuildKeywords)))],
      stopsWorker: true,
    };
  },
  confirm: '`claude_mem_fulltext_missing_rows` is 0.',
};

export const adoptDoubledRows: Repair = {
  title: 'Have the rows recalled under the plain name too',
  when: 'For `doubled_name`',
  advise(situation) {
    const half = 'substr(project, 1, length(project) / 2)';
    const adopt = (kind: Kind) =>
      `UPDATE ${TABLES[kind]} SET merged_into_project = ${half} WHERE merged_into_project IS NULL AND project = ${half} || '/' || ${half} AND instr(${half}, '/') = 0`;
    return {
      commands: [whileStopped(situation, sqlite(situation, [adopt('observation'), adopt('summary')]))],
      stopsWorker: true,
    };
  },
  confirm: '`claude_mem_unrecalled_rows` is 0 within 10 minutes.',
};

export const nameRows: Repair = {
  title: 'Give the rows a project',
  when: 'For `no_project`',
  advise: ({ database }) => ({
    note: `Only you can tell where they belong. With the worker stopped, set the project of the rows where it is '' in the tables observations and session_summaries of ${database}.`,
  }),
  confirm: '`claude_mem_unrecalled_rows` is 0 within 10 minutes.',
};

export const mendSync: Repair = {
  title: 'Get cloud sync going again',
  advise: ({ dataDir }) => ({
    note: `Search the newest file in ${dataDir}/logs for SYNC. Most often the hub refuses CLAUDE_MEM_CLOUD_SYNC_TOKEN. Nothing is lost meanwhile.`,
  }),
  confirm: '`claude_mem_sync_outbox_rows` falls to 0.',
};

export const mendSettings: Repair = {
  title: "Mend claude-mem's settings.json",
  advise: ({ settingsFile }) => ({
    note: `Correct the JSON in ${settingsFile}; most often it is a comma before a closing brace, or before 13.4.1 a byte-order mark. Then restart the worker.`,
  }),
  confirm: '`claude_mem_settings_parsable` is 1.',
};

export const correctSetting: Repair = {
  title: 'Correct the setting',
  advise: ({ settingsFile }) => ({
    note: `Change or remove it in ${settingsFile}, then restart the worker.`,
  }),
  confirm: '`claude_mem_setting_ineffective_info` has no sample.',
};
