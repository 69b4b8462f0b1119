import compare from 'semver/functions/compare.js';
import prerelease from 'semver/functions/prerelease.js';
import valid from 'semver/functions/valid.js';

export const isVersion = (version: string | undefined): version is string => valid(version) !== null;

export const isStable = (version: string): boolean => isVersion(version) && prerelease(version) === null;

export const isBefore = (version: string | undefined, other: string): boolean =>
  isVersion(version) && compare(version, other) < 0;

export const ascending = (versions: (string | undefined)[]): string[] =>
  versions.filter(isVersion).sort(compare);

/** These shipped without a file that indexing needs, so they index no observation. */
export const isFaulty = (version: string): boolean =>
  !isBefore(version, '13.9.0') && isBefore(version, '13.10.2-0');
