#!/usr/bin/env node
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CommanderError } from 'commander';
import { type Invocation, parseArguments } from './cli.js';
import { loadConfig } from './config/config.js';
import { UsageError } from './errors.js';
import { readWebConfig } from './http/web-config.js';
import { createLog } from './log.js';
import { PROGRAM } from './package.js';
import { thisHost } from './sources/locations.js';

const EXIT_USAGE = 2;
const EXIT_COULD_NOT_TELL = 3;

/** Exits once the text is out, without waiting for background reads. */
function finish(output: string, exitCode = 0): void {
  process.stdout.write(output, () => process.exit(exitCode));
}

function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));
}

// Commands load on demand: `serve` should not carry the dashboard builder, nor `check` the web server.
async function run(invocation: Invocation): Promise<void> {
  const host = thisHost();
  const config = loadConfig(invocation.flags, host.environment);
  const surroundings = { host, clock: Date.now, log: createLog(config.log) };
  const script = fileURLToPath(import.meta.url);

  if (invocation.onlyChecksConfig) {
    readWebConfig(config.web.configFile);
    return finish('The configuration is valid.\n');
  }
  switch (invocation.command) {
    case 'serve': {
      exitOnSignals();
      await (await import('./commands/serve.js')).serve(config, surroundings);
      return;
    }
    case 'demo': {
      exitOnSignals();
      const { demo } = await import('./commands/demo.js');
      process.stdout.write(await demo(config, surroundings, [process.execPath, script]));
      return;
    }
    case 'check': {
      const { check } = await import('./commands/check.js');
      const { output, exitCode } = await check(config, surroundings, invocation.json ?? false);
      return finish(output, exitCode);
    }
    case 'generate': {
      const { generate } = await import('./commands/generate.js');
      return finish(await generate(config, resolve(invocation.out)));
    }
    case 'service': {
      const { service } = await import('./commands/service.js');
      const { unit, advice } = service(invocation.flags, invocation.manager, host, {
        node: process.execPath,
        script,
      });
      process.stderr.write(advice);
      return finish(unit);
    }
  }
}

// A reader that has gone, as `head` does, is no reason to crash.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

try {
  await run(parseArguments(process.argv.slice(2)));
} catch (error) {
  if (error instanceof CommanderError) {
    finish('', error.exitCode === 0 ? 0 : EXIT_USAGE);
  } else if (error instanceof UsageError) {
    process.stderr.write(`${PROGRAM}: ${error.message}\n`);
    finish('', EXIT_USAGE);
  } else {
    // Node's own exit code, 1, would read as a verdict.
    console.error(error);
    finish('', EXIT_COULD_NOT_TELL);
  }
}
