import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../exporter/base/time.js';
import { timeline } from '../../exporter/demo/made-up-notes.js';
import { hookNote } from '../support/hook-note.js';
import { prefixed } from '../support/installs.js';
import { CURRENT } from '../support/machine.js';
import {
  CRASHED,
  CUT,
  DELIVERED,
  EMPTY,
  NO_MEMORY,
  addStarts,
  remembering,
  times,
} from '../support/recall.js';

const withoutZeros = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value));
const runOf = (scrape) => withoutZeros(scrape.by('reason', 'contexts_missed_in_a_row'));
const inBlog = (notes) => ({ project: 'blog', notes });
const rows = timeline(2);

test.each([
  ['rows', 'delivered', DELIVERED],
  ['a row in full', 'delivered', [hookNote('**12** " ✓ **A title**\nIts narrative')]],
  ['rows in a table', 'delivered', [hookNote('| #12 | 2:14 PM | ✓ | A title | ~155 |')]],
  ['rows after a notice', 'delivered', [hookNote(`[claude-mem] A token is stale\n\n${rows}`)]],
  ['a title that quotes the welcome', 'delivered', [hookNote(timeline(1, 'This project has no memory yet'))]],
  [
    'rows through the launcher',
    'delivered',
    [hookNote(rows, { command: 'claude-mem hook claude-code context' })],
  ],
  ['rows after /clear', 'delivered', [hookNote(rows, { hookName: 'SessionStart:clear' })]],
  ['a long context that was left whole', 'delivered', CUT.slice(0, 1)],
  ["rows beside a neighbour's preview", 'delivered', [...DELIVERED, CUT[1]]],
  ["rows beside a neighbour's crash", 'delivered', [{ ...CRASHED[0], command: 'sh other.sh' }, ...DELIVERED]],
  ['the welcome', 'no_memory', NO_MEMORY],
  ['no sessions found', 'no_memory', [hookNote('# [shop] recent context\n\nNo previous sessions found.')]],
  ['nothing', 'empty', EMPTY],
  ['no output', 'empty', [hookNote('', { stdout: '' })]],
  ['only summaries', 'empty', [hookNote(`${timeline(0)}\nS1 A request`)]],
  ['a count of no rows', 'empty', [hookNote('Legend: ✓\nStats: 0 obs (0t read)')]],
  ['only a notice', 'empty', [hookNote('[claude-mem] Recent context skipped: worker not ready.')]],
  ['a preview', 'cut', CUT],
  ['an omission', 'cut', [hookNote('[claude-mem] Recent context omitted because it exceeds the limit.')]],
  ['a crash', 'failed', CRASHED],
  ['a timeout', 'failed', [hookNote('', { type: 'hook_cancelled', timedOut: true })]],
  ['an interruption', 'unknown', [hookNote('', { type: 'hook_cancelled' })]],
  ['a resume', 'unknown', [hookNote('', { hookName: 'SessionStart:resume' })]],
  ['no note', 'unknown', []],
  ['a note of a new type', 'unknown', [hookNote('', { type: 'hook_finished' })]],
  ['output in a new form', 'unknown', [hookNote('', { stdout: '{"context":"PRIVATE"}' })]],
  ['rows in a new form', 'unknown', [hookNote(`${timeline(0)}\n- PRIVATE\nS1 A request`)]],
  [
    "another tool's hook of the same name",
    'unknown',
    [{ ...CRASHED[0], command: 'other hook claude-code context' }],
  ],
])('%s counts as %s', async (_what, outcome, notes) => {
  const scrape = await addStarts(await remembering(), [notes]).scrape();
  const expected = { delivered: 1 };
  expected[outcome] = (expected[outcome] ?? 0) + 1;
  expect(withoutZeros(scrape.by('outcome', 'contexts_7d'))).toEqual(expected);
  expect(scrape.text).not.toContain('PRIVATE');
});

test('sizes are summed and times have their median, until the week is over', async () => {
  const starts = [300, 20_000, 2100].map((durationMs) => [hookNote(rows, { durationMs })]);
  const machine = addStarts(await remembering(), [...starts, CRASHED]);
  const scrape = machine.exporter();
  const figures = async () => {
    const { value } = await scrape();
    return ['contexts_7d', 'context_characters_7d', 'context_hook_seconds'].map((name) => value(name));
  };
  expect(await figures()).toEqual([5, timeline(3).length + 3 * rows.length, 1.5]);
  machine.now += 7 * DAY;
  expect(await figures()).toEqual([0, undefined, undefined]);
});

