import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../exporter/base/time.js';
import { RecordFile } from '../../exporter/sources/record/file.js';
import { trackGrowth } from '../../exporter/sources/record/growth.js';
import { readLastVerdict } from '../../exporter/sources/record/last-verdict.js';
import { Notes } from '../../exporter/sources/record/notes.js';
import { ExporterRecord } from '../../exporter/sources/record/record.js';
import { scratchFile } from '../support/scratch.js';

const FIRST_RELEASE = fs.readFileSync(join(import.meta.dirname, '../fixtures/release-0.1.0/record.json'));
const NOTED_AT = JSON.parse(FIRST_RELEASE).values[0].spans[0].until;
const EMPTY = '{"version": 1, "values": []}';

function open(content, now) {
  const path = scratchFile('record.json', content);
  const record = new ExporterRecord(new RecordFile(path, (_level, message) => expect.unreachable(message)));
  record.begin(now);
  return { record, path };
}

test("release 0.2.0's record opens whole, and a save keeps all of it", () => {
  const content = fs.readFileSync(join(import.meta.dirname, '../fixtures/release-0.2.0/record.json'));
  const { values, verdict, printed } = JSON.parse(content);
  const { record, path } = open(content, verdict.at + MINUTE);
  expect(readLastVerdict(path)).toEqual(verdict);
  expect(new RecordFile(path).read()).toEqual({ version: 1, values, verdict, printed });
  record.save();
  expect(JSON.parse(fs.readFileSync(path))).toMatchObject({ version: 1, verdict, printed });
});

test('notes change nothing until the record takes them', () => {
  const { record } = open(EMPTY, NOTED_AT);
  new Notes(record).sinceProgress('backlog');
  expect(record.spans('backlog')).toEqual([]);
});

test("the first release's record opens whole, and a save keeps all of it", () => {
  const { record, path } = open(FIRST_RELEASE, NOTED_AT + DAY);
  record.save();
  expect(JSON.parse(fs.readFileSync(path))).toMatchObject({
    version: 1,
    values: expect.arrayContaining(JSON.parse(FIRST_RELEASE).values),
  });
  expect(new Notes(record).sinceProgress('ClaudeMemBackfillStalled summary', 50)).toBe(DAY);
  expect(new Notes(record).events('worker_launch', undefined, 0)).toEqual([NOTED_AT - HOUR]);
});

test('where the last look is older than the window, growth is the average since then', () => {
  const { record } = open(FIRST_RELEASE, NOTED_AT + DAY);
  const growthWithin = trackGrowth(new Notes(record), 981e6 + 2400e6);
  expect([HOUR, 6 * HOUR, 2 * DAY].map(growthWithin)).toEqual([100e6, 600e6, 2400e6]);
});

test('growth is the rise from the lowest point in the window, and unknown at the first look', () => {
  const { record } = open(EMPTY, NOTED_AT);
  const growth = [500, 100, 300, 400, 400, 400].map((bytes, look) => {
    record.begin(NOTED_AT + look * 5 * MINUTE);
    return record.note((notes) => trackGrowth(notes, bytes))(10 * MINUTE);
  });
  expect(growth).toEqual([undefined, 0, 200, 300, 100, 0]);
});

test('a wait counts no sleep, and begins anew with progress', () => {
  const { record } = open(EMPTY, NOTED_AT);
  const waits = [
    [0, 9],
    [10, 9],
    [600, 9],
    [605, 12],
    [610, 8],
  ].map(([minutes, remaining]) => {
    record.begin(NOTED_AT + minutes * MINUTE);
    return record.note((notes) => notes.sinceProgress('backlog', remaining)) / MINUTE;
  });
  expect(waits).toEqual([0, 10, 10, 15, 0]);
});

test('what was noted while the clock was ahead is dropped', () => {
  const { record } = open(EMPTY, NOTED_AT + 400 * DAY);
  const waits = [400 * DAY, 0, 5 * MINUTE].map((time) => {
    record.begin(NOTED_AT + time);
    return record.note((notes) => notes.sinceProgress('backlog'));
  });
  expect(waits).toEqual([0, 0, 5 * MINUTE]);
});
