// What the exporter makes of Claude Code's settings, beside what Claude Code does with them.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ClaudeCodeInstall } from './claude-code.js';
import { editJson, writeFile } from './files.js';
import { PLUGIN } from './live-install.js';

const MANAGED = '/etc/claude-code';
const ON = { enabledPlugins: { [PLUGIN]: true } };
const OFF = { enabledPlugins: { [PLUGIN]: false } };
const OURS = { source: 'github', repo: 'thedotmack/claude-mem' };
const ANOTHER = { source: 'github', repo: 'example/plugins' };

// `user` is merged into the settings of the user, and `missing` is a path under plugins/.
const STOPS_CAPTURE = {
  'disabled by the user': { user: OFF },
  'hooks off for the user': { user: { disableAllHooks: true } },
  'a user setting of the wrong type': { user: { cleanupPeriodDays: 'thirty' } },
  'another plugin set to a string': { user: { enabledPlugins: { [PLUGIN]: true, 'lint@example': 'true' } } },
  'user settings with a trailing comma': { rewrite: (text) => text.replace(/\}\s*$/, ',}') },
  'disabled by policy': { managed: OFF },
  'disabled by the user, against policy': { user: OFF, managed: ON },
  'only managed hooks': { managed: { allowManagedHooksOnly: true } },
  'no marketplace allowed': { managed: { strictKnownMarketplaces: [] } },
  'another marketplace allowed': { managed: { strictKnownMarketplaces: [ANOTHER] } },
  'the marketplace blocked': { managed: { blockedMarketplaces: [OURS] } },
  'hooks off in a drop-in': { dropIns: { '10.json': { disableAllHooks: true } } },
  'disabled in the last drop-in': { dropIns: { '10.json': ON, '9.json': OFF } },
  "the release's folder gone": { missing: 'cache' },
  'the plugins folder gone': { missing: '' },
};

const KEEPS_CAPTURE = {
  'nothing changed': {},
  'odd values that Claude Code passes over': {
    user: { env: { RETRIES: 3 }, hooks: 'none', unheardOf: null },
  },
  'user settings with a byte order mark': { rewrite: (text) => `\ufeff${text}` },
  'only managed hooks, and enabled by policy': { managed: { allowManagedHooksOnly: true, ...ON } },
  'hooks off for the user, and enabled by policy': { user: { disableAllHooks: true }, managed: ON },
  'the marketplace allowed': { managed: { strictKnownMarketplaces: [OURS] } },
  'its host allowed': {
    managed: { strictKnownMarketplaces: [{ source: 'hostPattern', hostPattern: '^github\\.com$' }] },
  },
  'allowed, and a drop-in allows another': {
    managed: { strictKnownMarketplaces: [OURS] },
    dropIns: { '10.json': { strictKnownMarketplaces: [ANOTHER] } },
  },
  'another marketplace blocked': { managed: { blockedMarketplaces: [ANOTHER] } },
  'enabled again in a drop-in': { managed: OFF, dropIns: { '10.json': ON } },
  'the list of installs gone': { missing: 'installed_plugins.json' },
};

const removeManaged = () => fs.rmSync(MANAGED, { recursive: true, force: true });

/** Gives the function that undoes the change. */
function applySwitch(home, { user = {}, rewrite = (text) => text, managed, dropIns = {}, missing }) {
  const settings = fs.readFileSync(home.claudeSettings);
  editJson(home.claudeSettings, user);
  writeFile(home.claudeSettings, rewrite(fs.readFileSync(home.claudeSettings, 'utf8')));
  if (managed) editJson(join(MANAGED, 'managed-settings.json'), managed);
  for (const [name, values] of Object.entries(dropIns))
    editJson(join(MANAGED, 'managed-settings.d', name), values);
  const moved = missing === undefined ? undefined : join(home.claudeDir, 'plugins', missing);
  const aside = join(home.path, 'aside');
  if (moved) fs.renameSync(moved, aside);
  return () => {
    writeFile(home.claudeSettings, settings);
    removeManaged();
    if (!moved) return;
    fs.rmSync(moved, { recursive: true, force: true });
    fs.renameSync(aside, moved);
  };
}

test('the scope gauge is 1 exactly where a session is captured', async () => {
  const install = await ClaudeCodeInstall.start({ settings: { CLAUDE_MEM_MAX_CONCURRENT_AGENTS: '1' } });
  onTestFinished(removeManaged);
  const shop = await install.repository('shop');
  const scrape = await install.exporter.serve();

  for (const [name, change] of Object.entries({ ...STOPS_CAPTURE, ...KEEPS_CAPTURE })) {
    const undo = applySwitch(install.home, change);
    const gauge = (await scrape()).value('plugin_enabled_globally');
    const isCaptured = await install.isCaptured(shop);
    const expected = name in KEEPS_CAPTURE;
    expect.soft({ isCaptured, gauge }, name).toEqual({ isCaptured: expected, gauge: Number(expected) });
    undo();
  }
});
