// Each fault is caused with the real Claude Code, caught by `check`, and cured by the plan that it prints.
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { eventually } from '../support/scratch.js';
import { API_KEY } from './anthropic-api.js';
import { ClaudeCodeInstall, bashCall, readCall } from './claude-code.js';
import { editJson, readJson } from './files.js';
import { BROKEN, NEWEST, PLUGIN } from './live-install.js';

const SONNET = 'claude-sonnet-4-6';

test('an install for one project misses the others, until it is made for the user', async () => {
  const install = await ClaudeCodeInstall.prepare();
  const [shop, blog] = [await install.repository('shop'), await install.repository('blog')];
  await install.addPlugin('project', shop);
  await install.addPackages();
  await install.worker('start');
  await install.capturedSession(shop);
  for (let session = 0; session < 3; session++) expect(await install.isCaptured(blog)).toBe(false);

  const { exporter } = install;
  await exporter.follow(await exporter.expectFailing('NotEnabledGlobally', 'SessionsNotCaptured'));
  await install.capturedSession(blog);
  await exporter.expectHealthy();
});

test('a disabled plugin and disabled hooks are each turned on again', async () => {
  const install = await ClaudeCodeInstall.start();
  const shop = await install.repository('shop');
  await install.capturedSession(shop);
  await install.home.shell(`claude plugin disable ${PLUGIN}`);
  expect(await install.isCaptured(shop)).toBe(false);

  const { exporter } = install;
  await exporter.follow(await exporter.expectFailing('NotEnabledGlobally'));
  await exporter.expectHealthy();
  expect(await install.isCaptured(shop)).toBe(true);

  editJson(install.home.claudeSettings, { disableAllHooks: true });
  expect(await install.isCaptured(shop)).toBe(false);
  await exporter.follow(await exporter.expectFailing('HooksBlocked', 'NotEnabledGlobally'));
  await exporter.expectHealthy();
  expect(await install.isCaptured(shop)).toBe(true);
});

test('an observer whose key is refused stalls capture, until the key is renewed', async () => {
  const install = await ClaudeCodeInstall.start();
  const { exporter, observer } = install;
  const shop = await install.repository('shop');
  await install.capturedSession(shop);

  install.setObserverKey('revoked');
  const terminal = await install.open(shop);
  for (let session = 0; session < 3; session++) {
    for (let prompt = 0; prompt < 4; prompt++) await install.turn(terminal, [bashCall()]);
    await terminal.clear();
  }
  await terminal.close();
  await eventually(() => expect(observer.refusals).toBeGreaterThanOrEqual(3));

  const report = await exporter.expectFailing('CaptureStalled', 'ObserverFailing');
  expect(report.plan[0], report.explanation).toMatchObject({
    commands: [],
    note: expect.stringMatching(/key/),
  });
  install.setObserverKey(API_KEY);
  await install.capturedSession(shop);
  await exporter.expectHealthy();
});

test('tier routing leaves nearly all work to the default model, until the plan changes that model', async () => {
  const install = await ClaudeCodeInstall.start({ settings: { CLAUDE_MEM_MODEL: SONNET } });
  const { exporter, observer } = install;
  const shop = await install.repository('shop');
  const terminal = await install.open(shop);
  observer.observationsPerBatch = 50;
  await install.capturedTurn(terminal, [readCall(shop), bashCall()]);
  observer.observationsPerBatch = 1;
  // The simple tier needs an observer that a Read starts. A prompt starts one first, so that one is ended.
  await install.capturedTurn(terminal, [() => install.worker('restart'), readCall(shop)]);
  await terminal.close();
  expect(observer.batches).toEqual([SONNET, SONNET, expect.stringContaining('haiku')]);

  const report = await exporter.expectFailing('RoutingIneffective');
  expect(report.verdicts.RoutingIneffective.findings[0].text).toContain('1 of 101');
  await exporter.follow(report);
  await install.capturedSession(shop);
  expect(observer.batches.slice(3)).toEqual([expect.stringContaining('haiku')]);
  await exporter.expectHealthy();
});

test(`${BROKEN} is upgraded, and keeps its key and its settings`, async () => {
  const chosen = {
    CLAUDE_MEM_MODEL: 'haiku',
    CLAUDE_MEM_PROVIDER: 'claude',
    CLAUDE_MEM_GEMINI_API_KEY: 'spare',
  };
  const install = await ClaudeCodeInstall.start({ version: BROKEN, settings: chosen });
  const { exporter, home } = install;
  const shop = await install.repository('shop');
  await install.capturedSession(shop);
  install.upstream.publish(NEWEST);
  const keys = fs.readFileSync(install.keyFile, 'utf8');

  await exporter.follow(await exporter.expectFailing('VersionFaulty'));
  expect((await install.askWorker('health')).version).toBe(NEWEST);
  expect(fs.readFileSync(install.keyFile, 'utf8')).toBe(keys);
  expect(readJson(home.settings)).toMatchObject(chosen);
  await install.capturedSession(shop);
  await exporter.expectHealthy();
});

test('a worker that has never started gets its packages', async () => {
  const install = await ClaudeCodeInstall.prepare();
  const { exporter, home } = install;
  // Bun fetches what is missing by itself, unless it finds such a folder above the script.
  fs.mkdirSync(join(home.path, 'node_modules'));
  await install.addPlugin();
  const shop = await install.repository('shop');
  for (let session = 0; session < 3; session++) await install.ask(shop);
  expect(fs.existsSync(home.database)).toBe(false);

  await exporter.follow(
    await exporter.expectFailing('WorkerNotStarting', 'SessionsNotCaptured', 'ContextMissing'),
  );
  await install.workerReady();
  await install.capturedSession(shop);
  await exporter.expectHealthy();
});

test('a worker that cannot find `claude` is told where it is, and works off its queue', async () => {
  const install = await ClaudeCodeInstall.start();
  const { exporter, home } = install;
  const shop = await install.repository('shop');
  await install.capturedSession(shop);
  editJson(home.settings, { CLAUDE_CODE_PATH: join(home.path, 'uninstalled/claude') });
  await install.worker('restart');
  const terminal = await install.open(shop);
  await install.turn(terminal, [readCall(shop)]);

  await exporter.follow(await exporter.expectFailing('ClaudeNotFound'));
  // The worker looks for it at most twice a minute.
  await sleep(30_000);
  await install.turn(terminal, [bashCall()]);
  await install.untilStored('observations', 2);
  await terminal.close();
  await exporter.expectHealthy();
});
