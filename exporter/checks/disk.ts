import { listed } from '../base/text.js';
import { DAY, exactDuration } from '../base/time.js';
import { count, duration, size } from '../base/values.js';
import { disk } from '../collectors/disk.js';
import { excess } from '../collectors/excess.js';
import { uv } from '../collectors/uv.js';
import { type Expression, select } from '../metrics/expression.js';
import { windowFor } from '../metrics/windows.js';
import { type Failure, defineAlert } from './alert.js';
import { type Remarks, bytes, number } from './figures.js';
import {
  compactDatabase,
  deleteDeadWeight,
  deleteObserverTranscripts,
  deleteOldLogs,
  deleteUvLeftovers,
  stopGrowth,
} from './repairs/disk.js';
import { rebuildIndex } from './repairs/semantic-index.js';

const MB = 1e6;
const GB = 1e9;

const { metrics } = disk;
const sizeOf = (component: string) => select(metrics.bytes, { component }).maxBy();
const dead = (...component: string[]) => select(metrics.reclaimable, { component }).sumBy();
export const diskByComponent = select(metrics.bytes).or(select(metrics.externalBytes));
export const diskTotal = diskByComponent.sumBy();
export const deadWeight = select(metrics.reclaimable).sumBy();
const available = select(metrics.available);
const excessBytes = select(excess.metrics.bytes).sumBy();
const transcripts = select(metrics.externalBytes, { component: 'observer_transcripts' }).maxBy();

/** Every part goes into the figures, and those that weigh anything into the words. */
function breakdown(
  { figure, value }: Remarks,
  parts: [name: string, words: string, size: Expression][],
): string {
  const sizes = parts.map(([name, words, part]) => ({
    text: `${words} ${figure(name, bytes(part))}`,
    size: value(part) ?? 0,
  }));
  const largest = Math.max(...sizes.map((part) => part.size));
  return listed(sizes.filter((part) => part.size > largest / 100).map(({ text }) => text));
}

const diskReclaimable = defineAlert(
  {
    name: 'ClaudeMemDiskReclaimable',
    severity: 'warning',
    summary: 'claude-mem keeps files that nothing will read again.',
  },
  { size: [size, 250 * MB] },
  (limit) => ({
    firesWhen: `${size.format(limit.size)} or more is dead weight`,
    when: deadWeight.atLeast(limit.size),
    unknown: {
      where: deadWeight.unless(dead('database').and(dead('plugin_cache'))),
      because: "the database's free pages or the unused plugin versions could not be counted",
    },
    describe: ({ figure }) => `${figure('reclaimable', bytes(deadWeight))} is dead weight.`,
    detail(remarks) {
      remarks.figure('rest', bytes(dead('database', 'plugin_cache', 'observer_transcripts')));
      const parts = breakdown(remarks, [
        ['logs', 'old logs', dead('logs')],
        ['backups', 'migration copies', dead('backups')],
        ['plugin_cache', 'unused plugin versions', dead('plugin_cache')],
        ['observer_transcripts', 'old observer transcripts', dead('observer_transcripts')],
        ['database', 'free database pages', dead('database')],
      ]);
      return `Of ${remarks.figure('total', bytes(diskTotal))} in all: ${parts}.`;
    },
    repairs: [
      {
        repair: deleteOldLogs,
        where: select(metrics.reclaimable, { component: 'logs' }).atLeast(limit.size / 4),
      },
      { repair: deleteDeadWeight, where: deadWeight },
    ],
  }),
);

const indexBloated = defineAlert(
  {
    name: 'ClaudeMemIndexBloated',
    severity: 'warning',
    summary: 'The index is far larger than its content explains.',
  },
  { size: [size, 2 * GB], times_database: [count, 20] },
  (limit) => ({
    firesWhen: `the index is over ${size.format(limit.size)} and ${limit.times_database} times the database`,
    when: sizeOf('index')
      .above(limit.size)
      .and(sizeOf('index').above(sizeOf('database').times(limit.times_database))),
    describe: ({ figure }) =>
      `The index takes ${figure('index', bytes(sizeOf('index')))} beside a database of ${figure('database', bytes(sizeOf('database')))}; 4 or 5 times is usual.`,
    repairs: [{ repair: rebuildIndex }],
  }),
);

