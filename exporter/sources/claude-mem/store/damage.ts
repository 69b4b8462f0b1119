import { settle } from '../../../base/async.js';
import { DamagedError } from '../../../base/errors.js';
import { databaseVersion, hasLog } from '../../host/sqlite.js';
import { StoreMirror } from './mirror.js';

/** For a store that reads as damaged: whether it reads whole without its write-ahead log. */
export function createLogCheck(): (path: string, now: number) => Promise<boolean> {
  let last: { version: string; isOnlyTheLog: boolean } | undefined;
  return async (path, now) => {
    const version = databaseVersion(path);
    if (!hasLog(path)) return false;
    if (last?.version !== version) {
      const outcome = await settle(() => new StoreMirror({ ignoresLog: true }).sync(path, now));
      // Anything but an answer about the file's content is worth another try.
      if (!outcome.ok && !(outcome.error instanceof DamagedError)) return false;
      last = { version, isOnlyTheLog: outcome.ok };
    }
    return last.isOnlyTheLog;
  };
}
