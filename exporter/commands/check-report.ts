// `check`'s report for a terminal. Prose wraps; a command never does.
import { styleText } from 'node:util';
import wrapAnsi from 'wrap-ansi';
import { listed, printable, withThousands } from '../base/text.js';
import { SECOND, sinceWhen } from '../base/time.js';
import type { Severity } from '../checks/alert.js';
import { type ProjectRow, projectRows } from '../judge/projects.js';
import { type Report, checkText } from '../judge/report.js';
import type { Status } from '../judge/verdicts.js';
import type { View } from '../metrics/expression.js';
import { NONE, OTHER, type ProjectOptions, hashedName } from '../metrics/projects.js';

export interface Terminal {
  width: number;
  hasColour: boolean;
}

type Style = Parameters<typeof styleText>[0];

const MARKS = {
  failing: ['FAILING', 'red'],
  unknown: ['UNKNOWN', 'yellow'],
  too_early: ['UNKNOWN', 'yellow'],
  recovering: ['ok', 'blue'],
  ok: ['ok', 'green'],
  not_applicable: ['n/a', 'gray'],
} as const satisfies Record<Status, [string, Style]>;
const SEVERITY_STYLES: Record<Severity, Style> = {
  critical: ['red', 'bold'],
  warning: 'red',
  info: 'yellow',
};
const [MARK_WIDTH, NAME_WIDTH, NARROWEST_TEXT] = [8, 9, 20];
const TOP_PROJECTS = 5;

const styled = (style: Style, text: string, { hasColour }: Terminal) =>
  hasColour ? styleText(style, text) : text;

/** `lead` is as wide as `indent`, but may hold colour. */
function wrapped(text: string, { width }: Terminal, indent = 0, lead = ' '.repeat(indent)): string {
  const lines = wrapAnsi(printable(text), Math.max(NARROWEST_TEXT, width - indent));
  return (lead + lines.replaceAll('\n', `\n${' '.repeat(indent)}`)).trimEnd();
}

function verdictLine(
  status: Status,
  severity: Severity | undefined,
  name: string,
  text: string,
  terminal: Terminal,
): string {
  const [word, style] = MARKS[status];
  const mark = styled(severity ? SEVERITY_STYLES[severity] : style, word.padEnd(MARK_WIDTH), terminal);
  return wrapped(
    `${severity ? `${severity}: ` : ''}${text}`,
    terminal,
    MARK_WIDTH + NAME_WIDTH,
    mark + name.padEnd(NAME_WIDTH),
  );
}

const withSince = (text: string, since: number | undefined, now: number) =>
  since === undefined ? text : `${text} Since ${sinceWhen(since, now)}.`;

function planLines({ plan, afterwards }: Report, terminal: Terminal): string[] {
  if (plan.length === 0) return [];
  const steps = plan.flatMap((step, place) => {
    const number = `${place + 1}. `;
    const commands = step.commands.map(
      (command) => ' '.repeat(number.length + 2) + styled('cyan', printable(command), terminal),
    );
    return [wrapped(`${step.title}. ${step.note}`, terminal, number.length, number), ...commands];
  });
  const effects = listed(afterwards.map((name) => name.replace('ClaudeMem', '')));
  return [
    '',
    wrapped('What to do, in this order.', terminal),
    ...steps,
    wrapped(`Afterwards, run check again${effects && `: ${effects} should have cleared too`}.`, terminal),
  ];
}

export function textReport(report: Report, terminal: Terminal): string {
  const { sentence, isAbsent, failures, unreadable, notes, now } = report;
  const remarks = [...unreadable.map(({ cause, fix }) => `Unreadable: ${cause}. ${fix}`), ...notes];
  const body = [
    '',
    ...failures.map(({ status, severity, name, text, since }) =>
      verdictLine(status, severity, name, withSince(text, since, now), terminal),
    ),
    ...planLines(report, terminal),
    ...(remarks.length > 0 ? ['', ...remarks.map((remark) => wrapped(remark, terminal))] : []),
  ];
  return `${[styled('bold', wrapped(sentence, terminal), terminal), ...(isAbsent ? [] : body)].join('\n')}\n`;
}

function projectTable(rows: ProjectRow[], { names, salt }: ProjectOptions): string[] {
  const figures = ['stored', 'indexed', 'backlog', 'stranded', 'missed', 'tokens'] as const;
  const hashOf = (name: string) => ([NONE, OTHER].includes(name) ? name : hashedName(name, salt));
  const cells = [
    [...figures, ...(names === 'hash' ? ['hash'] : []), 'project'],
    ...rows.map((row) => [
      ...figures.map((figure) => (row[figure] === undefined ? '-' : withThousands(row[figure]))),
      ...(names === 'hash' ? [hashOf(row.name)] : []),
      printable(row.name),
    ]),
  ];
  const widthOf = (column: number) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0);
  const widths = cells[0]?.slice(0, -1).map((_heading, column) => widthOf(column)) ?? [];
  return cells.map((row) => row.map((cell, column) => cell.padStart(widths[column] ?? 0)).join('  '));
}

export function verboseReport(
  { checks, now }: Report,
  view: View,
  projects: ProjectOptions,
  terminal: Terminal,
): string {
  const rows = projectRows(view);
  const spenders = rows
    .filter(({ tokens }) => tokens)
    .sort((a, b) => (b.tokens ?? 0) - (a.tokens ?? 0))
    .slice(0, TOP_PROJECTS)
    .map(({ name, tokens = 0 }) => `${name} ${withThousands(tokens)}`);
  const alerts = checks.flatMap((check) => {
    const { alert, status, findings, since } = check;
    const texts = [
      withSince(checkText(check), since && since * SECOND, now),
      ...findings.slice(1).map(({ text }) => text),
    ];
    const [word, style] = MARKS[status];
    const severity = status === 'failing' ? ` (${alert.severity})` : '';
    return [
      styled(style, word.padEnd(MARK_WIDTH), terminal) + alert.name + severity,
      ...[...new Set(texts)].filter(Boolean).map((text) => wrapped(text, terminal, MARK_WIDTH + 2)),
    ];
  });
  const lines = [
    '',
    wrapped(
      'Projects. Missed sessions and tokens are of the last 7 days, and tokens are a lower bound.',
      terminal,
    ),
    ...projectTable(rows, projects),
    ...(spenders.length > 0 ? [wrapped(`Top projects by tokens: ${spenders.join('; ')}.`, terminal)] : []),
    '',
    ...alerts,
  ];
  return `${lines.join('\n')}\n`;
}
