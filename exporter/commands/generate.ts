import { join } from 'node:path';
import { attempt } from '../base/errors.js';
import { dashboardFiles } from '../grafana/all.js';
import { NOTIFICATION_TEMPLATE, alertmanagerConfig } from '../prometheus/alertmanager.js';
import { RULES_FILE, rulesFile } from '../prometheus/rules-file.js';
import { MIB, readText } from '../sources/host/files.js';
import { runbookHtml, runbookMarkdown } from '../web/runbooks.js';
import type { Config } from './config/config.js';
import { writeFile } from './write-file.js';

/** The rules, the dashboards and Alertmanager's files, by their paths below `folder`. */
export function monitoringFiles(
  { alerts, rules }: Config,
  folder: string,
  alertmanager: string,
): Map<string, string> {
  const routing = `${alertmanager}/alertmanager.yml`;
  return new Map([
    [RULES_FILE, rulesFile(alerts, rules)],
    ...dashboardFiles(alerts, rules),
    [
      routing,
      alertmanagerConfig(
        alerts,
        attempt(() => readText(join(folder, routing), MIB)),
      ),
    ],
    [`${alertmanager}/claude-mem.tmpl`, NOTIFICATION_TEMPLATE],
  ]);
}

export function generate(config: Config, folder: string): string {
  const files = monitoringFiles(config, folder, 'alertmanager');
  for (const alert of config.alerts) {
    files.set(`runbooks/${alert.name}.md`, runbookMarkdown(alert));
    files.set(`runbooks/${alert.name}.html`, runbookHtml(alert, '../'));
  }
  for (const [name, content] of files) writeFile(join(folder, name), content, '--out');
  return `Wrote ${RULES_FILE}, alertmanager/, dashboards/ and runbooks/ in ${folder}\n`;
}
