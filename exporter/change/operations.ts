// Binds each action to the very files and rows that one snapshot shows.
import fs from 'node:fs';
import { join } from 'node:path';
import { shellLine } from '../base/shell.js';
import { counted } from '../base/text.js';
import { MINUTE } from '../base/time.js';
import type { Action } from '../checks/repairs/actions.js';
import { STATE_KEYS, SYNC_STATE_FILE, readSyncState } from '../sources/claude-mem/chroma/sync-state.js';
import { isAsMeasured } from '../sources/claude-mem/dead-files.js';
import { noteFile } from '../sources/claude-mem/fix-notes.js';
import { TABLES } from '../sources/claude-mem/kinds.js';
import { realPath } from '../sources/host/files.js';
import { pathsInUse } from '../sources/host/process-table.js';
import { numberFrom, pageBytes } from '../sources/host/sqlite.js';
import type { Install } from '../sources/install.js';
import { requireSpace } from './backups.js';
import { openToEdit, readerOf } from './database.js';
import { deleteCopy, deleteIndex, indexFiles, resetWatermarks, setIndexAside } from './deleting.js';
import { restoreOperation } from './restore/restore.js';
import { noteTime, setInJsonFile } from './settings-file.js';
import type { Command, Tools } from './tools.js';
import { type Worker, claudeMemCommand } from './worker.js';

export interface Run {
  tools: Tools;
  install: Install;
  worker: Worker;
  backUp: () => Promise<string>;
}

export interface Operation {
  /** Every file, statement and command, for the dry run. */
  lines: string[];
  /** Set where the lines are shown before it runs too. On a terminal, the question is then asked. */
  isShown?: boolean;
  question?: string;
  /** May give a line on what it did. */
  run: () => unknown;
  close?: () => void;
}

const NOTHING: Operation = { lines: [], run: () => undefined };

function edit({ install: { locations } }: Run, statement: string, done: (rows: number) => string): Operation {
  return {
    lines: [`run in ${locations.database}: ${statement}`],
    run: () => done(openToEdit(locations.database).prepare(statement).run().changes),
  };
}

/** The command is made again as it runs, since an earlier action can have changed the release. */
const runs = ({ tools, install }: Run, commandFor: (install: Install) => Command): Operation => ({
  lines: [`run ${shellLine(commandFor(install).words)}`],
  async run() {
    const command = commandFor(await (await tools.watch()()).install());
    tools.say(`Running ${shellLine(command.words)}`);
    await tools.run(command);
  },
});

async function removal(run: Run, action: Action & { type: 'remove' }): Promise<Operation> {
  const files = await run.install.files(action.files);
  const areCopies = action.files === 'migrationCopies';
  return {
    lines: files.map(({ path }) => `${areCopies ? 'compare with the database, and ' : ''}delete ${path}`),
    async run() {
      const inUse = action.files === 'uvLeftovers' ? await pathsInUse() : '';
      let deleted = 0;
      for (const { path } of files.filter((file) => isAsMeasured(file) && !inUse.includes(file.path))) {
        if (!areCopies) fs.rmSync(path, { recursive: true, force: true });
        if (!areCopies || (await deleteCopy(run, path))) deleted++;
      }
      return `Deleted ${action.says?.[1]}: ${counted(deleted, 'item')}.`;
    },
  };
}

/** Search goes by the documents' own copy of the project. With its marks at zero, backfill writes them again. */
function adoption(run: Run, from: string, into: string): Operation {
  const { database, stateDir } = run.install.locations;
  const marks = join(stateDir, SYNC_STATE_FILE);
  const kinds = ['observation', 'summary'] as const;
  const statementFor = (table: string) =>
    `UPDATE ${table} SET merged_into_project = @into WHERE merged_into_project IS NULL AND project = @from`;
  return {
    lines: [
      ...kinds.map((kind) => `run in ${database}: ${statementFor(TABLES[kind])}, from ${from} into ${into}`),
      `set the watermarks of ${from} to 0 in ${marks}`,
    ],
    run() {
      if (readSyncState(marks).projects.has(from))
        for (const kind of kinds) setInJsonFile(marks, [from, STATE_KEYS[kind]], 0);
      const store = openToEdit(database);
      const moved = kinds.map((kind) =>
        counted(store.prepare(statementFor(TABLES[kind])).run({ from, into }).changes, kind),
      );
      return `Moved ${moved.join(' and ')} from ${from} to ${into}.`;
    },
  };
}

function compaction(run: Run): Operation {
  const { database } = run.install.locations;
  return {
    lines: [`run in ${database}: VACUUM`, 'compare the backup with the compacted database, and delete it'],
    async run() {
      const store = openToEdit(database);
      // SQLite builds the new file, and journals the old one.
      requireSpace(realPath(database), 2 * pageBytes(store).usedBytes, 'Compacting');
      store.exec('VACUUM');
      const isDeleted = await deleteCopy(run, await run.backUp());
      return `Compacted the database.${isDeleted ? ' It holds all that its backup did, so that is deleted.' : ''}`;
    },
  };
}

export async function operationFor(action: Action, run: Run): Promise<Operation> {
  const { install } = run;
  const { locations, environment, home } = install;
  const marks = `delete ${join(locations.stateDir, SYNC_STATE_FILE)}`;
  const read = readerOf(locations.database);
  const index = () => indexFiles(join(locations.dataDir, 'chroma'));
  switch (action.type) {
    case 'remove':
      return removal(run, action);
    case 'deleteRows': {
      const { table, where } = action.rows;
      const last = await read((store) => numberFrom(store, `SELECT max(rowid) FROM ${table}`));
      const statement = `DELETE FROM ${table} WHERE rowid <= ${last} AND ${where}`;
      return edit(run, statement, (rows) => `Deleted ${action.says?.[1]}: ${counted(rows, 'row')}.`);
    }
    case 'execute':
      return edit(run, action.statement, () => action.done);
    case 'adopt':
      return adoption(run, action.from, action.into);
    case 'compact':
      return compaction(run);
    case 'set': {
      const { file, key, value } = action;
      const setting = `${key.join('.')} to ${JSON.stringify(value)} in ${file}`;
      return { lines: [`set ${setting}`], run: () => (setInJsonFile(file, key, value), `Set ${setting}`) };
    }
    case 'claudeMem':
      return runs(run, (now) =>
        claudeMemCommand(now, action.words, action.release ?? now.release ?? install.release),
      );
    case 'claude':
      return runs(run, () => ({
        words: ['claude', ...action.words],
        environment,
        folder: home,
        timeLimit: 10 * MINUTE,
      }));
    case 'restore':
      return restoreOperation(run, action.only);
    case 'resetWatermarks':
      return { lines: [marks], run: () => resetWatermarks(run) };
    case 'deleteIndex': {
      const lines = [marks, ...index().map((path) => `compare with the database, and delete ${path}`)];
      return { lines, run: () => deleteIndex(run) };
    }
    case 'setStaleIndexAside': {
      if (!(await install.losses()).some((loss) => loss.isIndexStale)) return NOTHING;
      const files = typeof install.settings.chroma === 'object' ? [] : index();
      const lines = [marks, ...files.map((path) => `set ${path} aside`)];
      return { lines, run: () => setIndexAside(run).then(() => undefined) };
    }
    case 'note':
      return {
        lines: [`note ${action.name} in ${noteFile(locations)}`],
        run: () => noteTime(install, action.name),
      };
    // The runner's guards are all there is to these two.
    case 'restart':
    case 'backUp':
      return NOTHING;
  }
}
