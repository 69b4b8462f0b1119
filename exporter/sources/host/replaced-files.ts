// claude-mem replaces its state files by a rename, which it does not retry. On Windows that rename fails while
// anyone has the file open, even just to ask its size. Each rename changes the folder, so only that is watched.
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PendingError, attempt } from '../../base/errors.js';
import { MINUTE, SECOND, hasElapsed } from '../../base/time.js';
import { statFile } from './files.js';

const IS_WINDOWS = process.platform === 'win32';
const STILL_FOR = SECOND / 2;

const changeOf = (folder: string) => attempt(() => statFile(folder))?.mtimeMs ?? 0;
const isStill = (changedAt: number) => Math.abs(Date.now() - changedAt) > STILL_FOR;

/** Reads a file only once its folder has changed and then kept still. Until then, the last reading stands. */
export function whenStill<T>(read: (path: string) => T): (path: string) => T {
  if (!IS_WINDOWS) return read;
  const known = new Map<string, { changedAt: number; readAt: number; value: T }>();
  return (path) => {
    const [changedAt, last, now] = [changeOf(dirname(path)), known.get(path), Date.now()];
    // An edit by hand does not show on the folder.
    const isCurrent = last?.changedAt === changedAt && !hasElapsed(last.readAt, now, MINUTE);
    if (last && (isCurrent || !isStill(changedAt))) return last.value;
    if (!isStill(changedAt)) throw new PendingError(`${path}, which claude-mem may be writing,`);
    const value = read(path);
    known.set(path, { changedAt, readAt: now, value });
    return value;
  };
}

/** For the start of a scan, so that a single write does not leave it without an answer. */
export async function untilStill(folder: () => string, waitMs: number): Promise<void> {
  const end = performance.now() + Math.min(waitMs, 2 * STILL_FOR);
  while (IS_WINDOWS && !isStill(changeOf(folder())) && performance.now() < end) await sleep(STILL_FOR / 10);
}

export const mustNotBeOpened = (name: string): boolean => IS_WINDOWS && /^(state\/)?[^/]*\.json$/.test(name);
