import { shellWord } from '../../base/shell.js';
import { listed } from '../../base/text.js';
import { DAY } from '../../base/time.js';
import { disk } from '../../collectors/disk.js';
import { excess } from '../../collectors/excess.js';
import { fulltext } from '../../collectors/fulltext.js';
import { type Expression, select } from '../../metrics/expression.js';
import { COPY_LIFETIME } from '../../sources/claude-mem/disk.js';
import { KINDS } from '../../sources/claude-mem/kinds.js';
import { LOG_LIFETIME } from '../../sources/claude-mem/settings.js';
import { UV_LEFTOVER } from '../../sources/host/uv.js';
import { type Repair, type Situation, mayHold, whileStopped } from './repair.js';
import { rebuildKeywords, sqlite } from './store.js';

/** A part this small is not worth a command. */
const NEGLIGIBLE_SHARE = 0.02;

const matters = (part: Expression, whole: Expression<never>) =>
  part.sumBy().above(whole.times(NEGLIGIBLE_SHARE));

/** `find` rounds ages down, so +29 means 30 days or more. */
const olderThan = (days: number) => `-mtime +${days - 1}`;
/** With the slash, a link to the folder is followed. */
const inside = (...folders: string[]) => folders.map((folder) => shellWord(`${folder}/`)).join(' ');

const deleteLogs = ({ dataDir, logDays }: Situation) =>
  `find ${inside(`${dataDir}/logs`)} -maxdepth 1 -name '*.log' ${olderThan(logDays)} -delete`;

const deleteCopies = ({ dataDir, hasBackups }: Situation) =>
  `find ${inside(dataDir, ...(hasBackups ? [`${dataDir}/backups`] : []))} -maxdepth 1 -type f \\( -name 'claude-mem.db.bak-*' -o -name 'claude-mem-pre-*' \\) ${olderThan(COPY_LIFETIME / DAY)} -delete`;

export const deleteOldLogs: Repair = {
  title: 'Delete the old logs',
  advise: (situation) => ({
    commands: [deleteLogs(situation)],
    deletes: `logs over ${situation.logDays} days old`,
  }),
  confirm: '`claude_mem_disk_reclaimable_bytes` falls.',
};

export const deleteDeadWeight: Repair = {
  title: 'Delete the dead weight',
  advise(situation) {
    const { logDays, unusedPlugins, observerFolders } = situation;
    const parts = [
      ['logs', `logs over ${logDays} days old`, deleteLogs(situation)],
      ['backups', 'old migration copies', deleteCopies(situation)],
      ['plugin_cache', 'unused plugin versions', `rm -rf ${unusedPlugins.map(shellWord).join(' ')}`],
      [
        'observer_transcripts',
        "the observer's old transcripts",
        `find ${inside(...observerFolders)} -type f ${olderThan(LOG_LIFETIME / DAY)} -delete`,
      ],
      ['database', "the database's free pages", whileStopped(situation, sqlite(situation, ['VACUUM']))],
    ] as const;
    const { reclaimable } = disk.metrics;
    const heavy = parts.filter(([component]) =>
      mayHold(situation, matters(select(reclaimable, { component }), select(reclaimable).sumBy())),
    );
    return {
      commands: heavy.map(([, , command]) => command),
      deletes: listed(heavy.map(([, what]) => what)),
      stopsWorker: heavy.some(([component]) => component === 'database'),
    };
  },
  includes: [deleteOldLogs],
  confirm:
    '`claude_mem_disk_reclaimable_bytes` falls on the next scrape, or within about 5 minutes for transcripts.',
};

export const compactDatabase: Repair = {
  title: 'Compact the database',
  advise(situation) {
    const searchable = KINDS.filter((kind) =>
      mayHold(situation, select(fulltext.metrics.missingRows, { kind })),
    );
    const parts = [
      ['keyword_index', 'dead parts of the keyword index', searchable.map(rebuildKeywords).join('; ')],
      ['queue', 'dead queue rows', `DELETE FROM pending_messages WHERE ${situation.deadQueueRows}`],
      ['tool_calls', 'the raw tool calls', 'DELETE FROM tool_uses'],
      ['sync_outbox', 'changes queued for a sync that is not set up', 'DELETE FROM sync_outbox'],
    ] as const;
    const { bytes } = excess.metrics;
    const heavy = parts.filter(([part]) =>
      mayHold(situation, matters(select(bytes, { part }), select(bytes).sumBy())),
    );
    return {
      commands: [
        whileStopped(situation, sqlite(situation, [...heavy.map(([, , statement]) => statement), 'VACUUM'])),
      ],
      deletes: `${listed(heavy.map(([, what]) => what))}, and no observation, summary or prompt`,
      stopsWorker: true,
    };
  },
  confirm: '`claude_mem_database_excess_bytes` and the size of the database fall.',
};

export const deleteObserverTranscripts: Repair = {
  title: "Delete the observer's transcripts",
  advise: (situation) => ({
    commands: [whileStopped(situation, `find ${inside(...situation.observerFolders)} -type f -delete`)],
    deletes: "the observer's own transcripts, and none of yours",
    stopsWorker: true,
  }),
  confirm: '`claude_mem_external_disk_bytes` falls within about 5 minutes.',
};

export const deleteUvLeftovers: Repair = {
  title: "Delete uv's leftover folders",
  advise: (situation) => ({
    commands: [
      whileStopped(
        situation,
        `find ${inside(...situation.uvFolders)} -maxdepth 1 -type d -name '${UV_LEFTOVER}*' -prune -exec rm -rf {} +`,
      ),
    ],
    note: 'Let any uv command of your own finish first.',
    deletes: "uv's temporary folders, and none of its cached packages",
    stopsWorker: true,
  }),
  confirm: '`claude_mem_uv_leftover_folders` is 0.',
};

export const stopGrowth: Repair = {
  title: 'Stop the growth, and free some space',
  advise: ({ dataDir }) => ({
    note: `Close Claude Code and run \`npx claude-mem stop\`. \`du -sh ${shellWord(dataDir)}/*\` shows what grew; a log can be deleted with no loss of memory.`,
  }),
  confirm: '`claude_mem_filesystem_avail_bytes` rises, or `claude_mem_disk_growth_bytes` falls.',
};
