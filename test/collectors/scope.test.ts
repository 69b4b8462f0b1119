import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Machine } from '../support/machine.js';

const plugin = (value, key = 'claude-mem@thedotmack') => ({ enabledPlugins: { [key]: value } });

test.each([
  ['on for the user', plugin(true), undefined, 1],
  ['a fork', plugin(true, 'claude-mem@fork'), undefined, 1],
  ['only another plugin', plugin(true, 'other@thedotmack'), undefined, 0],
  ['off for the user', plugin(false), undefined, 0],
  ['on by policy', {}, plugin(true), 1],
  ['off by policy', plugin(true), plugin(false), 0],
  ['on by policy but off for the user', plugin(false), plugin(true), 0],
  ['all hooks off', { ...plugin(true), disableAllHooks: true }, undefined, 0],
  ['all hooks off by policy', plugin(true), { disableAllHooks: true }, 0],
])('%s', async (_case, user, managed, expected) => {
  const machine = await Machine.healthy();
  machine.write(join(machine.claudeDir, 'settings.json'), user);
  if (managed) machine.write(machine.surroundings.host.managedSettingsFile, managed);
  expect((await machine.scrape()).value('plugin_enabled_globally')).toBe(expected);
});

test('without Claude Code, scope does not apply; a folder that was named must exist', async () => {
  const machine = await Machine.healthy();
  fs.rmSync(machine.claudeDir, { recursive: true });
  const { NotEnabledGlobally, SessionsNotCaptured, CollectorFailing } = await machine.check();
  expect([NotEnabledGlobally, SessionsNotCaptured, CollectorFailing].map(({ status }) => status)).toEqual([
    'not_applicable',
    'not_applicable',
    'ok',
  ]);
  expect((await machine.scrape({ 'claude-dir': machine.claudeDir })).failed).toContain('scope');
});
