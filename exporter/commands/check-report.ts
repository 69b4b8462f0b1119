import { styleText } from 'node:util';
import { FAILURES, type Failure } from '../checks/alert.js';
import { type Status, type Verdict, worst } from '../judge/verdicts.js';

const MOST_FINDINGS = 3;
const MARKS = {
  failing: ['FAILING', 'red'],
  unknown: ['UNKNOWN', 'yellow'],
  ok: ['ok', 'green'],
  not_applicable: ['n/a', 'gray'],
} as const satisfies Record<Status, unknown>;
const INDENT = ' '.repeat(9);

/** A project's name must not move the cursor or forge a line. */
const printable = (line: string) =>
  line.replace(/\p{Cc}/gu, (character) =>
    JSON.stringify(character)
      .slice(1, -1)
      .replace(/\p{Cc}/u, '?'),
  );

function details({ alert, findings, reason, fix }: Verdict): string[] {
  const texts = [
    ...new Set(findings.map(({ text, evidence }) => (evidence ? `${text} (${evidence})` : text))),
  ];
  const hidden = texts.length - MOST_FINDINGS;
  const lines = [
    ...texts.slice(0, MOST_FINDINGS),
    ...(hidden > 0 ? [`…and ${hidden} more.`] : []),
    ...(reason ? [reason] : []),
    ...(fix ? [`Fix: ${fix}`] : []),
  ];
  return [alert, ...lines.map((line) => `  ${line}`)];
}

/** One unreadable source blinds many alerts, so its cause is printed once, under `exporter`. */
const isBlinded = ({ failure, findings }: Verdict) =>
  failure !== 'exporter' && findings.some(({ labels }) => labels.collector);

function section(failure: Failure, verdicts: Verdict[], hasColour: boolean): string[] {
  const status = worst(verdicts.map((verdict) => verdict.status));
  const [word, colour] = MARKS[status];
  const mark = hasColour ? styleText(colour, word.padEnd(INDENT.length)) : word.padEnd(INDENT.length);
  let remark = status === 'not_applicable' ? `: ${verdicts[0]?.reason}` : '';
  if (verdicts.some(isBlinded)) remark = ': a source cannot be read; see exporter below';
  const notable = verdicts.filter(
    (verdict) => !isBlinded(verdict) && (verdict.findings.length > 0 || verdict.status === 'unknown'),
  );
  return [
    `${mark}${failure}${remark}`,
    ...notable.flatMap(details).map((line) => `${INDENT}  ${printable(line)}`),
  ];
}

export function textReport(verdicts: Verdict[], hasColour: boolean): string {
  const sections = FAILURES.flatMap((failure) =>
    section(
      failure,
      verdicts.filter((verdict) => verdict.failure === failure),
      hasColour,
    ),
  );
  return `${sections.join('\n')}\n`;
}
