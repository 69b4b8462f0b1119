// Answers "is my memory working?". It knows projects only by the labels that the metrics give them.
import { PROGRAM, VERSION } from '../base/package.js';
import { capitalised, counted, listed, withThousands } from '../base/text.js';
import { SECOND, localTime, roughDuration, sinceWhen } from '../base/time.js';
import type { Alert, Severity } from '../checks/alert.js';
import { STOP_WARNING, noteOf } from '../checks/repairs/repair.js';
import { COLLECTORS } from '../collectors/all.js';
import type { Collector } from '../collectors/collector.js';
import type { Snapshot, Place } from '../judge/snapshot.js';
import { type ProjectRow, projectRows } from '../judge/projects.js';
import { type Check, type FailureReport, type Report, checkText } from '../judge/report.js';
import { type Status, codeOf } from '../judge/verdicts.js';
import { chartScripts, charts } from './charts.js';
import { Html, asset, markup, page } from './html.js';

/** Each has a sign and a word besides its colour. */
const BADGES: Record<Exclude<Status, 'failing'> | Severity, [sign: string, word: string]> = {
  critical: ['✕', 'Critical'],
  warning: ['▲', 'Warning'],
  info: ['●', 'Info'],
  unknown: ['?', 'Unknown'],
  too_early: ['…', 'Too early to tell'],
  recovering: ['↗', 'Recovering'],
  ok: ['✓', 'OK'],
  not_applicable: ['–', 'Not applicable'],
};
const FIRST_PROJECTS = 8;

export interface PageOptions {
  collectors: Collector[];
  alerts: Alert[];
}

const kindOf = (status: Status, severity: Severity = 'critical') =>
  status === 'failing' ? severity : status;

function badge(kind: keyof typeof BADGES): Html {
  const [sign, word] = BADGES[kind];
  return markup`<span class="badge ${kind}"><span aria-hidden="true">${sign}</span> ${word}</span>`;
}

/** What stands between backticks is code. */
const prose = (text: string) =>
  text.split('`').map((part, place) => (place % 2 ? markup`<code>${part}</code>` : part));

const table = (headings: string[], rows: (Html | string)[][], style = '') => markup`
  <div class="scroll"><table class="${style}">
    <tr>${headings.map((heading) => markup`<th scope="col">${heading}</th>`)}</tr>
    ${rows.map((cells) => markup`<tr>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>\n`)}
  </table></div>`;

type Link = (alert: Alert) => Html;

function failureCard(
  { name, status, severity, text, since, checks }: FailureReport,
  now: number,
  link: Link,
): Html {
  const kind = kindOf(status, severity);
  const notable = checks.filter((check) => codeOf(check.status) > codeOf('ok') && !check.unreadable);
  const line = (check: Check) =>
    markup`<li>${link(check.alert)} ${prose(checkText(check))}${
      check.findings.length > 1 && ` (+${check.findings.length - 1} more)`
    }${check.since !== undefined && ` Since ${sinceWhen(check.since * SECOND, now)}.`}</li>`;
  return markup`
    <article class="card verdict ${kind}" id="${name}">
      <h3>${capitalised(name)} ${badge(kind)}</h3>
      <p>${prose(text)}</p>
      ${since !== undefined && markup`<p class="since">Since ${sinceWhen(since, now)}, ${roughDuration(now - since)} ago</p>`}
      ${notable.length > 0 && markup`<details><summary>${counted(notable.length, 'alert')}</summary><ul>${notable.map(line)}</ul></details>`}
    </article>`;
}

function planSection({ plan, afterwards }: Report): Html | false {
  const command = (line: string) =>
    markup`<div class="command"><pre><code>${line}</code></pre><button type="button" hidden>Copy</button></div>`;
  return (
    plan.length > 0 &&
    markup`
    <h2>What to do, in this order</h2>
    ${plan.some(({ stopsWorker }) => stopsWorker) && markup`<p class="quiet">${STOP_WARNING}</p>`}
    <ol class="plan">${plan.map((step) => markup`<li><b>${step.title}.</b> ${prose(noteOf(step))}${step.commands?.map(command)}</li>`)}</ol>
    ${afterwards.length > 0 && markup`<p class="quiet">Afterwards, ${listed(afterwards)} should have cleared too.</p>`}`
  );
}

