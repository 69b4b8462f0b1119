// One series for each failure and machine, which is all that a tile reads where the rules are loaded.
import { type Alert, SEVERITIES, type Severity } from '../checks/alert.js';
import { codeOf, verdictMetrics } from '../judge/verdicts.js';
import { machineAnd } from '../metrics/expression.js';

/** 1 for a machine that is being scraped, and 0 for one that was within the hold. */
export const AWAKE = 'instance:claude_mem_awake';
export const FAILURE_STATUS = 'instance_failure:claude_mem_status:max';

/** Added to a code of `check_status`, so that of two failing alerts the more severe wins. */
export const severityBonus = (severity: Severity): number => SEVERITIES.toReversed().indexOf(severity) / 10;

/** The exporter finds it failing, and no alert fires here: they run elsewhere, or have other thresholds. */
export const UNALERTED = codeOf('too_early') + 0.5;

/** Only an alert makes a failure fail, so that thresholds given to `generate` alone govern the tiles too. */
export function failureStatusRule(alerts: Alert[]): string {
  const byFailure = `by (${machineAnd(['failure'])})`;
  const alertsThatAre = (matchers: string) =>
    `group ${byFailure} (ALERTS{alertname=~"ClaudeMem.+", ${matchers}})`;
  const off = alerts.flatMap(({ name, isOn }) => (isOn ? [] : name));
  const gauge = verdictMetrics.status.name + (off.length > 0 ? `{alert!~"${off.join('|')}"}` : '');
  const [failing, unknown] = [codeOf('failing'), codeOf('unknown')];
  return [
    ...SEVERITIES.map(
      (severity) =>
        `${alertsThatAre(`alertstate="firing", severity="${severity}"`)} * ${failing + severityBonus(severity)}`,
    ),
    `max ${byFailure} (${gauge} == ${unknown})`,
    `${alertsThatAre('alertstate="pending"')} * ${codeOf('too_early')}`,
    `max ${byFailure} (${gauge} < ${failing} or ${gauge} - ${failing - UNALERTED})`,
    // Asleep, a failure keeps what it last showed, unless that was an alert which has since ended.
    `${FAILURE_STATUS} < ${failing} and on (${machineAnd()}) ${AWAKE} == 0`,
  ].join('\nor ');
}