const databaseBloated = defineAlert(
  {
    name: 'ClaudeMemDatabaseBloated',
    severity: 'warning',
    summary: 'The database is far larger than its memories explain.',
  },
  { size: [size, 250 * MB] },
  (limit) => ({
    firesWhen: `${size.format(limit.size)} or more of the database is dead keyword index, dead queue rows, raw tool calls or an unused outbox`,
    when: excessBytes.atLeast(limit.size),
    describe: ({ figure }) => `${figure('excess', bytes(excessBytes))} of the database is no memory.`,
    detail(remarks) {
      const part = (name: string, words: string): [string, string, Expression] => [
        name,
        words,
        select(excess.metrics.bytes, { part: name }),
      ];
      const parts = [
        part('keyword_index', 'dead keyword index'),
        part('queue', 'dead queue rows'),
        part('tool_calls', 'raw tool calls'),
        part('sync_outbox', 'an unused outbox'),
      ];
      return `It is ${breakdown(remarks, parts)}.`;
    },
    repairs: [{ repair: compactDatabase, where: excessBytes }],
  }),
);

const observerTranscriptsLarge = defineAlert(
  {
    name: 'ClaudeMemObserverTranscriptsLarge',
    severity: 'warning',
    summary: "The observer's own transcripts take much space.",
  },
  { size: [size, 500 * MB] },
  (limit) => ({
    firesWhen: `the observer's transcripts of the last 30 days take ${size.format(limit.size)} or more`,
    when: transcripts.minus(dead('observer_transcripts')).atLeast(limit.size),
    describe: ({ figure }) => `The observer's transcripts take ${figure('size', bytes(transcripts))}.`,
    repairs: [{ repair: deleteObserverTranscripts, where: transcripts }],
  }),
);

const uvLeftovers = defineAlert(
  { name: 'ClaudeMemUvLeftovers', severity: 'info', summary: 'uv has left many temporary folders behind.' },
  { folders: [count, 25] },
  (limit) => {
    const folders = select(uv.metrics.leftovers);
    return {
      firesWhen: `uv's cache holds ${limit.folders} or more temporary folders`,
      when: folders.atLeast(limit.folders),
      applies: { where: folders, otherwise: "a container cannot see uv's cache" },
      describe: ({ figure }) =>
        `uv's cache holds ${figure('folders', number(folders))} leftover folders, each up to a Python environment in size.`,
      repairs: [{ repair: deleteUvLeftovers, where: folders }],
    };
  },
);

const diskFilling = defineAlert(
  { name: 'ClaudeMemDiskFilling', severity: 'critical', summary: 'claude-mem is about to fill the disk.' },
  { growth: [size, GB], within: [duration, DAY], times_growth: [count, 3] },
  (limit) => {
    const { window, size: within } = windowFor(limit.within);
    const grown = select(metrics.growth, { window }).maxBy();
    const threatens = (amount: typeof grown) =>
      amount.atLeast(limit.growth).and(available.below(amount.times(limit.times_growth)));
    return {
      firesWhen: `claude-mem grew by ${size.format(limit.growth)} or more in ${exactDuration(within)} awake, and less than ${limit.times_growth} times that growth is free`,
      when: threatens(grown),
      unknown: {
        where: threatens(select(metrics.bytes).sumBy()).unless(grown),
        because: 'space is short, and growth takes an earlier look to measure',
      },
      describe: ({ figure }) =>
        `claude-mem grew by ${figure('growth', bytes(grown))} in ${exactDuration(within)}, and ${figure('available', bytes(available))} is free.`,
      repairs: [{ repair: stopGrowth }],
    };
  },
);

export const diskFailure: Failure = {
  name: 'disk',
  figures({ figure, value }) {
    const unread = value(select(metrics.unreadable));
    return (
      `${figure('total', bytes(diskTotal))}, of which ${figure('dead', bytes(deadWeight))} dead weight; ${figure('free', bytes(available))} free` +
      (unread ? `; folders not readable: ${unread}` : '')
    );
  },
  alerts: [
    diskReclaimable,
    indexBloated,
    databaseBloated,
    observerTranscriptsLarge,
    uvLeftovers,
    diskFilling,
  ],
};
