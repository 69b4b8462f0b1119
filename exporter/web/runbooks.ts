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
const MOST_LINKED_STEPS = 3;

/** In a runbook's order. One that the usual repair includes is left out. */
function repairsOf({ repairs }: Alert): Repair[] {
  const all = [...new Set(repairs.map(({ repair }) => repair))];
  return all.filter(
    (repair) => !all.some((other) => !other.when && other.includes?.(USUAL_SETUP).includes(repair)),
  );
}

const linkTo = (name: string, text = name) => `[${text}](${name}.md)`;
const sentences = (...parts: (string | undefined)[]) => parts.filter(Boolean).join(' ');

function conditions(alert: Alert): string {
  const lists = firesWhen(alert).map(({ lead, lines }) =>
    lines.length === 1
      ? `${lead.replace(/:$/, '')} ${lines.join()}.`
      : `${lead}\n\n${lines.map((line) => `- ${line}`).join('\n')}`,
  );
  return `${lists.join('\n\n')}\n`;
}

/** `fix` shows its own figures, so only a check in words is printed: once, where several steps share it. */
function stepsInFull(repairs: Repair[]): string[] {
  const checks = repairs.flatMap(({ confirm }) => (typeof confirm === 'string' ? confirm : []));
  const common = checks.find((check, place) => checks.indexOf(check) < place);
  const steps = repairs.flatMap((repair) => {
    const { title, when, confirm, untried } = repair;
    const { commands, note } = adviceOf(repair, USUAL_SETUP);
    return [
      `### ${title}`,
      sentences(when && `${when}.`, note, untried),
      ...commands.map((command) => `\`\`\`sh\n${command}\n\`\`\``),
      ...(typeof confirm === 'string' && confirm !== common ? [`**To confirm:** ${confirm}`] : []),
    ];
  });
  return [...(common ? [`**To confirm a step below:** ${common}`] : []), ...steps];
}

function stepInBrief(repair: Repair, home: string): string {
  const command = adviceOf(repair, USUAL_SETUP).commands.map((line) => `\`${line}\``);
  return `- ${sentences(`${linkTo(home, repair.title)}.`, repair.when && `${repair.when}.`, ...command)}`;
}

/** A step that several alerts share is explained in the first one's runbook, and where it is the usual or only step. */
function mitigation(alert: Alert, alerts: Alert[]): string {
  const repairs = repairsOf(alert);
  const firstWith = (...wanted: Repair[]) =>
    (alerts.find((other) => wanted.every((repair) => repairsOf(other).includes(repair))) ?? alert).name;
  const isOwn = (repair: Repair) =>
    repairs.length === 1 ||
    firstWith(repair) === alert.name ||
    alert.repairs.some((choice) => choice.repair === repair && !choice.where);
  const shared = repairs.filter((repair) => !isOwn(repair));
  const links =
    shared.length > MOST_LINKED_STEPS && firstWith(...shared) !== alert.name
      ? `See ${linkTo(firstWith(...shared))}.`
      : shared.map((repair) => stepInBrief(repair, firstWith(repair))).join('\n');
  const causes = alert.causes.map((cause) => linkTo(cause.alert));
  return [
    causes.length > 0 && `If any of these fires too, mend it first: ${causes.join(', ')}.`,
    ...stepsInFull(repairs.filter(isOwn)),
    links && repairs.some(isOwn) && '### Other steps',
    links,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export const runbookMarkdown = (alert: Alert, alerts: Alert[]): string =>
  fs
    .readFileSync(join(PACKAGE_ROOT, RUNBOOK_FOLDER, `${alert.name}.md`), 'utf8')
    .replace(CONDITIONS, () => conditions(alert))
    .replace(/^## Mitigation\n.*/ms, () => `## Mitigation\n\n${mitigation(alert, alerts)}\n`);

/** Only the exporter has a status page above its runbooks: a folder that `generate` wrote may lie anywhere. */
function document(title: string, body: Html, isServed: boolean): string {
  const up = isServed && markup`<a href="../">Is my memory working?</a> › `;
  return page(
    title,
    markup`<nav>${up}<a href="index.html">Runbooks</a></nav>\n<main class="runbook">${body}</main>`,
  );
}

export function runbookHtml(alert: Alert, alerts: Alert[], { isServed }: { isServed: boolean }): string {
  const body = marked(runbookMarkdown(alert, alerts), { async: false });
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
