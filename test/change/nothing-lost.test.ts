// Random faults, with the install changed between the plan and the run, and steps repeated and cut short.
import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openDatabase } from '../../exporter/base/sqlite-driver.js';
import { filesOf, setFreeSpace } from '../support/fixer.js';
import { prefixed } from '../support/installs.js';
import {
  DATABASE,
  FAULTS,
  LOOKALIKES,
  MIGRATION_COPY,
  OLD_LOG,
  WATERMARKS,
  damageTable,
  fixable,
  makeDatabaseAnew,
} from './troubles.js';

const COPIES = [MIGRATION_COPY, WATERMARKS, '.claude-mem/chroma/chroma.sqlite3'];
const SYNC = prefixed({
  CLOUD_SYNC_HUB_URL: 'https://hub.invalid',
  CLOUD_SYNC_TOKEN: 't',
  CLOUD_SYNC_USER_ID: 'u',
});
const PRECIOUS_ROWS = [
  'observations',
  'session_summaries',
  'user_prompts',
  'tool_uses WHERE observation_id IS NULL',
];

function countIn(path, rows) {
  const store = openDatabase(path, { readonly: true });
  try {
    return store.prepare(`SELECT count(*) FROM ${rows}`).pluck().get();
  } catch {
    return undefined;
  } finally {
    store.close();
  }
}

/** Does it once, at the first event that matches. */
function at(world, pattern, change) {
  let isDone = false;
  world.listeners.push((event) => !isDone && pattern.test(event) && (isDone = true) && change());
}

/** Each comes after the plan was made, and adds to what must not change. */
const CHANGES = {
  damage({ machine, files }) {
    damageTable(machine);
    files.push(...COPIES, DATABASE);
  },
  damageThatNoCheckMeets({ machine, files }) {
    machine.sql('CREATE TABLE unread AS SELECT 1');
    damageTable(machine, 'unread');
    files.push(...COPIES, DATABASE);
  },
  loss({ machine, files }) {
    makeDatabaseAnew(machine);
    files.push(...COPIES);
  },
  lossWithNoOtherTrace({ machine, files }) {
    makeDatabaseAnew(machine);
    for (const path of ['.local', ...COPIES.slice(1)])
      fs.rmSync(join(machine.home, path), { recursive: true });
    files.push(MIGRATION_COPY);
  },
  syncTurnedOn({ machine, rows }) {
    machine.writeSettings(SYNC);
    rows.push('sync_outbox');
  },
  settingsMistyped({ machine, rows, files }) {
    const settings = JSON.stringify({ ...SYNC, CLAUDE_MEM_LOG_RETENTION_DAYS: '0' });
    machine.write(join(machine.dataDir, 'settings.json'), settings.replace(/}$/, ',}'));
    rows.push('sync_outbox');
    files.push(OLD_LOG, '.claude-mem/settings.json');
  },
  releaseUnknown({ machine, rows }) {
    fs.rmSync(join(machine.claudeDir, 'plugins'), { recursive: true });
    rows.push("pending_messages WHERE status = 'pending'");
  },
  busyQueue: ({ fixer }) => (fixer.queue.queueDepth = 3),
  stuckQueue: ({ fixer }) => Object.assign(fixer, { drains: false }).queue && (fixer.queue.queueDepth = 3),
  workComesDuringBackup: (world) => at(world, /Backed up/, () => (world.fixer.queue.queueDepth += 2)),
  workerIgnoresStop({ fixer, files }) {
    fixer.ignored.push('stop');
    files.push(...COPIES.slice(1), DATABASE);
  },
  fullDisk(world) {
    world.undo.push(setFreeSpace(20e6));
    world.files.push(DATABASE);
  },
};

const scenario = fc.record({
  faults: fc.subarray(Object.keys(FAULTS), { minLength: 1, maxLength: 3 }),
  changes: fc.subarray(Object.keys(CHANGES), { maxLength: 2 }),
  isAtRest: fc.boolean(),
  interruptAt: fc.option(fc.nat(8), { freq: 2 }),
});

/** One for each guard, so that none rests on chance. */
const examples = [
  [['migrationCopy', 'bloatedIndex'], 'damage'],
  [['migrationCopy', 'keywordGap'], 'damageThatNoCheckMeets'],
  [['migrationCopy', 'bloatedIndex'], 'loss'],
  [['migrationCopy'], 'lossWithNoOtherTrace'],
  [['bloatedDatabase'], 'syncTurnedOn'],
  [['bloatedDatabase', 'oldLog'], 'settingsMistyped'],
  [['bloatedDatabase'], 'releaseUnknown'],
  [['strandedRows', 'observerTranscripts'], 'busyQueue'],
  [['strandedRows'], 'stuckQueue'],
  [['doubledName'], 'workComesDuringBackup'],
  [['strandedRows', 'doubledName'], 'workerIgnoresStop'],
  [['keywordGap'], 'fullDisk'],
  [['keywordGap'], undefined, 3],
].map(([faults, change, interruptAt = null]) => [
  { faults, changes: change ? [change] : [], isAtRest: false, interruptAt },
]);

async function nothingIsLost({ faults, changes, isAtRest, interruptAt }) {
  const { machine, fixer } = await fixable();
  const world = { machine, fixer, files: [...LOOKALIKES], rows: [...PRECIOUS_ROWS], listeners: [], undo: [] };
  for (const name of faults) FAULTS[name](machine);
  const steps = (await machine.report()).plan.flatMap(({ id, commands }) => (commands.length > 0 ? id : []));
  // A damaged database takes no further change.
  for (const name of changes.slice(0, changes[0]?.startsWith('damage') ? 1 : 2)) CHANGES[name](world);
  if (isAtRest && !changes.includes('workerIgnoresStop')) fixer.stopWorker();
  [fixer.dropped, world.wasRunning] = [0, fixer.isRunning];

  let events = 0;
  fixer.onEvent = (event) => {
    if (events++ === interruptAt) fixer.interrupt();
    for (const listener of world.listeners) listener(event);
  };
  const before = filesOf(machine);
  const state = () => {
    const now = filesOf(machine);
    return [
      ...world.files.map((path) => [path, now.get(path)]),
      ...world.rows.map((rows) => [rows, countIn(machine.database, rows)]),
    ];
  };
  const expected = state();
  for (const step of [...steps, ...steps]) {
    await fixer.fix({ step });
    expect(state(), step).toEqual(expected);
    expect(fixer.dropped, 'queued items dropped').toBe(0);
    if (world.wasRunning) expect(fixer.isRunning, 'the worker runs again').toBe(true);
  }
  for (const undo of world.undo) undo();

  const after = filesOf(machine);
  const backups = [...after.keys()].filter((path) => /exporter\/claude-mem-.*\.db$/.test(path));
  if (after.get(DATABASE) !== before.get(DATABASE))
    expect(backups, 'a backup before an edit').not.toEqual([]);
  for (const path of backups)
    expect(countIn(join(machine.home, path), 'observations')).toBe(countIn(machine.database, 'observations'));
}

test('no stored row, pending item or file of the user is lost', () =>
  fc.assert(fc.asyncProperty(scenario, nothingIsLost), {
    seed: 2026,
    numRuns: examples.length + 25,
    examples,
    endOnFailure: true,
  }));
