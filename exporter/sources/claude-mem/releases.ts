import compare from 'semver/functions/compare.js';
import prerelease from 'semver/functions/prerelease.js';
import valid from 'semver/functions/valid.js';

export const isVersion = (version: string | undefined): version is string => valid(version) !== null;

export const isStable = (version: string): boolean => isVersion(version) && prerelease(version) === null;

export const isBefore = (version: string | undefined, other: string): boolean =>
  isVersion(version) && compare(version, other) < 0;

export const highest = (versions: (string | undefined)[]): string | undefined =>
  versions.filter(isVersion).sort(compare).at(-1);

/** The newest release whose source this exporter was written against. */
export const NEWEST_KNOWN = '16.0.1';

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
