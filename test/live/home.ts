import fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { runProcess, scratchFolder } from '../support/scratch.js';
import { writeFile, writeScript } from './files.js';
import { BUN, CLAUDE } from './tools.js';

if (!process.env.LIVE_RELEASES)
  throw new Error('The real programs must run in isolation: use `npm run test:live`.');

// Set in the launcher, since claude-mem keeps such variables from its observer.
const NO_CALLS_HOME = 'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_TELEMETRY=1 DISABLE_AUTOUPDATER=1';

/** A user's home with the programs that claude-mem needs. The space in its name tests every command's quoting. */
export class Home {
  path = join(scratchFolder(), 'Ada Byron');
  bin = join(this.path, '.local/bin');
  claudeDir = join(this.path, '.claude');
  claudeSettings = join(this.claudeDir, 'settings.json');
  dataDir = join(this.path, '.claude-mem');
  settings = join(this.dataDir, 'settings.json');
  database = join(this.dataDir, 'claude-mem.db');
  environment = {
    HOME: this.path,
    PATH: `${this.bin}:${process.env.PATH}`,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    DO_NOT_TRACK: '1',
    CLAUDE_MEM_TELEMETRY: '0',
  };

  constructor({ registry, repository }) {
    writeScript(join(this.bin, 'claude'), `${NO_CALLS_HOME} exec ${CLAUDE} "$@"`);
    writeScript(join(this.bin, 'uvx'), `exec node ${join(import.meta.dirname, 'chroma-bridge.js')} "$@"`);
    writeScript(join(this.bin, 'uv'), 'echo uv 0.9.0');
    fs.symlinkSync(BUN, join(this.bin, 'bun'));
    writeFile(
      join(this.path, '.npmrc'),
      [`registry=${registry}`, 'audit=false', 'update-notifier=false'].join('\n'),
    );
    writeFile(
      join(this.path, '.gitconfig'),
      [
        '[user]',
        'name = Ada',
        'email = ada@localhost',
        `[url "file://${repository}"]`,
        'insteadOf = https://github.com/thedotmack/claude-mem.git',
        'insteadOf = git@github.com:thedotmack/claude-mem.git',
      ].join('\n'),
    );
  }

  /** Runs a program with no terminal. */
  run(command, words, cwd = this.path) {
    return runProcess(command, words, { cwd, env: this.environment, stdio: ['ignore', 'pipe', 'pipe'] });
  }

  /** Runs a line that must succeed, and gives its output. */
  async shell(line, cwd) {
    const { code, stdout, stderr } = await this.run('sh', ['-c', line], cwd);
    expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  }
}
