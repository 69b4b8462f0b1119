import { expect, test } from 'vitest';
import { eventually } from '../support/scratch.js';
import { USAGE } from './anthropic-api.js';
import { ClaudeCodeInstall, bashCall, readCall } from './claude-code.js';
import { editJson } from './files.js';
import { PLUGIN } from './live-install.js';

const BRANCHED = /Branched session.*\(([\w-]+)\)/g;

async function branch(terminal) {
  const newest = async () => [...(await terminal.screen()).matchAll(BRANCHED)].at(-1)?.[1];
  const before = await newest();
  await terminal.enter('/branch');
  await eventually(async () => expect([before, undefined]).not.toContain(await newest()));
}

async function delegate(install, terminal) {
  const { observations } = await install.stored();
  const subtask = install.assistant.task([bashCall()]);
  const input = { subagent_type: 'general-purpose', description: 'Look around', prompt: subtask.prompt };
  await install.turn(terminal, [{ name: 'Agent', input }]);
  // One for the delegation, and one for the subagent's own call.
  await install.untilStored('observations', observations + 2);
}

test('ordinary use of Claude Code raises nothing', async () => {
  const install = await ClaudeCodeInstall.start();
  const shop = await install.repository('shop');

  await install.capturedSession(shop, [readCall(shop), bashCall()]);
  await install.capturedSession(shop, [bashCall()], '--continue');
  const forked = await install.open(shop, '--continue --fork-session');
  await install.capturedTurn(forked);
  await forked.clear();
  await install.capturedTurn(forked);
  await delegate(install, forked);
  await forked.close();

  await install.home.shell('git worktree add ../shop-hotfix', shop);
  await install.capturedSession(`${shop}-hotfix`);

  const blog = await install.repository('blog');
  const branching = await install.open(blog);
  await install.capturedTurn(branching);
  for (let copy = 0; copy < 4; copy++) await branch(branching);
  await branching.close();

  for (let question = 0; question < 10; question++) await install.ask(shop);

  const { verdicts, plan } = await install.exporter.expectHealthy();
  expect(plan).toEqual([]);
  expect([verdicts.SessionsNotCaptured.status, verdicts.CaptureStalled.status]).toEqual(['ok', 'ok']);
  const found = await (await install.exporter.serve())();
  // A resumed session keeps its id, and a branch with no prompt of its own is no session.
  expect(found.by('project', 'sessions_7d', { state: 'captured' })).toEqual({
    shop: 13,
    'shop/shop-hotfix': 1,
    blog: 1,
  });
  expect(found.value('missed_sessions_7d')).toBe(0);
});

test('tokens are those that the Claude provider recorded, each batch counted once', async () => {
  const model = 'claude-sonnet-4-6';
  const install = await ClaudeCodeInstall.start({ settings: { CLAUDE_MEM_MODEL: model } });
  const shop = await install.repository('shop');
  const terminal = await install.open(shop);
  install.observer.observationsPerBatch = 3;
  await install.capturedTurn(terminal, [bashCall(), bashCall()]);
  install.observer.observationsPerBatch = 1;
  await install.capturedTurn(terminal, [bashCall()]);
  await terminal.close();

  expect(await install.stored()).toMatchObject({ observations: 7, summaries: 2 });
  expect(install.observer.batches).toEqual([model, model, model]);
  // claude-mem leaves out cache reads, and notes the output before the reply is written.
  const perCall = USAGE.input_tokens + USAGE.cache_creation_input_tokens + USAGE.output_tokens;
  const expected = { [model]: 3 * perCall, unknown: 2 * perCall };
  const found = await (await install.exporter.serve())();
  expect(found.by('model', 'observer_tokens')).toEqual(expected);
  expect(found.by('model', 'observer_tokens_7d')).toEqual(expected);
});

test("the status line recipe shows the last verdict on Claude Code's screen", async () => {
  const install = await ClaudeCodeInstall.start();
  const { home, exporter } = install;
  const shop = await install.repository('shop');
  editJson(home.claudeSettings, { statusLine: { type: 'command', command: 'claude-mem-exporter status' } });
  await install.capturedSession(shop);

  async function lineOnScreen() {
    const line = (await home.run(exporter.program, ['status'])).stdout.trim();
    expect(line).toContain('claude-mem');
    const terminal = await install.open(shop);
    await terminal.shows(line);
    await terminal.close();
    return line;
  }

  await exporter.expectHealthy();
  expect(await lineOnScreen()).not.toContain('scope');

  await home.shell(`claude plugin disable ${PLUGIN}`);
  await exporter.expectFailing('NotEnabledGlobally');
  expect(await lineOnScreen()).toContain('scope');
});
