// better-sqlite3 13 crashes on Node 20, and 12 aborts on Node 24.19 where it was compiled from source.
// Both are installed, each as far as it can be, and this picks the one that is sound on the running Node.
import { createRequire } from 'node:module';
import type Database from 'better-sqlite3';
import { UsageError, errorCode } from './errors.js';

// The addon reads this once, when the first connection loads it.
process.env.SQLITE_USE_URI = '1';

const HAS_PREBUILT_DRIVER = Number.parseInt(process.versions.node, 10) >= 22;

let driver: typeof Database | undefined;

function load(): typeof Database {
  try {
    const name = HAS_PREBUILT_DRIVER ? 'better-sqlite3-prebuilt' : 'better-sqlite3';
    const loaded = createRequire(import.meta.url)(name) as typeof Database;
    new loaded(':memory:').close();
    return loaded;
  } catch (error) {
    const fix = HAS_PREBUILT_DRIVER
      ? 'Install the exporter again with this Node, and without --omit=optional.'
      : 'Use Node 22 or later, or install python3, make and a C++ compiler. Then install the exporter again.';
    throw new UsageError(
      `SQLite's driver does not load on Node ${process.versions.node} (${errorCode(error)}). ${fix}`,
    );
  }
}

/** Commands that read a database call this as they start, so that a broken install stops at once. */
export const sqliteDriver = (): typeof Database => (driver ??= load());

export const openDatabase = (path: string, options?: Database.Options): Database.Database =>
  new (sqliteDriver())(path, options);
