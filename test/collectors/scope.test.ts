import fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { HOUR } from '../../exporter/base/time.js';
import { installOf } from '../support/installs.js';
import { Machine } from '../support/machine.js';

const plugin = (value, key = 'claude-mem@thedotmack') => ({ enabledPlugins: { [key]: value } });

const ON = plugin(true);
const github = (repo, more) => ({ source: 'github', repo, ...more });
const UPSTREAM = github('thedotmack/claude-mem');
const allow = (...sources) => ({ strictKnownMarketplaces: sources });
const block = (...sources) => ({ blockedMarketplaces: sources });
const BARRED = 'policy_bars_marketplace';

async function expectReasons(machine, reasons) {
  const scrape = await machine.scrape();
  expect(Object.keys(scrape.by('reason', 'plugin_off_reason_info'))).toEqual(reasons);
  expect(scrape.value('plugin_enabled_globally')).toBe(reasons.length === 0 ? 1 : 0);
}

// The first policy is managed-settings.json, and the others are its drop-ins.
test.each([
  ['on for the user', ON, []],
  ['a fork', plugin(true, 'claude-mem@fork'), []],
  ['only another plugin', plugin(true, 'other@thedotmack'), [], 'not_at_user_scope'],
  ['a list in the place of true', plugin(['1']), [], 'not_at_user_scope'],
  ['off for the user', plugin(false), [], 'plugin_disabled'],
  ['on by policy', {}, [ON]],
  ['off by policy', ON, [plugin(false)], 'policy_disables_plugin'],
  ['on by policy but off for the user', plugin(false), [ON], 'plugin_disabled'],
  ['all hooks off', { ...ON, disableAllHooks: true }, [], 'hooks_disabled'],
  ['all hooks off, but the plugin on by policy', { disableAllHooks: true }, [ON]],
  ['all hooks off, but on by policy', { ...ON, disableAllHooks: true }, [{ disableAllHooks: false }]],
  ['all hooks off by policy', ON, [{ disableAllHooks: true }], 'policy_disables_hooks'],
  ['all hooks off by a drop-in', ON, [{}, { disableAllHooks: true }], 'policy_disables_hooks'],
  ['a drop-in that turns hooks back on', ON, [{ disableAllHooks: true }, { disableAllHooks: false }]],
  ['a drop-in about another plugin', {}, [ON, plugin(true, 'other@thedotmack')]],
  ['a wrong type in a policy', {}, [{ ...ON, disableAllHooks: 'yes' }]],
  ['only managed hooks', ON, [{ allowManagedHooksOnly: true }], 'policy_allows_only_its_hooks'],
  ['only managed hooks, the plugin among them', ON, [{ ...ON, allowManagedHooksOnly: true }]],
  ["policy keys in the user's file", { ...ON, ...allow(), allowManagedHooksOnly: true }, []],
  ['no marketplace allowed', ON, [{ ...ON, ...allow() }], BARRED],
  ['the marketplace allowed, in capitals', ON, [allow(github('TheDotMack/claude-mem'))]],
  ['its owner allowed', ON, [allow(github('thedotmack/*'))]],
  ['its host allowed', ON, [allow({ source: 'hostPattern', hostPattern: '^github\\.com$' })]],
  ['only one ref of it allowed', ON, [allow({ ...UPSTREAM, ref: 'main' })], BARRED],
  ['a drop-in that allows nothing more', ON, [allow(UPSTREAM), allow()]],
  ['the marketplace both allowed and blocked', ON, [allow(UPSTREAM), block(UPSTREAM)], BARRED],
  [
    'its URL blocked',
    ON,
    [block({ source: 'git', url: 'https://github.com/thedotmack/claude-mem.git' })],
    BARRED,
  ],
  ['another marketplace blocked', ON, [block(github('someone/else'))]],
  ['a trailing comma', JSON.stringify(ON).replace(/}$/, ',}'), [], 'user_settings_invalid'],
  ['a number in quotes', { ...ON, cleanupPeriodDays: '30' }, [], 'user_settings_invalid'],
  ['a null model', { ...ON, model: null }, [], 'user_settings_invalid'],
  [
    'text for another plugin',
    { enabledPlugins: { ...ON.enabledPlugins, 'a@b': 'true' } },
    [],
    'user_settings_invalid',
  ],
  ['a wrong type, but on by policy', { model: 1 }, [ON]],
  [
    'oddities that Claude Code bears',
    `\uFEFF${JSON.stringify({ ...ON, env: { A: 1 }, hooks: 1, theme: 1, new: null })}`,
    [],
  ],
  ['two reasons at once', { disableAllHooks: true }, [], 'hooks_disabled', 'not_at_user_scope'],
])('%s', async (_case, user, policies, ...reasons) => {
  const machine = await Machine.healthy();
  machine.write(join(machine.claudeDir, 'settings.json'), user);
  for (const [place, policy] of policies.entries()) {
    const name = place === 0 ? 'managed-settings.json' : `managed-settings.d/${place}.json`;
    machine.write(join(machine.context.host.managedDir, name), policy);
  }
  await expectReasons(machine, reasons);
});

test.each([
  ['plugins/installed_plugins.json', []],
  ['plugins/cache', ['plugin_files_missing']],
  ['plugins', ['plugin_files_missing']],
])('without %s, the reasons are %j', async (name, reasons) => {
  const machine = await Machine.healthy();
  fs.rmSync(join(machine.claudeDir, name), { recursive: true });
  await expectReasons(machine, reasons);
});

test("from 13.38.0 hooks need the launcher, ahead of npm's command of that name", async () => {
  const machine = await installOf('13.38.0');
  const [own, npm] = ['.local/bin', 'node_modules/.bin'].map((name) => join(machine.home, name));
  machine.write(join(npm, 'claude-mem'), 'installer');
  machine.environment.PATH = [own, npm].join(delimiter);
  await expectReasons(machine, []);
  machine.environment.PATH = [npm, own].join(delimiter);
  await expectReasons(machine, ['launcher_missing']);

  machine.environment.PATH = own;
  fs.rmSync(own, { recursive: true });
  await expectReasons(machine, ['launcher_missing']);
  // The first session after an update builds it, and there has been none.
  machine.installPlugin('13.38.0', 'user', machine.now + HOUR);
  await expectReasons(machine, []);
  machine.installPlugin('13.37.0', 'user', machine.now - HOUR);
  await expectReasons(machine, []);
});

test('on Windows the launcher is claude-mem.exe, in the local application data', async () => {
  const machine = await installOf('13.38.0');
  machine.platform = 'win32';
  machine.extraFlags['collector.process'] = false;
  machine.environment.LOCALAPPDATA = join(machine.home, 'Local');
  await expectReasons(machine, ['launcher_missing']);
  machine.write(join(machine.home, 'Local/claude-mem/bin/claude-mem.exe'), 'launcher');
  await expectReasons(machine, []);
});

test('a container claims nothing about what it cannot see, and says that it sees no managed settings', async () => {
  const machine = await installOf('13.38.0');
  fs.rmSync(join(machine.home, '.local/bin/claude-mem'));
  machine.extraFlags = { container: 'true' };
  const { HooksBlocked, UvLeftovers } = await machine.check();
  expect([HooksBlocked.status, UvLeftovers.status]).toEqual(['ok', 'not_applicable']);
  expect((await machine.report()).notes).toEqual([
    expect.stringContaining('Managed settings cannot be seen'),
  ]);
  fs.mkdirSync(join(machine.home, 'managed'));
  expect((await machine.report()).notes).toEqual([]);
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
