import { join } from 'node:path';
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

async function addFailingNeighbour({ home }) {
  const folder = join(home.path, 'neighbour');
  const plugin = { name: 'neighbour', source: './plugin' };
  const hook = { type: 'command', command: 'sh "${CLAUDE_PLUGIN_ROOT}/absent.sh" || exit 1' };
  editJson(join(folder, '.claude-plugin/marketplace.json'), {
    name: 'other',
    owner: { name: 'Test' },
    plugins: [plugin],
  });
  editJson(join(folder, 'plugin/.claude-plugin/plugin.json'), { name: plugin.name });
  editJson(join(folder, 'plugin/hooks/hooks.json'), { hooks: { SessionStart: [{ hooks: [hook] }] } });
  await home.shell('claude plugin marketplace add ./neighbour && claude plugin install neighbour@other');
}

test("ordinary use of Claude Code raises nothing, even beside another plugin's failing hook", async () => {
  const install = await ClaudeCodeInstall.start();
  await addFailingNeighbour(install);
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

  for (let question = 0; question < 9; question++) await install.ask(shop);
  expect(await install.search(shop)).toContain('Found');
  await install.home.shell("grep -rq 'hook_non_blocking_error.*absent.sh' .claude/projects");

  const { summary, verdicts, plan } = await install.exporter.expectHealthy();
  expect([summary, plan]).toEqual(['claude-mem is working.', []]);
  expect([verdicts.SessionsNotCaptured.status, verdicts.CaptureStalled.status]).toEqual(['ok', 'ok']);
  const found = await (await install.exporter.serve())();
  // A resumed session keeps its id, and a branch with no prompt of its own is no session.
  expect(found.by('project', 'sessions_7d', { state: 'captured' })).toEqual({
    shop: 13,
    'shop/shop-hotfix': 1,
    blog: 1,
  });
  expect(found.value('missed_sessions_7d')).toBe(0);
  expect(found.by('outcome', 'contexts_7d')).toEqual({
    delivered: 12,
    no_memory: 3,
    empty: 0,
    cut: 0,
    failed: 0,
    unknown: 0,
  });
  expect(found.by('outcome', 'searches_7d')).toEqual({ ok: 1, failed: 0 });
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
