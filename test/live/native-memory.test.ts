import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ClaudeCodeInstall } from './claude-code.js';
import { editJson, writeFile } from './files.js';

const MARK = 'Remember the milk';
const lines = (count) => `- ${MARK}\n`.repeat(count);
const padded = (length, filler) => MARK.padEnd(length, filler);

const CASES = {
  '200 lines, then blank ones': { text: `${lines(200)}\n\n`, fate: 'whole' },
  '201 lines': { text: lines(201), fate: 'cut' },
  '200 lines after front matter and a comment': {
    text: `---\nname: notes\n---\n<!--\nhidden\n-->\n${lines(200)}`,
    fate: 'whole',
  },
  '201 lines, one a comment in a code block': {
    text: `~~~\n<!-- shown -->\n~~~\n${lines(198)}`,
    fate: 'cut',
  },
  '25,000 characters of three bytes': { text: padded(25_000, '語'), fate: 'whole' },
  '25,001 UTF-16 units of emoji': { text: padded(25_001, '😀'), fate: 'cut' },
  '201 lines in another folder': {
    text: lines(201),
    folder: 'notes',
    settings: { autoMemoryDirectory: '~/notes' },
    fate: 'cut',
  },
  '201 lines, turned off': {
    text: lines(201),
    settings: { env: { CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' } },
    fate: 'unread',
  },
};

function fateIn(request) {
  const sent = JSON.stringify(request);
  if (!sent.includes(MARK)) return 'unread';
  return sent.includes('Only part of it was loaded') ? 'cut' : 'whole';
}

test('MEMORY.md is reported exactly where Claude Code cuts it short', async () => {
  const install = await ClaudeCodeInstall.start({ settings: { CLAUDE_MEM_MAX_CONCURRENT_AGENTS: '1' } });
  const { exporter, home } = install;
  const shop = await install.repository('shop');
  const usualFolder = join('.claude/projects', shop.replace(/[^a-z\d]/gi, '-'), 'memory');
  const usualSettings = fs.readFileSync(home.claudeSettings);

  for (const [name, { text, folder = usualFolder, settings, fate }] of Object.entries(CASES)) {
    const file = join(home.path, folder, 'MEMORY.md');
    writeFile(file, text);
    editJson(home.claudeSettings, settings);
    expect.soft(fateIn(await install.ask(shop)), name).toBe(fate);
    const { failing } = await exporter.check();
    expect.soft(failing.includes('NativeMemoryTruncated'), name).toBe(fate === 'cut');
    fs.rmSync(file);
    writeFile(home.claudeSettings, usualSettings);
  }
});
