// A runbook is written by hand, but for its thresholds, its causes and its repairs, which are the alert's own.
import fs from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { PACKAGE_ROOT } from '../base/package.js';
import { type Alert, firesWhen } from '../checks/alert.js';
import { type Repair, adviceOf } from '../checks/repairs/repair.js';
import { USUAL_SETUP } from '../sources/setup.js';
import { Html, LINKS_BELOW_HERE, markup, page, table } from './html.js';

export const RUNBOOK_FOLDER = join('docs', 'runbooks');

const CONDITIONS = /^\*\*Fires when\*\*.*\n(\n?(- .*|\*\*.+ when\*\*.*)\n)*/m;

function repairSection(repair: Repair): string[] {
  const { title, when, confirm, untried } = repair;
  const { commands, note } = adviceOf(repair, USUAL_SETUP);
  return [
    `### ${title}`,
    [when && `${when}.`, note, untried].filter(Boolean).join(' '),
    ...commands.map((command) => `\`\`\`sh\n${command}\n\`\`\``),
    `**To see that it took:** ${typeof confirm === 'string' ? confirm : `\`fix\` shows "${confirm[0]}" before and after.`}`,
  ];
}

function mitigation({ causes, repairs }: Alert): string {
  const all = [...new Set(repairs.map(({ repair }) => repair))];
  const own = all.filter(
    (repair) => !all.some((other) => !other.when && other.includes?.(USUAL_SETUP).includes(repair)),
  );
  const links = causes.map(({ alert }) => `[${alert}](${alert}.md)`);
  const paragraphs = [
    links.length > 0
      ? `If one of these fires too, it is the cause, and comes first: ${links.join(', ')}.`
      : '',
    ...own.flatMap(repairSection),
  ];
  return paragraphs.filter(Boolean).join('\n\n');
}

export function runbookMarkdown(alert: Alert): string {
  const conditions = firesWhen(alert).map(
    ({ lead, lines }) => `${lead}\n\n${lines.map((line) => `- ${line}\n`).join('')}`,
  );
  return fs
    .readFileSync(join(PACKAGE_ROOT, RUNBOOK_FOLDER, `${alert.name}.md`), 'utf8')
    .replace(CONDITIONS, () => conditions.join('\n'))
    .replace(/^## Mitigation\n.*/ms, () => `## Mitigation\n\n${mitigation(alert)}\n`);
}

/** Only the exporter has a status page above its runbooks: a folder that `generate` wrote may lie anywhere. */
function document(title: string, body: Html, isServed: boolean): string {
  const up = isServed && markup`<a href="../">Is my memory working?</a> › `;
  return page(
    title,
    markup`<nav>${up}<a href="index.html">Runbooks</a></nav>\n<main class="runbook">${body}</main>`,
  );
}

export function runbookHtml(alert: Alert, { isServed }: { isServed: boolean }): string {
  const body = marked(runbookMarkdown(alert), { async: false });
  return document(alert.name, new Html(body.replace(/(href="ClaudeMem\w+)\.md"/g, '$1.html"')), isServed);
}

export function runbookIndex(alerts: Alert[], { isServed }: { isServed: boolean }): string {
  const rows = alerts.map(({ failure, name, summary }) => [
    failure,
    markup`<a href="${name}.html">${name}</a><br>${summary}`,
  ]);
  return document(
    'Runbooks',
    markup`<h1>Runbooks</h1>${table(['Failure', 'Alert'], rows)}${LINKS_BELOW_HERE}`,
    isServed,
  );
}
