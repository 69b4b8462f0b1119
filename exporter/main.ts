#!/usr/bin/env node
import './base/frugal-heap.js';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CommanderError } from 'commander';
import { type Invocation, parseArguments } from './commands/arguments.js';
import { loadConfig } from './commands/config/config.js';
import { UsageError } from './base/errors.js';
import { readWebConfig } from './web/web-config.js';
import { createLog } from './base/log.js';
import { PROGRAM } from './base/package.js';
import { thisHost } from './sources/locations.js';

const EXIT_USAGE = 2;
const EXIT_COULD_NOT_TELL = 3;

interface Result {
  output?: string;
  /** Undefined for a command that goes on serving. */
  exitCode?: number;
}

function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));
}

// Commands load on demand: `serve` should not carry the dashboard builder, nor `check` the web server.
async function run(invocation: Invocation): Promise<Result> {
  const host = thisHost();
  const config = loadConfig(invocation.flags, host.environment);
  const surroundings = { host, clock: Date.now, log: createLog(config.log) };
  const script = fileURLToPath(import.meta.url);

  if (invocation.onlyChecksConfig) {
    readWebConfig(config.web.configFile);
    return { output: 'The configuration is valid.\n', exitCode: 0 };
  }
  switch (invocation.command) {
    case 'serve': {
      exitOnSignals();
      const { serve } = await import('./commands/serve.js');
      await serve(config, surroundings);
      return {};
    }
    case 'demo': {
      exitOnSignals();
      const { demo } = await import('./commands/demo.js');
      return { output: await demo(config, surroundings, [process.execPath, script]) };
    }
    case 'check': {
      const { check } = await import('./commands/check.js');
      return check(config, surroundings, invocation.json ?? false);
    }
    case 'generate': {
      const { generate } = await import('./commands/generate.js');
      return { output: await generate(config, resolve(invocation.out)), exitCode: 0 };
    }
    case 'service': {
      const { service } = await import('./commands/service.js');
      const { unit, advice } = service(invocation.flags, invocation.manager, host, {
        node: process.execPath,
        script,
      });
      process.stderr.write(advice);
      return { output: unit, exitCode: 0 };
    }
  }
}

function report(error: unknown): Result {
  if (error instanceof CommanderError) return { exitCode: error.exitCode === 0 ? 0 : EXIT_USAGE };
  if (error instanceof UsageError) {
    process.stderr.write(`${PROGRAM}: ${error.message}\n`);
    return { exitCode: EXIT_USAGE };
  }
  console.error(error);
  // Node's own exit code, 1, would read as a verdict.
  return { exitCode: EXIT_COULD_NOT_TELL };
}

// A reader that has gone, as `head` does, is no reason to crash.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

const main = async () => run(parseArguments(process.argv.slice(2)));
const { output = '', exitCode } = await main().catch(report);
// The exit waits for the text to be out, but not for background reads.
process.stdout.write(output, () => {
  if (exitCode !== undefined) process.exit(exitCode);
});
