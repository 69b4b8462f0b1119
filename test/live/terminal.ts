import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect } from 'vitest';
import { SECOND } from '../../exporter/base/time.js';
import { eventually } from '../support/scratch.js';

const ANSWER_SIGN = /^●/m;

/** An interactive Claude Code, in a tmux server of its own. */
export class Terminal {
  static async open(home, cwd, flags) {
    const terminal = Object.assign(new Terminal(), { home, socket: join(home.path, '..', randomUUID()) });
    await terminal.#tmux('new-session', '-d', '-x', '200', '-y', '60', '-c', cwd, `claude ${flags}`);
    await terminal.shows('❯');
    return terminal;
  }

  #tmux(...words) {
    return this.home.run('tmux', ['-S', this.socket, ...words]);
  }

  async screen() {
    return (await this.#tmux('capture-pane', '-p')).stdout;
  }

  shows(words) {
    return eventually(async () => expect(await this.screen()).toContain(words));
  }

  /** What stands in the input box, which is the last line to begin with the prompt sign. */
  async #typed() {
    return [...(await this.screen()).matchAll(/^❯(.*)$/gm)].at(-1)?.[1].trim() ?? '';
  }

  /** Keys that arrive while Claude Code is busy drawing can be lost, so each stage is repeated until it shows. */
  async enter(line) {
    await eventually(async () => {
      await this.#tmux('send-keys', 'C-u');
      await this.#tmux('send-keys', '-l', line);
      await eventually(
        async () => expect(await this.#typed(), await this.screen()).toContain(line),
        5 * SECOND,
      );
    });
    await eventually(async () => {
      await this.#tmux('send-keys', 'Enter');
      await eventually(async () => expect(await this.#typed()).not.toContain(line), 5 * SECOND);
    });
  }

  async clear() {
    await this.enter('/clear');
    await eventually(async () => expect(await this.screen()).not.toMatch(ANSWER_SIGN));
  }

  async close() {
    await this.enter('/exit');
    await eventually(async () => expect((await this.#tmux('has-session')).code).not.toBe(0));
  }
}
