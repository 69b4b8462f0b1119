// Windows's own build of Node, under Wine. That is not NTFS, PowerShell or Task Scheduler.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { program } from '../support/programs.js';
import { scratchFolder, startProcess } from '../support/scratch.js';

const NODE_VERSION = '22.22.2';
const TOOLS = join(PACKAGE_ROOT, '.tools/windows');
const NODE_FOLDER = join(TOOLS, `node-${NODE_VERSION}`);
const DRIVER = 'better-sqlite3-prebuilt';
const WINE = {
  PATH: process.env.PATH,
  HOME: TOOLS,
  WINEPREFIX: join(TOOLS, 'prefix'),
  WINEDEBUG: '-all',
  // Or Wine would offer to download .NET and a browser.
  WINEDLLOVERRIDES: 'mscoree,mshtml=',
  LC_ALL: 'C.UTF-8',
};

export const windowsPath = (path) => `Z:${path.replaceAll('/', '\\')}`;
export const NODE = windowsPath(join(NODE_FOLDER, 'node.exe'));
export const MAIN = windowsPath(join(PACKAGE_ROOT, 'dist/exporter/main.js'));

const wine = (name, ...words) =>
  execFileSync(program(name, 'sudo apt-get install wine wine64'), words, { env: WINE, stdio: 'ignore' });

/** Fetches what is missing, and keeps Wine running until the returned function is called. */
export function startWine() {
  fs.mkdirSync(WINE.WINEPREFIX, { recursive: true });
  if (!fs.existsSync(join(NODE_FOLDER, 'node.exe'))) {
    const words = [
      'create',
      '--yes',
      '--quiet',
      '--no-deps',
      '--platform',
      'win-64',
      '--prefix',
      NODE_FOLDER,
    ];
    execFileSync(program('micromamba', 'its own installer'), [
      ...words,
      '--channel',
      'conda-forge',
      `nodejs==${NODE_VERSION}`,
    ]);
  }
  // Under Node 20, npm leaves out the driver that this Node needs.
  const { version } = JSON.parse(fs.readFileSync(join(PACKAGE_ROOT, 'package-lock.json'))).packages[
    `node_modules/${DRIVER}`
  ];
  if (!fs.existsSync(join(TOOLS, 'node_modules', DRIVER))) {
    execFileSync('npm', [
      'install',
      '--silent',
      '--ignore-scripts',
      '--prefix',
      TOOLS,
      `${DRIVER}@npm:better-sqlite3@${version}`,
    ]);
  }
  wine('wineserver', '--persistent');
  // A new prefix says Windows 7, which Node refuses.
  wine('wine', 'winecfg', '-v', 'win10');
  return () => void wine('wineserver', '--kill');
}

/** Wine overwrites some variables from its registry, so they are set inside Node, as is the clock. */
function preamble({ home, now }, variables) {
  const profile = { USERPROFILE: windowsPath(home), LOCALAPPDATA: windowsPath(join(home, 'AppData/Local')) };
  const file = join(scratchFolder(), 'preamble.mjs');
  fs.writeFileSync(
    file,
    `Object.assign(process.env, ${JSON.stringify({ ...profile, ...variables })});
    const [realNow, ahead] = [Date.now, ${Math.abs(now - Date.now()) > 600_000 ? now - Date.now() : 0}];
    Date.now = () => realNow() + ahead;`,
  );
  return pathToFileURL(file).href.replace('file://', 'file:///Z:');
}

/** Node cannot open a Linux pipe under Wine, so its output goes through files. */
export function startNode(machine, words, variables) {
  const files = ['stdout', 'stderr'].map((name) => join(scratchFolder(), name));
  const descriptors = files.map((file) => fs.openSync(file, 'w'));
  const { child, closed } = startProcess(
    program('wine'),
    [NODE, '--import', preamble(machine, variables), ...words],
    {
      cwd: machine.home,
      env: { ...WINE, NODE_PATH: windowsPath(join(TOOLS, 'node_modules')) },
      stdio: ['ignore', ...descriptors],
    },
  );
  descriptors.forEach((descriptor) => fs.closeSync(descriptor));
  return {
    child,
    closed,
    get stdout() {
      return fs.readFileSync(files[0], 'utf8');
    },
    get stderr() {
      return fs.readFileSync(files[1], 'utf8');
    },
  };
}

export async function runNode(...input) {
  const started = startNode(...input);
  const [code] = await started.closed;
  return { code, stdout: started.stdout, stderr: started.stderr };
}
