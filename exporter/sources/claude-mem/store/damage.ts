import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Settled, optional, settle } from '../../../base/async.js';
import { DamagedError, SourceError, errorCode } from '../../../base/errors.js';
import { withPath } from '../../../base/private-text.js';
import { PACKAGE_ROOT } from '../../../base/package.js';
import { DAY, MINUTE, WEEK } from '../../../base/time.js';
import { inBackground, untilChanged } from '../../cache.js';
import { isWhole } from '../../host/check-pages.js';
import { MIB, statFile } from '../../host/files.js';
import { databaseVersion, hasLog } from '../../host/sqlite.js';
import type { Scan } from '../../scan.js';
import { StoreMirror } from './mirror.js';

/** SQLite checks a table in one call, which for a larger file would hold up requests. */
const CHECKED_IN_PROCESS = 16 * MIB;

const readsWithoutLog = untilChanged(
  ({ locations }) => [databaseVersion(locations.database)],
  async ({ locations, now }: Scan) => {
    const outcome = await settle(() => new StoreMirror({ ignoresLog: true }).sync(locations.database, now));
    // Anything but an answer about the file's content is worth another try, so it is not kept.
    if (!outcome.ok && !(outcome.error instanceof DamagedError)) throw outcome.error;
    return outcome.ok;
  },
);

export const isOnlyTheLogDamaged = async (scan: Scan): Promise<boolean> =>
  hasLog(scan.locations.database) && (await optional(readsWithoutLog, scan)) === true;

async function checkApart(path: string): Promise<boolean> {
  const script = join(PACKAGE_ROOT, 'dist/exporter/sources/host/check-pages.js');
  const { stdout } = await promisify(execFile)(process.execPath, [script, path], { windowsHide: true }).catch(
    (error: unknown) => {
      throw new SourceError(
        withPath`SQLite's check of ${path} did not finish (${errorCode(error)})`,
        'None.',
      );
    },
  );
  return stdout.trim() !== 'false';
}

const isSmall = ({ locations }: Scan) => (statFile(locations.database)?.size ?? 0) < CHECKED_IN_PROCESS;

function restAfter(last: Settled<{ isWhole: boolean; version: string }>, { locations }: Scan): number {
  if (!last.ok || !last.value.isWhole) return 10 * MINUTE;
  return last.value.version === databaseVersion(locations.database) ? WEEK : DAY;
}

/** SQLite's check of every page. Only a one-shot run waits for a large file's. */
export const checkPages = inBackground(
  {
    name: "SQLite's check",
    every: restAfter,
    wait: (scan) => (scan.budget.isOneShot || isSmall(scan) ? scan.budget.total * 0.8 : 0),
    inputs: ({ locations }) => [statFile(locations.database)?.ino],
  },
  async (scan) => {
    const { database } = scan.locations;
    const seen = { version: databaseVersion(database), at: scan.now };
    return { ...seen, isWhole: await (isSmall(scan) ? isWhole(database, 'quick') : checkApart(database)) };
  },
);