function projectSection(rows: ProjectRow[]): Html | false {
  const shown = (value: number | undefined) => (value === undefined ? '–' : withThousands(value));
  const coverage = ({ indexed, indexable }: ProjectRow) =>
    indexed === undefined || !indexable
      ? '–'
      : markup`<meter value="${indexed}" max="${indexable}"></meter> ${Math.floor((100 * indexed) / indexable)}%`;
  const some = (part: ProjectRow[]) =>
    table(
      ['Project', 'Indexed', 'Rows', 'Backlog', 'Stranded', 'Missed sessions'],
      part.map((row) => [
        row.name,
        coverage(row),
        ...[row.stored, row.backlog, row.stranded, row.missed].map(shown),
      ]),
      'figures',
    );
  const rest = rows.slice(FIRST_PROJECTS);
  return (
    rows.length > 0 &&
    markup`<h2>Projects</h2>
    <p class="quiet">A restart indexes the backlog. Stranded rows are those that it would skip.</p>
    ${some(rows.slice(0, FIRST_PROJECTS))}
    ${rest.length > 0 && markup`<details><summary>${rest.length} more</summary>${some(rest)}</details>`}`
  );
}

function watchedSection(
  { errors }: Snapshot,
  places: Place[],
  { collectors, alerts }: PageOptions,
  link: Link,
): Html {
  function state(collector: Collector): Html | string {
    const error = errors.get(collector.name);
    if (error) return markup`<b>Failing:</b> ${error.message}. ${prose(error.fix)}`;
    return collectors.includes(collector)
      ? 'Read'
      : markup`Off. Turn it on with <code>--collector.${collector.name}</code>.`;
  }
  return markup`
    <h2>About this exporter</h2>
    <details><summary>What is watched</summary>
      ${table(
        ['What', 'Where', 'Found by'],
        places.map(({ what, where, foundBy }) => [what, where, foundBy]),
      )}</details>
    <details ${errors.size > 0 && 'open'}><summary>Collectors: ${collectors.length - errors.size} of ${collectors.length} read</summary>
      ${table(
        ['Collector', 'Reads', 'State'],
        COLLECTORS.map((collector) => [collector.name, collector.reads, state(collector)]),
      )}</details>
    <details><summary>Runbooks</summary>
      ${table(
        ['Alert', 'Meaning'],
        alerts.map((alert) => [link(alert), alert.summary]),
      )}</details>`;
}

/** `metricsRoute` is given where the page is served. As a file of its own, it links to nothing. */
export async function statusPage(
  snapshot: Snapshot,
  places: Place[],
  options: PageOptions,
  metricsRoute?: string,
): Promise<string> {
  const [report, past] = await Promise.all([snapshot.report(), snapshot.past('day')]);
  const { now, status, sentence, failures, unreadable, notes } = report;
  // Links are relative, so that they survive a reverse proxy.
  const link: Link = ({ name }) =>
    metricsRoute ? markup`<a href="runbooks/${name}.html">${name}</a>` : markup`<b>${name}</b>`;
  const { history, costs } = charts(past, snapshot.view);
  const verdicts = markup`
    <section class="verdicts">${failures.map((failure) => failureCard(failure, now, link))}</section>
    ${unreadable.map(({ cause, fix }) => markup`<p class="note"><b>Unreadable:</b> ${cause}. ${prose(fix)}</p>`)}
    ${planSection(report)}
    ${history.length > 0 && markup`<h2>History</h2><section class="charts">${history}</section>`}
    ${costs.length > 0 && markup`<h2>Cost</h2><section class="charts">${costs}</section>`}
    ${projectSection(projectRows(snapshot.view))}`;
  const body = markup`
    <header>
      <p class="quiet">Is my memory working?</p>
      <h1>${badge(kindOf(status, failures[0]?.severity))} ${sentence}</h1>
      <p class="quiet">As of ${localTime(now)}<b id="age" data-at="${now}"></b></p>
      ${notes.map((note) => markup`<p class="note">${note}</p>`)}
    </header>
    <main>${!report.isAbsent && verdicts}${watchedSection(snapshot, places, options, link)}</main>
    <footer class="quiet">${PROGRAM} ${VERSION}${metricsRoute && markup` · <a href=".${metricsRoute}">Metrics</a>`}</footer>
    ${chartScripts()}
    <script type="module">${new Html(asset('page.js'))}</script>`;
  return page(sentence, body);
}
