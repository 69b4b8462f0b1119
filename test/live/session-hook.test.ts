import { expect, test } from 'vitest';
import { eventually } from '../support/scratch.js';
import { ClaudeCodeInstall } from './claude-code.js';
import { PLUGIN } from './live-install.js';

const OURS = /claude-mem is failing|claude-mem-exporter|is not being watched/;

test("the hook shows a fault on Claude Code's screen, nothing on a healthy install, and neither to the model", async () => {
  const install = await ClaudeCodeInstall.start();
  const { home, exporter, assistant, upstream } = install;
  const shop = await install.repository('shop');
  // The hook runs on the real clock, and would find no use for a verdict from the future.
  exporter.setClockAhead(0);
  await home.shell(`claude-mem-exporter hook install --registry.url=${upstream.registry}`);

  /** Gives the screen, and what the model was sent. */
  async function session() {
    const terminal = await install.open(shop);
    const task = assistant.task([]);
    await terminal.enter(task.prompt);
    await terminal.shows(task.answer);
    const screen = await terminal.screen();
    await terminal.close();
    return { screen, request: JSON.stringify(task.request) };
  }
  const lastVerdict = () => home.shell('claude-mem-exporter status');

  await eventually(async () => {
    const healthy = await session();
    expect(healthy.screen + healthy.request).not.toMatch(OURS);
    // Only the hook has looked, so this shows that it ran.
    expect(await lastVerdict()).not.toMatch(/no verdict|FAILING/);
  });

  await home.shell(`claude plugin disable ${PLUGIN}`);
  await home.shell('rm -r ~/.local/state/claude-mem-exporter');
  await install.ask(shop);
  expect(await lastVerdict(), 'a headless run takes no look').toContain('no verdict');
  // On a busy machine, a look can miss the hook's time limit.
  const broken = await eventually(async () => {
    const seen = await session();
    expect(seen.screen).toMatch(/claude-mem is failing: scope\..*\n.*\n.*Run: claude-mem-exporter fix/);
    return seen;
  });
  expect(broken.request).toContain('Carry out task');
  expect(broken.request).not.toMatch(OURS);
});
