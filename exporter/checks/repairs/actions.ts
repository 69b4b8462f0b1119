// What a step can do, as data. `change/` carries it out, and takes from each action's traits which guards it needs.
import { listed } from '../../base/text.js';
import type { FileSet } from '../../sources/claude-mem/dead-files.js';
import type { DeadRows } from '../../sources/claude-mem/store/excess.js';

interface Traits {
  says: [verb: string, object: string];
  stopsWorker?: boolean;
  needsBackup?: boolean;
  /** It removes what can hold memories, or the evidence of their loss. */
  removesCopy?: boolean;
}

export type Action = Traits &
  (
    | { type: 'remove'; files: FileSet }
    | { type: 'deleteRows'; rows: DeadRows }
    | { type: 'execute'; statement: string }
    | { type: 'set'; file: string; key: string[]; value: string | boolean }
    /** Without `release`, the one that is installed runs. */
    | { type: 'claudeMem'; words: string[]; release?: string }
    | { type: 'claude'; words: string[] }
    /** Without `copy`, the database takes its own place, less its write-ahead log. */
    | { type: 'restore'; copy?: string }
    | { type: 'compact' | 'restart' | 'backUp' | 'acceptLoss' }
  );

const EDITS_DATABASE = { stopsWorker: true, needsBackup: true };

const FILE_SETS: Record<FileSet, Omit<Traits, 'says'> & { words: string }> = {
  oldLogs: { words: 'old logs' },
  migrationCopies: { words: 'old migration copies', removesCopy: true },
  unusedPlugins: { words: 'unused plugin versions' },
  oldObserverTranscripts: { words: "the observer's old transcripts" },
  observerTranscripts: { words: "the observer's own transcripts", stopsWorker: true },
  uvLeftovers: { words: "uv's temporary folders", stopsWorker: true },
  watermarks: { words: "backfill's watermarks", stopsWorker: true, removesCopy: true },
  index: { words: 'the local index', stopsWorker: true, removesCopy: true },
};

export function remove(files: FileSet): Action {
  const { words, ...traits } = FILE_SETS[files];
  return { type: 'remove', files, says: ['deletes', words], ...traits };
}

export const deleteRows = (words: string, rows: DeadRows): Action => ({
  type: 'deleteRows',
  rows,
  says: ['deletes', words],
  ...EDITS_DATABASE,
});

export const execute = (says: Traits['says'], statement: string): Action => ({
  type: 'execute',
  statement,
  says,
  ...EDITS_DATABASE,
});

export const compact: Action = { type: 'compact', says: ['compacts', 'the database'], ...EDITS_DATABASE };

export const set = (file: string, key: string[], value: string | boolean, words = String(value)): Action => ({
  type: 'set',
  file,
  key,
  value,
  says: ['sets', `${key.at(-1) ?? ''} to ${words}`],
});

export const repairPackages: Action = {
  type: 'claudeMem',
  words: ['repair'],
  says: ['repairs', 'its packages'],
  stopsWorker: true,
};

export const updateTo = (release: string): Action => ({
  type: 'claudeMem',
  words: ['update'],
  release,
  says: ['installs', release],
  ...EDITS_DATABASE,
});

export const mergeProject = (from: string, into: string): Action => ({
  type: 'claudeMem',
  words: ['project', 'merge', from, into],
  says: ['merges', 'the doubled projects'],
  needsBackup: true,
});

/** Either can bring a newer release, which migrates the database. */
export function fetchPlugin(verb: 'install' | 'update', marketplace: string): Action[] {
  const plugin = `claude-mem@${marketplace}`;
  const isUpstream = marketplace === 'thedotmack';
  const commands = {
    install: [
      ...(isUpstream ? [['marketplace', 'add', 'thedotmack/claude-mem']] : []),
      ['install', plugin, '--scope', 'user'],
    ],
    update: [
      ['marketplace', 'update', marketplace],
      ['update', plugin],
    ],
  };
  return commands[verb].map((words) => ({
    type: 'claude',
    words: ['plugin', ...words],
    says: [`${verb}s`, 'the plugin'],
    needsBackup: true,
    stopsWorker: verb === 'update' && isUpstream,
  }));
}

export const uninstallPlugin: Action = {
  type: 'claude',
  words: ['plugin', 'uninstall', 'claude-mem@thedotmack', '--scope', 'user', '--keep-data'],
  says: ['reinstalls', 'the plugin'],
  needsBackup: true,
  stopsWorker: true,
};

export const restore = (copy?: string): Action => ({
  type: 'restore',
  copy,
  says: copy ? ['restores', copy] : ['sets aside', 'the -wal file'],
  stopsWorker: true,
});

export const acceptLoss: Action = {
  type: 'acceptLoss',
  says: ['notes', 'the loss as accepted'],
  stopsWorker: true,
};

export const backUp: Action = { type: 'backUp', says: ['backs up', 'the database'], needsBackup: true };

/** It also starts a worker that was not running. */
export const restartWorker: Action = { type: 'restart', says: ['restarts', 'the worker'], stopsWorker: true };

/** One sentence on all that the runner will do for these actions. */
export function describe(actions: Action[]): string {
  const all = [
    ...actions.flatMap((action) => (action.needsBackup ? [backUp, action] : action)),
    ...(actions.some(({ stopsWorker }) => stopsWorker) ? [restartWorker] : []),
  ];
  const objectsOf = new Map<string, Set<string>>();
  for (const [verb, object] of all.map(({ says }) => says))
    objectsOf.set(verb, (objectsOf.get(verb) ?? new Set<string>()).add(object));
  const clauses = [...objectsOf].map(([verb, objects]) => `${verb} ${listed([...objects])}`);
  return clauses.length > 0 ? `It ${listed(clauses)}.` : '';
}
