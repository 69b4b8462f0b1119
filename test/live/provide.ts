// Fetches what the live tests run, while there is still a network, and prints the releases.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { program } from '../support/programs.js';
import { BUN, CHROMA_ADDON, NEWER_GLIBC, TOOLS, releaseFolder } from './tools.js';

// Bun and Chroma as their makers publish them, and the two packages that claude-mem's bundle leaves out.
const PACKAGES = [
  '@oven/bun-linux-x64@1',
  'chromadb-js-bindings-linux-x64-gnu@1.3.4',
  'zod@4',
  'shell-quote@1',
];

const run = (command, ...words) =>
  execFileSync(command, words, { cwd: TOOLS, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim();

fs.mkdirSync(TOOLS, { recursive: true });
if (!fs.existsSync(BUN)) {
  fs.writeFileSync(join(TOOLS, 'package.json'), '{}');
  run('npm', 'install', '--silent', '--ignore-scripts', ...PACKAGES);
}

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

const releases = ['13.9.3', '13.15.0', run('npm', 'view', 'claude-mem', 'version')];
for (const version of releases.filter((one) => !fs.existsSync(join(releaseFolder(one), 'plugin')))) {
  const tarball = run('npm', 'pack', '--silent', `claude-mem@${version}`);
  fs.mkdirSync(releaseFolder(version), { recursive: true });
  run('tar', '--extract', '--file', tarball, '--directory', releaseFolder(version), '--strip-components=1');
  fs.rmSync(join(TOOLS, tarball));
}
console.log(releases.join(' '));
