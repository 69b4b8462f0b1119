import { Memo, settle } from '../../../base/async.js';
import { DamagedError } from '../../../base/errors.js';
import { databaseVersion, hasLog } from '../../host/sqlite.js';
import { type Scan, kept } from '../../scan.js';
import { StoreMirror } from './mirror.js';

const lastCheck = kept(() => new Memo<boolean>());

/** For a store that reads as damaged: whether it reads whole without its write-ahead log. */
export async function isOnlyTheLogDamaged(scan: Scan): Promise<boolean> {
  const { database } = scan.locations;
  if (!hasLog(database)) return false;
  const check = lastCheck(scan).get([databaseVersion(database)], scan.now, async () => {
    const outcome = await settle(() => new StoreMirror({ ignoresLog: true }).sync(database, scan.now));
    // Anything but an answer about the file's content is worth another try, so it is not kept.
    if (!outcome.ok && !(outcome.error instanceof DamagedError)) throw outcome.error;
    return outcome.ok;
  });
  return check.catch(() => false);
}
