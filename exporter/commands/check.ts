import { CheckRecord, defaultRecordFile } from '../sources/record/record.js';
import { textReport } from './check-report.js';
import { type CheckOptions, type Verdict, runChecks, worst } from '../judge/verdicts.js';
import type { Config } from './config/config.js';
import { type Surroundings, createMonitor } from '../judge/monitor.js';
import { shellWord } from '../base/shell.js';
import { SECOND } from '../base/time.js';

/** From the start of the process, which leaves a second of the promised ten. */
const TIME_LIMIT = 9 * SECOND;
/** A running backfill stores a batch every few seconds. */
const SECOND_LOOK_WAIT = 5 * SECOND;
const EXIT_CODES = { ok: 0, not_applicable: 0, failing: 1, unknown: 3 };

export async function checkInstall(
  config: Config,
  surroundings: Surroundings,
  timing: Pick<CheckOptions, 'timeLimit' | 'wait'>,
): Promise<Verdict[]> {
  const { host, clock, log } = surroundings;
  // The report stays on this machine, so it names every project, and it says itself what could not be read.
  const projects = { limit: Infinity, names: 'keep', salt: '' } as const;
  const monitor = createMonitor({ ...config, projects }, { host, clock, log: () => undefined });
  const { dataDir, stateDir } = monitor.locations();
  const record = new CheckRecord(config.recordFile ?? defaultRecordFile(dataDir, host), clock(), log);
  const verdicts = await runChecks({
    alerts: config.alerts,
    collectors: config.collectors.map(({ name }) => name),
    scrape: monitor.scrape,
    record,
    folders: { data: shellWord(dataDir), state: shellWord(stateDir) },
    clock,
    ...timing,
  });
  record.save();
  return verdicts;
}

export async function check(
  config: Config,
  surroundings: Surroundings,
  asJson: boolean,
): Promise<{ output: string; exitCode: number }> {
  const checks = await checkInstall(config, surroundings, {
    timeLimit: TIME_LIMIT - performance.now(),
    wait: SECOND_LOOK_WAIT,
  });
  const hasColour = process.stdout.isTTY && process.stdout.hasColors();
  return {
    output: asJson ? `${JSON.stringify({ checks }, undefined, 2)}\n` : textReport(checks, hasColour),
    exitCode: EXIT_CODES[worst(checks.map(({ status }) => status))],
  };
}
