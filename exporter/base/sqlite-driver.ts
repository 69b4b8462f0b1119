// better-sqlite3 13 crashes before Node 22.14, and 12 aborts on Node 24.19 where it was compiled from source.
// Both are installed, each as far as it can be, and this picks the one that is sound on the running Node.
import { createRequire } from 'node:module';
import type Database from 'better-sqlite3';
import { UsageError, errorCode } from './errors.js';

// The addon reads this once, when the first connection loads it.
process.env.SQLITE_USE_URI = '1';

const PREBUILT = {
  name: 'better-sqlite3-prebuilt',
  needs: 'It needs x64 or arm64, and on Linux glibc 2.34 or musl: elsewhere, use Node 20.',
};
const COMPILED = {
  name: 'better-sqlite3',
  needs: 'That can take python3, make and a C++ compiler. Node 22.14 or later needs none of them.',
};
// Without Node-API 10, which came with Node 22.14 and 23.6, loading 13 is a crash that nothing can catch.
const { name, needs } = Number(process.versions.napi) >= 10 ? PREBUILT : COMPILED;

let driver: typeof Database | undefined;

function load(): typeof Database {
  try {
    const loaded = createRequire(import.meta.url)(name) as typeof Database;
    new loaded(':memory:').close();
    return loaded;
  } catch (error) {
    throw new UsageError(
      `SQLite's driver is missing or was not built for Node ${process.versions.node} (${errorCode(error)}). ` +
        `Install the exporter again with this Node (in a clone, \`npm ci\`), without --omit=optional. ${needs}`,
    );
  }
}

/** Commands that read a database call this as they start, so that a broken install stops at once. */
export const sqliteDriver = (): typeof Database => (driver ??= load());

export const openDatabase = (path: string, options?: Database.Options): Database.Database =>
  new (sqliteDriver())(path, options);
