import fs from 'node:fs';
import { dirname } from 'node:path';
import { errorCode } from '../base/errors.js';
import { openDatabase } from '../base/sqlite-driver.js';
import { Refusal } from './refusal.js';

/** Gives the function that frees it. The lock is SQLite's, so the system frees it too when its holder is killed. */
export function lock(path: string): () => void {
  try {
    fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const holder = openDatabase(path, { timeout: 0 });
    holder.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => void holder.close();
  } catch (error) {
    throw new Refusal(
      errorCode(error) === 'SQLITE_BUSY'
        ? 'Another `fix` is running. Let it finish first.'
        : `Cannot lock ${path} (${errorCode(error)}). Set XDG_STATE_HOME to a folder that you can write.`,
    );
  }
}
