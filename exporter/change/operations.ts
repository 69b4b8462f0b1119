// Binds each action to the very files and rows that one snapshot shows.
import fs from 'node:fs';
import { join } from 'node:path';
import type Database from 'better-sqlite3';
import { shellLine } from '../base/shell.js';
import { openDatabase } from '../base/sqlite-driver.js';
import { counted } from '../base/text.js';
import { MINUTE } from '../base/time.js';
import type { Action } from '../checks/repairs/actions.js';
import { SYNC_STATE_FILE } from '../sources/claude-mem/chroma/sync-state.js';
import { backupFolder } from '../sources/claude-mem/copies.js';
import { isAsMeasured } from '../sources/claude-mem/dead-files.js';
import { noteFile } from '../sources/claude-mem/fix-notes.js';
import { realPath, statFile } from '../sources/host/files.js';
import { closeDatabases, numberFrom, pageBytes, readDatabase } from '../sources/host/sqlite.js';
import type { Install } from '../sources/install.js';
import { draftReplacement, replaceDatabase, requireSpace, stamp } from './backups.js';
import { setInJsonFile } from './settings-file.js';
import type { Command, Tools } from './tools.js';
import { claudeMemCommand } from './worker.js';

export interface Operation {
  /** Every file, statement and command, for the dry run. */
  lines: string[];
  /** Files that it deletes. */
  paths?: string[];
  /** What must happen while the worker still runs. */
  prepare?: () => Promise<unknown>;
  /** Removes what `prepare` made, where the step fails. */
  discard?: () => void;
  /** May give a line on what it did. */
  run: () => Promise<string | undefined> | string | undefined;
}

function edit({ locations }: Install, statement: string, before?: (store: Database.Database) => void) {
  const run = () => {
    closeDatabases();
    const store = openDatabase(locations.database, { fileMustExist: true });
    try {
      before?.(store);
      // No delete may spread to another table.
      store.exec('PRAGMA foreign_keys = OFF').exec(statement);
      return `Ran ${statement}`;
    } finally {
      store.close();
    }
  };
  return { lines: [`run in ${locations.database}: ${statement}`], run };
}

/** The command is made again as it runs, since an earlier action can have changed the release. */
const runs = (tools: Tools, install: Install, commandFor: (install: Install) => Command): Operation => ({
  lines: [`run ${shellLine(commandFor(install).words)}`],
  async run() {
    const command = commandFor(await (await tools.watch()()).install());
    tools.say(`Running ${shellLine(command.words)}`);
    await tools.run(command);
    return undefined;
  },
});

export async function operationFor(action: Action, install: Install, tools: Tools): Promise<Operation> {
  const { locations, environment, home } = install;
  switch (action.type) {
    case 'remove': {
      const files = await install.files(action.files);
      const paths = files.map(({ path }) => path);
      const run = () => {
        const unchanged = files.filter(isAsMeasured);
        for (const { path } of unchanged) fs.rmSync(path, { recursive: true, force: true });
        return `Deleted ${action.says[1]}: ${counted(unchanged.length, 'item')}.`;
      };
      return { lines: paths.map((path) => `delete ${path}`), paths, run };
    }
    case 'deleteRows': {
      const { table, where } = action.rows;
      const { value: last } = await readDatabase(locations.database, (connection) =>
        numberFrom(connection, `SELECT max(rowid) FROM ${table}`),
      );
      return edit(install, `DELETE FROM ${table} WHERE rowid <= ${last} AND ${where}`);
    }
    case 'execute':
      return edit(install, action.statement);
    case 'compact':
      // SQLite builds the new file, and journals the old one.
      return edit(install, 'VACUUM', (store) =>
        requireSpace(realPath(locations.database), 2 * pageBytes(store).usedBytes, 'Compacting'),
      );
    case 'set': {
      const { file, key, value } = action;
      const setting = `${key.join('.')} to ${JSON.stringify(value)} in ${file}`;
      const run = () => {
        setInJsonFile(file, key, value);
        return `Set ${setting}`;
      };
      return { lines: [`set ${setting}`], run };
    }
    case 'claudeMem':
      return runs(tools, install, (now) =>
        claudeMemCommand(now, action.words, action.release ?? now.release ?? install.release),
      );
    case 'claude': {
      const words: Command['words'] = ['claude', ...action.words];
      const { lines, run } = runs(tools, install, () => ({
        words,
        environment,
        folder: home,
        timeLimit: 10 * MINUTE,
      }));
      const isFetch = action.words[1] !== 'marketplace';
      return {
        lines: lines.map((line) => (isFetch ? `${line}, whose release later commands then name` : line)),
        run,
      };
    }
    case 'restore': {
      let draft = '';
      return {
        lines: [
          `copy ${locations.database} and its log to ${backupFolder(locations)}`,
          `replace it with a verified copy of ${action.copy ?? 'itself, read without that log'}`,
        ],
        prepare: async () => (draft = await draftReplacement(locations, action.copy)),
        discard: () => fs.rmSync(draft, { force: true }),
        run: () => `What was replaced is kept as ${replaceDatabase(locations, draft)}`,
      };
    }
    case 'acceptLoss': {
      const index = [join(locations.stateDir, SYNC_STATE_FILE), join(locations.dataDir, 'chroma')];
      const stale = install.isIndexStale ? index.filter((path) => statFile(path)) : [];
      const suffix = `.replaced-${stamp()}`;
      const run = () => {
        for (const path of stale) fs.renameSync(path, path + suffix);
        setInJsonFile(noteFile(locations), ['lossAcceptedAt'], install.clock());
        return stale.length > 0
          ? `The old index and watermarks are kept, with the ending ${suffix}`
          : undefined;
      };
      const moves = stale.map((path) => `rename ${path} to ${path}${suffix}`);
      return { lines: [...moves, `note the loss in ${noteFile(locations)}`], run };
    }
    // The runner's guards are all there is to these two.
    case 'restart':
    case 'backUp':
      return { lines: [], run: () => undefined };
  }
}
