import { Command, Option } from 'commander';
import { COLLECTORS } from '../collectors/all.js';
import type { Flags } from './config/inputs.js';
import { OPTIONS, type Option as Setting, VARIABLE_PREFIX } from './config/options.js';
import { PROGRAM, VERSION } from '../base/package.js';

export type Invocation = { flags: Flags; onlyChecksConfig: boolean } & (
  | { command: 'serve' | 'demo' }
  | { command: 'check'; json?: boolean }
  | { command: 'generate'; out: string }
  | { command: 'service'; manager?: 'systemd' | 'launchd' }
);

function addSettings(program: Command): void {
  program.option('--config.file <path>', 'YAML file with any of these settings, and alert thresholds');
  program.option('--config.check', 'Check the configuration and exit');
  for (const [name, { help, fallback }] of Object.entries<Setting>(OPTIONS)) {
    program.option(`--${name} <value>`, fallback ? `${help} (default: ${fallback})` : help);
  }
  for (const { name, reads, isOptIn } of COLLECTORS) {
    // The help shows only the flag that changes the default.
    program.addOption(new Option(`--collector.${name}`, `Also read ${reads}`).hideHelp(!isOptIn));
    program.addOption(
      new Option(`--no-collector.${name}`, `Do not read ${reads}`).hideHelp(isOptIn ?? false),
    );
  }
}

/** Throws a CommanderError for wrong usage, and after printing the help or the version. */
export function parseArguments(words: string[]): Invocation {
  const program = new Command(PROGRAM)
    .description("Makes claude-mem's silent failures loud.")
    .version(VERSION)
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError(`Run \`${PROGRAM} --help\` for the commands and flags.`)
    .addHelpText('after', `\nFlags beat ${VARIABLE_PREFIX}* variables, which beat the file.`)
    .helpCommand(true)
    .exitOverride();
  addSettings(program);

  let chosen: Command | undefined;
  const command = (name: string, description: string) =>
    program
      .command(name)
      .description(description)
      .action((_options, self: Command) => void (chosen = self));
  command('serve', 'Serve the metrics (the default)');
  command('check', 'Print one verdict per failure; exit 0 all well, 1 a failure, 3 could not tell').option(
    '--json',
    'Print JSON',
  );
  command('demo', 'Serve a made-up install that has all six failures');
  command('generate', 'Write the rules, dashboards and runbooks with your thresholds').requiredOption(
    '--out <folder>',
    'Where to write',
  );
  command(
    'service',
    'Print a systemd user unit or a launchd agent that runs `serve` with these flags',
  ).addOption(new Option('--manager <name>', "Default: this system's").choices(['systemd', 'launchd']));
  program.allowExcessArguments().action(() => {
    const commands = program.commands.map((known) => known.name()).join(', ');
    if (program.args[0])
      program.error(`error: unknown command '${program.args[0]}'. The commands are ${commands}.`);
  });
  program.parse(words, { from: 'user' });

  const given = program.opts<Flags>();
  const all: Flags = Object.fromEntries(
    program.options.map((option) => [option.name().replace(/^no-/, ''), given[option.attributeName()]]),
  );
  const { 'config.check': onlyChecksConfig, ...flags } = all;
  return {
    ...chosen?.opts(),
    command: chosen?.name() ?? 'serve',
    flags,
    onlyChecksConfig: onlyChecksConfig === true,
  } as Invocation;
}
