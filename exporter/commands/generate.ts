import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { rulesFile } from '../prometheus/rules-file.js';
import { dashboardFiles } from '../grafana/all.js';
import type { Config } from './config/config.js';
import { UsageError, errorCode } from '../base/errors.js';
import { runbookHtml, runbookMarkdown } from '../web/runbooks.js';

export const RULES_FILE = 'alerts/claude-mem.rules.yml';

/** The rules and dashboards, by their paths in this repository and in `--out`. */
export function monitoringFiles({ alerts, rules }: Config): Map<string, string> {
  return new Map([[RULES_FILE, rulesFile(alerts, rules)], ...dashboardFiles(alerts, rules)]);
}

export async function generate(config: Config, folder: string): Promise<string> {
  const files = monitoringFiles(config);
  for (const alert of config.alerts) {
    files.set(`runbooks/${alert.name}.md`, runbookMarkdown(alert));
    files.set(`runbooks/${alert.name}.html`, await runbookHtml(alert));
  }
  for (const [name, content] of files) {
    const path = join(folder, name);
    try {
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.writeFileSync(path, content);
    } catch (error) {
      throw new UsageError(
        `cannot write ${path} (${errorCode(error)}). Give --out a folder that you can write to.`,
      );
    }
  }
  return `Wrote ${RULES_FILE}, dashboards/ and runbooks/ in ${folder}\n`;
}
