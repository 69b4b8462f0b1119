import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../exporter/base/time.js';
import { Monitor } from '../../exporter/monitor/monitor.js';
import { trackGrowth } from '../../exporter/state/growth.js';
import { State } from '../../exporter/state/state.js';
import { timeFaults } from '../../exporter/state/waits.js';
import { Machine } from '../support/machine.js';
import { runProcess, scratchFile, scratchFolder } from '../support/scratch.js';

const FIRST_RELEASE = fs.readFileSync(join(import.meta.dirname, '../fixtures/release-0.1.0/record.json'));
const START = JSON.parse(FIRST_RELEASE).values[0].spans[0].until;

function open(now = START, path = join(scratchFolder(), 'record.json'), profile = '/home/ada/.claude') {
  const state = new State(path, profile);
  state.begin(now);
  return state;
}
const waited = (state, remaining) => timeFaults(state, 'backlog', [{ name: 'a', remaining }]).get('a');

describe('time', () => {
  test('where the last scan is older than the window, growth is the average since then', () => {
    const state = open(START + DAY, scratchFile('record.json', FIRST_RELEASE));
    expect([HOUR, 6 * HOUR, 2 * DAY].map(trackGrowth(state, 981e6 + 2400e6))).toEqual([100e6, 600e6, 2400e6]);
  });

  test('growth is the rise from the lowest point in the window, and unknown at the first scan', () => {
    const state = open();
    const growth = [500, 100, 300, 400, 400, 400].map((bytes, scan) => {
      state.begin(START + scan * 5 * MINUTE);
      return trackGrowth(state, bytes)(10 * MINUTE);
    });
    expect(growth).toEqual([undefined, 0, 200, 300, 100, 0]);
  });

  test('a wait counts no sleep, and begins anew with progress', () => {
    const state = open();
    const remaining = { 0: 9, 10: 9, 600: 9, 605: 12, 610: 8 };
    const waits = Object.entries(remaining).map(([minutes, rows]) => {
      state.begin(START + minutes * MINUTE);
      return waited(state, rows) / MINUTE;
    });
    expect(waits).toEqual([0, 10, 10, 15, 0]);
  });

  test('a wait that began while the clock was ahead begins again', () => {
    const state = open(START + 400 * DAY);
    const waits = [400 * DAY, 0, 5 * MINUTE].map((time) => (state.begin(START + time), waited(state)));
    expect(waits).toEqual([0, 0, 5 * MINUTE]);
  });
});

describe('two writers', () => {
  test('in processes that save at once lose nothing', async () => {
    const { path } = open();
    const built = new URL('../../dist/exporter/state/state.js', import.meta.url);
    const script = `const state = new (await import('${built}')).State(process.argv[1], 'profile');
      for (let count = 0; count < 30; count++) {
        state.change((data) => data.workerStarts.push(count));
        state.save();
      }`;
    const write = () => runProcess(process.execPath, ['--input-type=module', '-e', script, path]);
    await Promise.all([write(), write(), write()]);
    expect(open(START, path).data.workerStarts).toHaveLength(90);
  });

  test('count one sleep once, whichever wakes first', () => {
    const serve = open();
    serve.save();
    serve.begin(START + MINUTE);
    open(START + 8 * HOUR, serve.path).save();
    serve.begin(START + 8 * HOUR + MINUTE);
    expect(serve.awakeSince(START) / MINUTE).toBeCloseTo(1, 0);
  });

  test("an older scan that is saved late replaces neither a newer one's evidence nor its verdict", async () => {
    const machine = await Machine.healthy();
    const serve = new Monitor(machine.config(), machine.context);
    await serve.snapshot({ total: 30_000, network: 10_000 });
    machine.addRows({ kind: 'summary', project: 'shop', at: 1, count: 50, isIndexed: false });
    machine.now += MINUTE;
    await machine.check();
    serve.state.save();
    expect(serve.state.data.tables.summary.rows).toBe(75);
    expect(serve.state.profile.verdict.alerts).toMatchObject([{ failure: 'backfill' }]);
  });

  test('in two profiles keep their own part', () => {
    const home = open();
    const work = open(START, home.path, '/home/ada/.claude-work');
    for (const state of [home, work]) state.change((_data, profile) => (profile.printed = state.claudeDir));
    for (const state of [home, work, home]) state.save();
    expect(home.data.profiles.map(({ printed }) => printed)).toEqual([home.claudeDir, work.claudeDir]);
  });
});

describe('the evidence of a loss', () => {
  const statusOf = async (machine) => (await machine.check()).RowsLost.status;

  test.each([-2 * MINUTE, -400 * DAY, 40 * DAY, 400 * DAY])('outlasts a jump of %i ms', async (jump) => {
    const machine = await Machine.healthy();
    await machine.check();
    machine.beginDataDirAgain();
    const statuses = [];
    for (const step of [jump, -jump]) {
      machine.now += step;
      statuses.push(await statusOf(machine));
    }
    expect(statuses).toEqual(['failing', 'failing']);
  });

  test('can be accepted, though it was noted while the clock was ahead', async () => {
    const machine = await Machine.healthy();
    machine.now += 400 * DAY;
    await machine.check();
    machine.now -= 400 * DAY;
    machine.beginDataDirAgain();
    expect(await statusOf(machine)).toBe('failing');
    machine.write(join(machine.dataDir, 'claude-mem-exporter.json'), { lossAcceptedAt: machine.now });
    expect(await statusOf(machine)).toBe('ok');
  });
});

test.each(['', '\0\0\0', '{', '{"version":2,"sle', '{"version":2,"sleeps":7}', '{"version":1}'])(
  'the damaged record %j is set aside, and begun again',
  (text) => {
    const state = open(START, scratchFile('record.json', text));
    state.save();
    expect(fs.readFileSync(state.data.setAsideAs, 'utf8')).toBe(text);
    expect(JSON.parse(fs.readFileSync(state.path))).toMatchObject({ version: 2, lastScan: { at: START } });
  },
);

test.each(['{"version":3}', '{"model":"opus"}', '[]', 'my notes'])(
  'the file %j is left alone, until the user deletes it',
  (text) => {
    const state = open(START, scratchFile('record.json', text));
    state.save();
    expect([fs.readFileSync(state.path, 'utf8'), state.trouble]).toEqual([text, expect.any(String)]);
    fs.rmSync(state.path);
    state.save();
    expect([fs.existsSync(state.path), state.trouble]).toEqual([true, undefined]);
  },
);

test.each([
  ['a link', fs.symlinkSync],
  ['a file that all can read', fs.copyFileSync],
])('%s in the place of the temporary file is not written to', (_, make) => {
  const [state, other] = [open(), scratchFile('other', 'mine')];
  fs.chmodSync(other, 0o644);
  make(other, `${state.path}.tmp`);
  state.save();
  expect(fs.readFileSync(other, 'utf8')).toBe('mine');
  expect(fs.statSync(state.path).mode & 0o777).toBe(0o600);
  expect(JSON.parse(fs.readFileSync(state.path)).lastScan.at).toBe(START);
});
