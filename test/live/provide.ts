// Fetches what the live tests run, while there is still a network, and prints the releases.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { program } from '../support/programs.js';
import { editJson, writeFile } from './files.js';
import {
  BUN,
  CHROMA_ADDON,
  CLAUDE,
  CLAUDE_CODE_FOLDER,
  CLAUDE_CODE_VERSION,
  NEWER_GLIBC,
  RELEASES,
  TOOLS,
  ZOD_VERSION,
  marketplaceOf,
  tarballOf,
} from './tools.js';

const run = (command, ...words) =>
  execFileSync(command, words, { cwd: TOOLS, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim();

const npmInstall = (folder, ...packages) =>
  run('npm', 'install', '--silent', '--ignore-scripts', '--prefix', folder, ...packages);

const npmPack = (spec) => join(TOOLS, run('npm', 'pack', '--silent', spec));

/** Of some hundred packages, mostly parsers, the worker needs only zod, so the tests' registry holds no other. */
function keepOnlyZod(release) {
  fs.rmSync(join(release, 'plugin/bun.lock'), { force: true });
  for (const manifest of ['package.json', 'plugin/package.json'])
    editJson(join(release, manifest), { dependencies: { zod: ZOD_VERSION }, devDependencies: {} });
}

/** npm's package lacks only the catalogue to be the repository that Claude Code clones. */
function makeMarketplace(release, version) {
  const plugins = [{ name: 'claude-mem', version, source: './plugin' }];
  writeFile(
    join(release, '.claude-plugin/marketplace.json'),
    JSON.stringify({ name: 'thedotmack', owner: { name: 'Test' }, plugins }),
  );
  const git = (...words) =>
    run('git', '-C', release, '-c', 'user.name=Test', '-c', 'user.email=test@localhost', ...words);
  git('init', '--quiet', '--initial-branch=main');
  git('add', '--force', '.claude-plugin', 'plugin', 'package.json');
  git('commit', '--quiet', '--no-gpg-sign', '--no-verify', '--message', version);
  git('clone', '--quiet', '--bare', '.', marketplaceOf(version));
}

function provideRelease(version) {
  const [original, release] = [npmPack(`claude-mem@${version}`), join(TOOLS, 'package')];
  fs.rmSync(release, { recursive: true, force: true });
  run('tar', '--extract', '--file', original);
  keepOnlyZod(release);
  run('tar', '--create', '--gzip', '--file', tarballOf('claude-mem', version), 'package');
  makeMarketplace(release, version);
  for (const path of [original, release]) fs.rmSync(path, { recursive: true });
}

for (const name of ['git', 'sqlite3', 'tmux']) program(name);

const zod = tarballOf('zod', ZOD_VERSION);
fs.mkdirSync(dirname(zod), { recursive: true });
if (!fs.existsSync(zod)) fs.renameSync(npmPack(`zod@${ZOD_VERSION}`), zod);
if (!fs.existsSync(BUN))
  npmInstall(TOOLS, '@oven/bun-linux-x64@1', 'chromadb-js-bindings-linux-x64-gnu@1.3.4');
if (!fs.existsSync(CLAUDE))
  npmInstall(CLAUDE_CODE_FOLDER, `@anthropic-ai/claude-code@${CLAUDE_CODE_VERSION}`);

const chromaLoads =
  spawnSync(process.execPath, ['-e', 'require(process.argv[1])', CHROMA_ADDON]).status === 0;
if (!chromaLoads && !fs.existsSync(NEWER_GLIBC)) {
  const micromamba = program(
    'micromamba',
    "its own installer, or use a system with glibc 2.39, which Chroma's build needs",
  );
  run(
    micromamba,
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    NEWER_GLIBC,
    '--channel',
    'conda-forge',
    'sysroot_linux-64=2.39',
  );
}

for (const version of RELEASES) if (!fs.existsSync(marketplaceOf(version))) provideRelease(version);
console.log(RELEASES.join(' '));
