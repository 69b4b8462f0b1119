import { disk } from '../collectors/disk.js';
import { count, duration, size } from '../base/values.js';
import { COPY_LIFETIME, LOG_LIFETIME } from '../sources/claude-mem/disk.js';
import { DAY, exactDuration } from '../base/time.js';
import { defineAlert } from './alert.js';
import { select } from '../metrics/expression.js';
import { bytes } from './figures.js';
import { LONG_WEEKEND, growth } from '../metrics/over-time.js';
import { BEFORE_STOPPING, UPGRADE } from './repairs.js';

const MB = 1e6;
const GB = 1e9;

const { metrics } = disk;
const sizeOf = (component: string) => select(metrics.bytes, { component }).maxBy();
const dead = (...component: string[]) => select(metrics.reclaimable, { component }).sumBy();
export const diskByComponent = select(metrics.bytes).or(select(metrics.externalBytes));
export const diskTotal = diskByComponent.sumBy();
export const deadWeight = select(metrics.reclaimable).sumBy();
export const indexToDatabase = sizeOf('index').over(sizeOf('database'));
const available = select(metrics.available);

// `find` rounds ages down, so +29 means 30 days or more.
const olderThan = (lifetime: number) => `-mtime +${lifetime / DAY - 1}`;

const diskReclaimable = defineAlert(
  {
    name: 'ClaudeMemDiskReclaimable',
    failure: 'disk',
    severity: 'warning',
    summary: 'claude-mem keeps files that nothing will read again.',
  },
  { size: [size, 250 * MB] },
  (limit) => ({
    firesWhen: `${size.format(limit.size)} or more is dead weight`,
    when: deadWeight.atLeast(limit.size),
    undecided: {
      where: deadWeight.unless(dead('database')),
      because: "the database's free pages could not be counted",
    },
    describe: ({ figure }) =>
      `${figure('reclaimable', bytes(deadWeight))} of ${figure('total', bytes(diskTotal))} is dead weight: ` +
      `old logs ${figure('logs', bytes(dead('logs')))}, migration copies ${figure('backups', bytes(dead('backups')))}, ` +
      `the rest ${figure('rest', bytes(dead('database', 'plugin_cache', 'observer_transcripts')))}.`,
    fix: ({ data }) =>
      `\`find ${data}/logs/ -name '*.log' ${olderThan(LOG_LIFETIME)} -delete\` deletes the old logs. ` +
      `\`find ${data}/ -maxdepth 2 -type f \\( -name 'claude-mem.db.bak-*' -o -name 'claude-mem-pre-*' \\) ${olderThan(COPY_LIFETIME)} -delete\` ` +
      'deletes the old migration copies. The runbook covers the rest.',
  }),
);

const indexBloated = defineAlert(
  {
    name: 'ClaudeMemIndexBloated',
    failure: 'disk',
    severity: 'warning',
    summary: 'The index is far larger than its content explains.',
  },
  { size: [size, 2 * GB], times_database: [count, 20] },
  (limit) => ({
    firesWhen: `the index is over ${size.format(limit.size)} and ${limit.times_database} times the database`,
    when: sizeOf('index').above(limit.size).and(indexToDatabase.above(limit.times_database)),
    describe: ({ figure }) =>
      `The index takes ${figure('index', bytes(sizeOf('index')))} beside a database of ${figure('database', bytes(sizeOf('database')))}; 4 or 5 times is usual.`,
    fix: ({ data, state }) =>
      `Run ${UPGRADE}, then \`npx claude-mem stop && rm -rf ${data}/chroma ${state}/chroma-sync-state.json && npx claude-mem start\`. ` +
      `That deletes the index, which backfill rebuilds from the database at about 215 observations a minute. ${BEFORE_STOPPING}`,
  }),
);

const diskFilling = defineAlert(
  {
    name: 'ClaudeMemDiskFilling',
    failure: 'disk',
    severity: 'critical',
    summary: 'claude-mem is about to fill the disk.',
  },
  { growth: [size, GB], within: [duration, DAY], times_growth: [count, 3] },
  (limit) => {
    const grown = growth(diskTotal, limit.within, 'disk_bytes');
    const threatens = (amount: typeof grown) =>
      amount.atLeast(limit.growth).and(available.below(amount.times(limit.times_growth)));
    return {
      firesWhen: `claude-mem grew by ${size.format(limit.growth)} or more in ${exactDuration(limit.within)}, and less than ${limit.times_growth} times that growth is free`,
      when: threatens(grown),
      staysWhile: threatens(growth(diskTotal, LONG_WEEKEND + 2 * limit.within, 'disk_bytes')),
      undecided: {
        where: threatens(diskTotal).unless(grown),
        because: 'space is short, and growth takes an earlier run to measure',
      },
      describe: ({ figure }) =>
        `claude-mem grew by ${figure('growth', bytes(grown))} in ${exactDuration(limit.within)}, and ${figure('available', bytes(available))} is free.`,
      fix: ({ data }) =>
        `Stop the growth with \`npx claude-mem stop\`, find it with \`du -sh ${data}/*\`, free some space, then run ${UPGRADE}.`,
    };
  },
);

export const diskAlerts = [diskReclaimable, indexBloated, diskFilling];
