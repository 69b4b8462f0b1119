import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOUR } from '../../exporter/base/time.js';
import { addClaudeSettings, makeUnreadable, valuesOf } from '../support/installs.js';
import { Machine } from '../support/machine.js';

test("MEMORY.md is measured under its project's name, unless Claude Code's memory is off", async () => {
  const machine = await Machine.healthy();
  const path = join(machine.claudeFolder('shop'), 'memory/MEMORY.md');
  const scrape = machine.exporter();
  const measures = async (content) => {
    machine.write(path, content);
    const found = await scrape();
    return ['lines', 'bytes'].map((unit) => found.value(`native_memory_${unit}`, { project: 'shop' }));
  };
  expect(await measures('é\n'.repeat(200))).toEqual([200, 600]);
  expect(await measures('one\ntwo')).toEqual([2, 7]);
  machine.write(join(machine.claudeDir, 'settings.json'), { autoMemoryEnabled: false });
  expect(await measures('unused')).toEqual([undefined, undefined]);
});

const memoryOf = (machine, project) => join(machine.claudeFolder(project), 'memory/MEMORY.md');

test.each([
  ['outer blank lines', '\n\n one\n\ntwo \n\n', 3, 8],
  ['a BOM and front matter', '\uFEFF---\r\nname: [\r\n---\r\none', 1, 3],
  ['front matter that is not closed', '---\none', 2, 7],
  ['rules below the first line', 'a\n---\nb\n---\n', 4, 11],
  ['a block comment', 'one\n\n<!-- a\nb -->\n\n\ntwo', 3, 8],
  ['text after a comment', '<!-- a -->one\n\ntwo', 3, 8],
  ['a comment after text', 'one <!-- a -->', 1, 14],
  ['a comment in code', '```\n<!-- a -->\n```', 3, 18],
  ['a comment that is not closed', '<!-- a\nb', 2, 8],
  ['wide characters', '日本😀', 1, 4],
  ['nothing', '\n', 0, 0],
])('a file with %s is measured as Claude Code measures it', async (_case, content, ...expected) => {
  const machine = await Machine.healthy();
  machine.write(memoryOf(machine, 'shop'), content);
  expect(valuesOf(await machine.scrape(), 'native_memory_lines', 'native_memory_characters')).toEqual(
    expected,
  );
});

test.each([
  ['200 lines', 'a\n'.repeat(200), 'ok'],
  ['201 lines', 'a\n'.repeat(201), 'failing'],
  ['25,000 characters of three bytes', '日'.repeat(25_000), 'ok'],
  ['25,001 characters', 'a'.repeat(25_001), 'failing'],
])('a file of %s', async (_case, content, status) => {
  const machine = await Machine.healthy();
  machine.write(memoryOf(machine, 'shop'), content, machine.now - 2 * HOUR);
  expect((await machine.check()).NativeMemoryTruncated.status).toBe(status);
});

const inProject = (machine, settings) =>
  machine.write(join(machine.home, 'code/shop/.claude/settings.local.json'), settings);
const MOVED = { autoMemoryDirectory: '~/notes' };

test.each([
  ['moved by the user', addClaudeSettings, MOVED, { '(every project)': 2 }],
  ['moved by the project', inProject, MOVED, { shop: 2 }],
  ['off in the project', inProject, { autoMemoryEnabled: false }, {}],
  ['off by a variable', addClaudeSettings, { env: { CLAUDE_CODE_DISABLE_AUTO_MEMORY: 1 } }, {}],
])('memory that is %s', async (_case, write, settings, expected) => {
  const machine = await Machine.healthy();
  machine.write(memoryOf(machine, 'shop'), 'left behind');
  machine.write(join(machine.home, 'notes/MEMORY.md'), 'one\ntwo');
  write(machine, settings);
  const scrape = await machine.scrape();
  expect([scrape.failed, scrape.by('project', 'native_memory_lines')]).toEqual([[], expected]);
});

test('an unreadable file is counted, and hides no other', async () => {
  const machine = await Machine.healthy();
  for (const project of ['shop', 'blog']) machine.write(memoryOf(machine, project), 'one');
  makeUnreadable(memoryOf(machine, 'blog'));
  const scrape = await machine.scrape();
  expect([scrape.by('project', 'native_memory_lines'), scrape.value('native_memory_unreadable')]).toEqual([
    { shop: 1 },
    1,
  ]);
});
