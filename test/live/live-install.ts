import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { HOUR } from '../../exporter/base/time.js';
import { Machine } from '../support/machine.js';
import { eventually, freePort, runProcess, startServer } from '../support/scratch.js';
import { BUN } from './tools.js';

if (!process.env.LIVE_RELEASES)
  throw new Error('A real worker must run in isolation: use `npm run test:live`.');

export const [BROKEN, ...SOUND] = process.env.LIVE_RELEASES.split(' ');

/** Answers as an observer would, going by a mark in the last message. */
function scriptedModel(install) {
  return startServer(async (request, response) => {
    const { content } = (await json(request)).messages.at(-1);
    if (install.isLoggedOut) return response.writeHead(401).end('{"error":{"message":"login expired"}}');
    const unique = randomUUID();
    let reply = 'Understood.';
    if (content.includes('MARK_SUMMARY'))
      reply = `<summary><request>${unique}</request><learned>Much</learned></summary>`;
    if (content.includes('MARK_TOOL')) {
      install.observationsMade++;
      reply = `<observation><type>change</type><title>${unique}</title><facts><fact>A fact</fact></facts><narrative>${unique}</narrative></observation>`;
    }
    response
      .setHeader('content-type', 'application/json')
      .end(
        JSON.stringify({ model: 'scripted', choices: [{ message: { role: 'assistant', content: reply } }] }),
      );
  });
}

/** A real claude-mem in a scratch home. The exporter finds its worker unaided. */
export class LiveInstall {
  isLoggedOut = false;
  observationsMade = 0;

  static async start(version) {
    const install = new LiveInstall();
    const machine = (install.machine = await Machine.empty());
    const port = await freePort();
    install.url = `http://127.0.0.1:${port}`;
    machine.worker.url = undefined;
    // Rows written in the next minutes are then no longer recent.
    machine.now += 2 * HOUR;
    machine.writeSettings({
      CLAUDE_MEM_WORKER_PORT: String(port),
      CLAUDE_MEM_PROVIDER: 'openrouter',
      CLAUDE_MEM_OPENROUTER_BASE_URL: (await scriptedModel(install)).url,
      CLAUDE_MEM_OPENROUTER_MODEL: 'scripted',
      CLAUDE_MEM_OPENROUTER_API_KEY: 'unused',
    });
    const bin = join(machine.home, 'bin');
    for (const [name, script] of Object.entries({ uvx: 'chroma-bridge.js', npx: 'npx.js' })) {
      machine.write(join(bin, name), `#!/bin/sh\nexec node ${join(import.meta.dirname, script)} "$@"\n`);
      fs.chmodSync(join(bin, name), 0o755);
    }
    fs.symlinkSync(BUN, join(bin, 'bun'));
    install.environment = {
      PATH: `${bin}:${process.env.PATH}`,
      HOME: machine.home,
      LIVE_RELEASES: process.env.LIVE_RELEASES,
      DO_NOT_TRACK: '1',
      CLAUDE_MEM_TELEMETRY: '0',
    };
    onTestFinished(() => install.shell('npx claude-mem stop'));
    await install.run(`npx claude-mem@${version} install`);
    return install;
  }

  async shell(command) {
    const { code, stdout, stderr } = await runProcess('sh', ['-c', command], {
      cwd: this.machine.home,
      env: this.environment,
    });
    expect(code, `${command}: ${stdout}${stderr}`).toBe(0);
  }

  /** Runs a command that leaves a worker running, and waits until that is ready. */
  async run(command) {
    await this.shell(command);
    await eventually(async () => expect((await fetch(`${this.url}/api/readiness`)).status).toBe(200));
  }

  /** Runs the first command of a failing verdict's fix, which must stand in its runbook too. */
  async applyFix({ alert, status, fix }) {
    expect(status).toBe('failing');
    const [, command] = /`(.*?)`/.exec(fix);
    const runbook = fs.readFileSync(join(import.meta.dirname, `../../docs/runbooks/${alert}.md`), 'utf8');
    expect(runbook).toContain(command.replaceAll(this.machine.home, '~'));
    await this.run(command);
  }

  setEmbedderDown(isDown) {
    const flag = join(this.machine.home, 'embedder-down');
    if (isDown) fs.writeFileSync(flag, '');
    else fs.rmSync(flag);
  }

  async post(route, body) {
    const response = await fetch(`${this.url}/api/sessions/${route}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    await response.arrayBuffer();
  }

  /** Sends what Claude Code's hooks would. */
  async beginSession(project) {
    const contentSessionId = randomUUID();
    const cwd = join(this.machine.home, 'code', project);
    fs.mkdirSync(cwd, { recursive: true });
    await this.post('init', { contentSessionId, project, prompt: `Do ${contentSessionId}` });
    return {
      useTool: () =>
        this.post('observations', {
          contentSessionId,
          cwd,
          tool_name: 'Edit',
          tool_input: { edit: randomUUID() },
          tool_response: { text: 'MARK_TOOL' },
        }),
      end: () => this.post('summarize', { contentSessionId, last_assistant_message: 'MARK_SUMMARY' }),
    };
  }

  /** By the worker's own count. */
  async stored() {
    return (await (await fetch(`${this.url}/api/stats`)).json()).database;
  }

  /** One prompt, some observations and a summary, all stored by the time it returns. */
  async session(project, observations) {
    const before = await this.stored();
    const { useTool, end } = await this.beginSession(project);
    for (let made = 1; made <= observations; made++) {
      await useTool();
      await eventually(async () =>
        expect((await this.stored()).observations).toBe(before.observations + made),
      );
    }
    await end();
    await eventually(async () => expect((await this.stored()).summaries).toBe(before.summaries + 1));
  }
}