test.each([
  ['crashes', times(3, CRASHED), { failed: 3 }],
  ['crashes in several projects', [CRASHED, inBlog(CRASHED), CRASHED], { failed: 3 }],
  ['mixed faults, under the latest', [CRASHED, CRASHED, EMPTY], { empty: 3 }],
  ['a welcome to a project that has memory', times(3, NO_MEMORY), { empty: 3 }],
  ['previews in one project', [...times(3, CUT), inBlog(DELIVERED)], { cut: 3 }],
  [
    'one project that goes without',
    [EMPTY, inBlog(DELIVERED), EMPTY, EMPTY, inBlog(DELIVERED)],
    { empty: 3 },
  ],
  [
    'crashes around a session without hooks',
    [CRASHED, { notes: [], isCaptured: false }, CRASHED],
    { failed: 2 },
  ],
  [
    'crashes, and a delivery under a wrong clock',
    [CRASHED, CRASHED, { notes: DELIVERED, after: DAY }],
    { failed: 2 },
  ],
  ['sessions opened together', times(4, { notes: EMPTY, after: 5000 }), { empty: 1 }],
  ['a fault since mended', [...times(3, CRASHED), DELIVERED], {}],
  ['a fault since mended, as another project shows', [...times(3, CRASHED), inBlog(DELIVERED)], {}],
  ['a fault before the notes changed their form', [...times(3, CRASHED), []], {}],
  ['a new project', [...times(3, inBlog(NO_MEMORY)), ...times(3, inBlog(EMPTY))], {}],
])('the run of misses after %s', async (_what, starts, expected) => {
  expect(runOf(await addStarts(await remembering(), starts).scrape())).toEqual(expected);
});

test.each([
  [
    'the project is excluded',
    EMPTY,
    (machine) => machine.writeSettings(prefixed({ EXCLUDED_PROJECTS: 'shop' })),
  ],
  [
    'no observations are asked for',
    EMPTY,
    (machine) => machine.writeSettings(prefixed({ CONTEXT_OBSERVATIONS: '0' })),
  ],
  [
    'fewer observations are asked for',
    CUT,
    (machine) => machine.writeSettings(prefixed({ CONTEXT_OBSERVATIONS: 20 })),
  ],
  ['the worker was restarted', EMPTY, (machine) => (machine.health.uptime = 60)],
  [
    'claude-mem was upgraded',
    CRASHED,
    (machine) => machine.installPlugin(CURRENT, 'user', machine.now - MINUTE),
  ],
  ['a week has passed', CRASHED, (machine) => (machine.now += 7 * DAY)],
])('misses are forgotten once %s', async (_what, notes, change) => {
  const machine = addStarts(await remembering(), times(3, notes));
  const scrape = machine.exporter();
  expect((await scrape()).value('contexts_missed_in_a_row')).toBe(3);
  change(machine);
  expect(runOf(await (_what.includes('week') ? machine.scrape() : scrape()))).toEqual({});
});

test('a restart of the worker does not excuse a hook that crashes while capture works', async () => {
  const machine = addStarts(await remembering(), times(3, CRASHED));
  machine.health.uptime = 60;
  expect(runOf(await machine.scrape())).toEqual({ failed: 3 });
});

test("another host's memory is not missed, since a session is given only its own host's", async () => {
  const machine = await remembering();
  machine.addSession('blog', machine.now - DAY, 'in-codex');
  machine.addRows({ kind: 'observation', project: 'blog', at: machine.now - 20 * HOUR, model: 'haiku' });
  addStarts(machine, times(3, inBlog(NO_MEMORY)));
  expect(runOf(await machine.scrape())).toEqual({ empty: 3 });
  machine.sql(`ALTER TABLE sdk_sessions ADD platform_source DEFAULT 'claude';
    UPDATE sdk_sessions SET platform_source = 'codex' WHERE content_session_id = 'in-codex'`);
  expect(runOf(await machine.scrape())).toEqual({});
});
