// An install with all six failures, each in its own kind or project so that none hides another.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { DAY, HOUR, MINUTE } from '../base/time.js';
import type { MadeUpInstall } from './made-up-install.js';

export const AUDITED_VERSION = '13.9.2';
const LATER_VERSIONS = [
  '13.9.3',
  '13.10.0',
  '13.10.1',
  '13.10.2',
  '13.10.3',
  '13.11.0',
  '13.12.0',
  '13.12.1',
  '13.12.2',
  '13.13.0',
  '13.14.0',
  '13.15.0',
];
const SONNET = 'claude-sonnet-4-6';
const UNWATCHED_REPOSITORIES = 39;

export const auditedReleases = (now: number): [string, number][] =>
  [AUDITED_VERSION, ...LATER_VERSIONS].map((version, place) => [version, now - (45 - 3 * place) * DAY]);

function addRows(install: MadeUpInstall, now: number): void {
  const [old, thisWeek] = [now - 30 * DAY, now - HOUR];
  const observations = { kind: 'observation', isIndexed: false, model: SONNET } as const;
  install.addRows({ ...observations, project: 'storefront', at: old, count: 30_016 });
  install.addRows({ ...observations, project: 'storefront', at: old, count: 2404, text: '' });
  install.addRows({ ...observations, project: 'billing', at: old, count: 4000 });
  install.addRows({ ...observations, project: 'dotfiles', at: old, count: 100 });
  install.addRows({ ...observations, project: 'storefront', at: thisWeek, count: 13_040 });
  install.addRows({ ...observations, project: 'storefront', at: thisWeek, count: 342, model: 'haiku' });

  // Rows left out after the indexed ones are a backlog. Rows left out before them are stranded.
  const runs = [
    ['summary', 'storefront', { indexed: 4896, backlog: 2104, stranded: 0 }],
    ['prompt', 'storefront', { indexed: 2398, backlog: 5482, stranded: 0 }],
    ['prompt', 'billing', { indexed: 183, backlog: 0, stranded: 4832 }],
    ['prompt', 'dotfiles', { indexed: 55, backlog: 0, stranded: 50 }],
  ] as const;
  for (const [kind, project, { indexed, backlog, stranded }] of runs) {
    install.addRows({ kind, project, at: old, count: stranded, isIndexed: false });
    install.addRows({ kind, project, at: old, count: indexed });
    install.addRows({ kind, project, at: old, count: backlog, isIndexed: false });
  }
}

function addSessions(install: MadeUpInstall, now: number): void {
  for (const hoursAgo of [30, 6, 2]) {
    const at = now - hoursAgo * HOUR;
    install.addRows({
      kind: 'prompt',
      project: 'storefront',
      at,
      count: 0,
      session: install.addTranscript('storefront', at),
    });
    for (let number = 1; number <= UNWATCHED_REPOSITORIES; number++) {
      install.addTranscript(`repo-${String(number).padStart(2, '0')}`, at + number * MINUTE);
    }
  }
}

/** Sizes count allocated blocks, so the filler is really written, and random so that no filesystem compresses it. */
function addDeadWeight(install: MadeUpInstall, now: number, megabytes: number): void {
  const logs = 116;
  const filler = randomBytes(Math.ceil((megabytes * 1e6 * 0.8) / logs));
  for (let number = 0; number < logs; number++) {
    const day = now - (31 + number) * DAY;
    install.write(
      join(install.dataDir, 'logs', `claude-mem-${new Date(day).toISOString().slice(0, 10)}.log`),
      filler,
      day,
    );
  }
  const copiedAt = now - 90 * DAY;
  const copy = Buffer.alloc(megabytes * 1e6 * 0.1, filler);
  install.write(join(install.dataDir, `claude-mem.db.bak-cwd-remap-${copiedAt}`), copy, copiedAt);
  const stamp = new Date(copiedAt).toISOString().replace(/[:.]/g, '-');
  install.write(join(install.dataDir, 'backups', `claude-mem-pre-12.4.3-${stamp}.db`), copy, copiedAt);
}

export function buildAuditedInstall(install: MadeUpInstall, now: number, deadMegabytes = 300): void {
  install.installPlugin(AUDITED_VERSION, 'project', now - 120 * DAY);
  install.writeSettings({
    CLAUDE_MEM_MODEL: SONNET,
    CLAUDE_MEM_TIER_SIMPLE_MODEL: 'haiku',
    CLAUDE_MEM_TIER_SUMMARY_MODEL: 'haiku',
  });
  addRows(install, now);
  addSessions(install, now);
  addDeadWeight(install, now, deadMegabytes);
}
