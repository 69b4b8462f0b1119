// The top of the status page: is my memory working, what do I do first, and since when?
import { capitalised, listed } from '../base/text.js';
import { localTime, roughDuration, sinceWhen } from '../base/time.js';
import type { Alert, Severity } from '../checks/alert.js';
import { unseenIn } from '../judge/funnel.js';
import { type Outline, namesOf } from '../judge/outline.js';
import { type Check, type FailureReport, type Report, checkText } from '../judge/report.js';
import { type Status, codeOf } from '../judge/verdicts.js';
import { type Html, type Part, markup } from './html.js';

/** Each has a sign and a word besides its colour. */
const TONES: Record<Exclude<Status, 'failing'> | Severity, [sign: string, word: string]> = {
  critical: ['✕', 'Critical'],
  warning: ['!', 'Warning'],
  info: ['i', 'Info'],
  unknown: ['?', 'Unknown'],
  too_early: ['…', 'Too early to tell'],
  recovering: ['↗', 'Recovering'],
  ok: ['✓', 'OK'],
  not_applicable: ['–', 'Not applicable'],
};

export type Link = (alert: Alert) => Html;

const toneOf = ({ status, severity = 'critical' }: { status: Status; severity?: Severity | undefined }) =>
  status === 'failing' ? severity : status;

const sign = (tone: keyof typeof TONES) =>
  markup`<span class="sign ${tone}" role="img" aria-label="${TONES[tone][1]}">${TONES[tone][0]}</span>`;

/** For advice. Only a command or a flag between backticks is code: the backticks in a path stay as they are. */
export const prose = (text: string): Part =>
  text
    .split(/(?<![^\s(])`((?:claude|npx|npm|check|fix|[-/])[^`]*)`/)
    .map((part, place) => (place % 2 ? markup`<code>${part}</code>` : part));

function findingRow(failure: FailureReport, now: number, link: Link): Html {
  const { name, text, since, checks } = failure;
  const tone = toneOf(failure);
  const notable = checks.filter((check) => codeOf(check.status) > codeOf('ok'));
  const line = (check: Check) =>
    markup`<li>${link(check.alert)} ${checkText(check)}${
      check.findings.length > 1 && ` (+${check.findings.length - 1} more)`
    }${check.firstSince !== undefined && ` Since ${sinceWhen(check.firstSince, now)}.`}</li>`;
  return markup`
    <details id="${name}" class="row"><summary>${sign(tone)}
      <span><b>${capitalised(name)}</b> <span class="word ${tone}">${TONES[tone][1]}</span>
      ${since !== undefined && markup`<span class="since">Since ${sinceWhen(since, now)}, ${roughDuration(now - since)} ago</span>`}
      <span class="text">${text}</span></span></summary>
      <ul>${notable.map(line)}</ul></details>`;
}

function foldedRow(
  tone: keyof typeof TONES,
  title: string,
  named: FailureReport[],
  more: FailureReport[] = [],
) {
  const line = ({ name, status, text }: FailureReport) =>
    markup`<li id="${name}"><b>${capitalised(name)}${status === 'not_applicable' && ' does not apply'}:</b> ${text}</li>`;
  return markup`
    <details id="all-${tone}" class="row"><summary>${sign(tone)}<span><b>${title}</b> ${listed(namesOf(named))}</span></summary>
      <ul>${[...named, ...more].map(line)}</ul></details>`;
}

function stepBody(step: Outline['steps'][number]): Html {
  const { title, mends, commands } = step;
  // A line breaks before a flag, and not after its dashes.
  const parts = commands.join('\n').split(/ (?=--[\w.-]+(?:=|$))/);
  const code = parts.map((part, place) => markup`${place > 0 && ' '}<span>${part}</span>`);
  return markup`<h3>${title} ${mends.length > 0 && markup`<span class="quiet">for ${listed(mends)}</span>`}</h3>
    <p>${prose(step.note)}</p>
    ${commands.length > 0 && markup`<div class="command"><code>${code}</code><button type="button">Copy</button></div>`}`;
}

export function verdictSection(report: Report, outline: Outline, link: Link): Html {
  const { now, status, failures, funnel, notes, isAbsent } = report;
  const { headline, cause, notable, unjudged, well, notApplicable, steps, unreadable } = outline;
  // A green tick takes the same evidence as the word "working".
  const tone =
    status === 'ok' && unseenIn(funnel) ? 'unknown' : toneOf({ status, severity: failures[0]?.severity });
  const header = markup`
    <header>${sign(tone)}<div>
      <h1>${headline}</h1><p>${cause}</p>
      <p class="quiet">As of ${localTime(now)}. ${notes.join(' ')}</p>
    </div></header>`;
  if (isAbsent) return header;

  const [first, ...later] = [
    ...steps.map(stepBody),
    ...unreadable.map(
      (source) =>
        markup`<h3>Make a source readable</h3><p>Cause: ${source.cause}.</p><p>${prose(source.fix)}</p>`,
    ),
  ];
  return markup`${header}
    <div id="verdict">
      ${first && markup`<section id="first-step" class="card"><h2>Do this first</h2>${first}</section>`}
      <section id="findings" class="card">
        ${notable.map((failure) => findingRow(failure, now, link))}
        ${unjudged.length > 0 && foldedRow('unknown', 'Could not be judged:', unjudged)}
        ${well.length > 0 && foldedRow('ok', 'All well:', well, notApplicable)}
      </section>
      ${later.length > 0 && markup`<section id="later-steps" class="card"><h2>Then</h2><ol start="2">${later.map((step) => markup`<li>${step}</li>`)}</ol></section>`}
    </div>`;
}
