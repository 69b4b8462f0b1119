// Takes the place of `npx`, since there is no network. `claude-mem start`, `stop` and `restart` run the installed
// release's own command. `claude-mem@VERSION install` only puts that release's files in place and restarts it.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { TOOLS, releaseFolder } from './tools.js';

const [spec, command] = process.argv.slice(2);
const claudeDir = join(process.env.HOME, '.claude');
const marketplace = join(claudeDir, 'plugins/marketplaces/thedotmack');

const runOwn = (word) =>
  spawnSync(process.execPath, [join(marketplace, 'dist/npx-cli/index.js'), word], { stdio: 'inherit' })
    .status;

function install(version) {
  if (fs.existsSync(marketplace)) runOwn('stop');
  const installPath = join(claudeDir, 'plugins/cache/thedotmack/claude-mem', version);
  fs.rmSync(marketplace, { recursive: true, force: true });
  fs.cpSync(releaseFolder(version), marketplace, { recursive: true });
  fs.cpSync(join(marketplace, 'plugin'), installPath, { recursive: true });
  for (const folder of [join(marketplace, 'plugin'), installPath])
    fs.symlinkSync(join(TOOLS, 'node_modules'), join(folder, 'node_modules'));
  const key = 'claude-mem@thedotmack';
  fs.writeFileSync(
    join(claudeDir, 'plugins/installed_plugins.json'),
    JSON.stringify({ version: 2, plugins: { [key]: [{ scope: 'user', version, installPath }] } }),
  );
  fs.writeFileSync(join(claudeDir, 'settings.json'), JSON.stringify({ enabledPlugins: { [key]: true } }));
  return runOwn('start');
}

const version = spec.split('@')[1]?.replace('latest', process.env.LIVE_RELEASES.split(' ').at(-1));
process.exitCode = command === 'install' ? install(version) : runOwn(command);
