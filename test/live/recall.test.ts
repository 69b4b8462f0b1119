// Faults on the way back to a session. What the model was really sent shows each fault, and its cure.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ClaudeCodeInstall } from './claude-code.js';
import { editJson } from './files.js';
import { NEWEST, SOUND } from './live-install.js';

const TITLE = 'Remembered';

async function withMemory(options, observations, title = TITLE) {
  const install = await ClaudeCodeInstall.start(options);
  const shop = await install.repository('shop');
  Object.assign(install.observer, { observationsPerBatch: observations, title });
  await install.capturedSession(shop);
  return { install, shop, sent: async () => JSON.stringify(await install.ask(shop)) };
}

test('sessions that are captured and get no context and no search, until the plugin is renewed', async () => {
  const { install, shop, sent } = await withMemory({}, 12);
  const { exporter, home } = install;
  const scripts = join(home.claudeDir, 'plugins/cache/thedotmack/claude-mem', NEWEST, 'scripts');
  const runner = join(scripts, 'bun-runner.js');
  const crash = "\nif (process.argv.includes('context')) process.exit(1);\n";
  fs.writeFileSync(runner, fs.readFileSync(runner, 'utf8').replace('\n', crash));
  fs.writeFileSync(join(scripts, 'mcp-server.cjs'), 'require("a-missing-package");');
  for (let session = 0; session < 3; session++) expect(await sent()).not.toMatch(/Remembered|mcp-search__/);

  expect((await exporter.expectFailing('ContextMissing')).plan).toMatchObject([{ id: 'renew-plugin' }]);
  // Failures within 15 minutes count as one.
  exporter.setThresholds({ ClaudeMemSearchUnavailable: { sessions: 1 } });
  const report = await exporter.expectFailing('ContextMissing', 'SearchUnavailable');
  expect(report.plan, report.explanation).toMatchObject([{ id: 'renew-plugin' }]);
  await exporter.follow(report);
  await exporter.expectHealthy();

  // As if the 15 minutes were over for which Claude Code skips the server.
  fs.rmSync(join(home.claudeDir, 'mcp-needs-auth-cache.json'), { force: true });
  expect(await sent()).toContain(TITLE);
  expect(await install.search(shop)).toContain('Found');
  expect((await exporter.expectHealthy()).summary).toBe('claude-mem is working.');

  editJson(home.settings, { CLAUDE_MEM_CONTEXT_OBSERVATION_TYPES: 'bugfix' });
  expect(await sent()).not.toContain(TITLE);
  await exporter.follow(await exporter.expectFailing('RowsUninjectable'));
  expect(await sent()).toContain(TITLE);

  editJson(home.settings, { CLAUDE_MEM_MODE: 'law-study' });
  await install.worker('restart');
  expect(await sent()).not.toContain(TITLE);
  expect((await exporter.expectFailing('RowsUninjectable')).plan).toMatchObject([{ id: 'match-mode' }]);
  editJson(home.settings, { CLAUDE_MEM_MODE: 'code' });
  await install.worker('restart');
  expect(await sent()).toContain(TITLE);
  await exporter.expectHealthy();
});

test('a context that Claude Code swaps for a preview, until it is shortened', async () => {
  const { install, sent } = await withMemory({ version: SOUND[0] }, 50, `${TITLE} `.repeat(20));
  for (let session = 0; session < 3; session++) expect(await sent()).toContain('<persisted-output>');

  const report = await install.exporter.expectFailing('ContextMissing');
  expect(report.plan, report.explanation).toMatchObject([{ id: 'shorten-context' }]);
  await install.exporter.follow(report);
  await install.exporter.expectHealthy();
  const after = await sent();
  expect([after.includes(TITLE), after.includes('<persisted-output>')]).toEqual([true, false]);
});
