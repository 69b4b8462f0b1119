// What each release of claude-mem does. No other module names a release.
import parseVersion from 'semver/functions/parse.js';
import { NEVER, untilChanged } from '../cache.js';

const parsed = untilChanged(NEVER, (version: string) => parseVersion(version));
const parse = (version = '') => parsed(version);

const compare = (version: string | undefined, other: string) =>
  parse(version)?.compare(parse(other) ?? other) ?? 0;

export const isVersion = (version: string | undefined): version is string => Boolean(parse(version));

export const plainVersion = (version: string): string => parse(version)?.version ?? version;

export const isStable = (version: string): boolean => parse(version)?.prerelease.length === 0;

export const isBefore = (version: string | undefined, other: string): boolean => compare(version, other) < 0;

export const inOrder = (versions: (string | undefined)[]): string[] =>
  versions.filter(isVersion).sort(compare);

export const highest = (versions: (string | undefined)[]): string | undefined => inOrder(versions).at(-1);

/** Before this, the index is in another folder. */
export const OLDEST_KNOWN = '10.3.0';
export const NEWEST_KNOWN = '17.0.2';

/** The first release that has each behaviour. */
export const SINCE = {
  sonnet46ByDefault: '12.0.0',
  searchProbe: '12.4.0',
  haiku45ByDefault: '12.5.0',
  uptimeInSeconds: '12.6.0',
  queueInMemory: '13.4.0',
  byteOrderMarkInSettings: '13.4.1',
  watermarksKeepHoles: '13.12.2',
  mendsConcepts: '13.12.4',
  // 13.9.3 lacks it. Which later release brought it is not known.
  waitsForLock: '13.15.0',
  // 13.24.1 and 13.24.23 are the releases seen on either side of these two.
  contextFitsLimit: '13.24.23',
  hooksSkipLoginShell: '13.24.23',
  contextFilters: '13.25.1',
  contextFiltersWithinMode: '13.25.2',
  // 13.25 lacks it. Which later release brought it is not known.
  booleanSettings: '13.26.0',
  autostartSwitch: '13.29.0',
  envNeedsOwnKey: '13.29.0',
  observationSwitches: '13.29.0',
  projectNamingRules: '13.29.0',
  idleExit: '13.32.0',
  startsNewChroma: '13.35.0',
  toolCallRetention: '13.36.0',
  fallbackOnSpentQuota: '13.37.0',
  launcherOnPath: '13.38.0',
  summarySwitch: '13.38.0',
  emptyDoubleStar: '13.40.0',
  haikuAliasByDefault: '15.7.0',
  logRetention: '15.7.0',
  remoteWorker: '15.9.0',
  observerSwitch: '15.10.0',
  providerBySource: '15.10.0',
  // Before this, `update` is the installer, which asks for a login and can erase the provider's keys.
  safeUpdate: '15.18.1',
  noSummaryOfTalk: '15.21.0',
  backfillOfAllProjects: '16.0.0',
  projectMerge: '16.0.1',
  plainTextConcepts: '16.0.4',
  // The notes of 17.0.1 speak of it as older. Which release brought it is not known.
  windowsPortByDataDir: '17.0.0',
};
export type Feature = keyof typeof SINCE;

/** An unknown release is taken for a new one. */
export const releaseHas = (version: string | undefined, feature: Feature): boolean =>
  !isBefore(version, SINCE[feature]);

/** Faults that hit every install of a release. Those that hit only some are in the runbook. */
const FAULTS = [
  { from: '13.9.0', before: '13.10.2', fault: 'indexes no observation' },
  // Only the marketplace's copy is broken, so a worker that has run disproves it.
  { from: '13.36.1', before: '13.36.2', fault: 'cannot start its worker', unlessRun: true },
  { from: '15.2.0', before: '15.8.3', fault: 'uploads prompts unasked during set-up' },
  { from: '15.16.0', before: '15.16.1', fault: 'can fail to store a manual save' },
];

export const faultOf = (version: string, hasRun: boolean): string | undefined =>
  FAULTS.find(
    ({ from, before, unlessRun }) =>
      !isBefore(version, from) && isBefore(version, `${before}-0`) && !(unlessRun && hasRun),
  )?.fault;
