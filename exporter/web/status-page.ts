import { COLLECTORS } from '../collectors/all.js';
import type { Collector } from '../collectors/collector.js';
import type { Config } from '../commands/config/config.js';
import type { Place } from '../judge/monitor.js';
import { PROGRAM, VERSION } from '../base/package.js';
import type { Scrape } from '../collectors/scraper.js';
import { escapeHtml, page } from './html.js';

function table(headings: string[], rows: string[][]): string {
  const row = (cells: string[], tag: string) =>
    `<tr>${cells.map((cell) => `<${tag}>${cell}</${tag}>`).join('')}</tr>`;
  return ['<table>', row(headings, 'th'), ...rows.map((cells) => row(cells, 'td')), '</table>'].join('\n');
}

function state(collector: Collector, config: Config, { errors }: Scrape): string {
  if (!config.collectors.includes(collector))
    return `Off. Turn it on with <code>--collector.${collector.name}</code>.`;
  const error = errors.get(collector.name);
  return error
    ? `<span class="failing">Failing:</span> ${escapeHtml(error.message)}.<br>${escapeHtml(error.fix)}`
    : 'Works';
}

export function landingPage(config: Config, places: Place[], scrape: Scrape): string {
  // Links are relative, so that they survive a reverse proxy.
  const body = [
    `<h1>${PROGRAM} ${VERSION}</h1>`,
    `<p><a href=".${escapeHtml(config.web.telemetryPath)}">Metrics</a>. For verdicts, run <code>${PROGRAM} check</code>.</p>`,
    '<h2>What is watched</h2>',
    table(
      ['What', 'Where', 'Found by'],
      places.map(({ what, where, foundBy }) => [what, where, foundBy].map(escapeHtml)),
    ),
    '<h2>Collectors</h2>',
    table(
      ['Collector', 'Reads', 'State'],
      COLLECTORS.map((collector) => [
        collector.name,
        escapeHtml(collector.reads),
        state(collector, config, scrape),
      ]),
    ),
    '<h2>Runbooks</h2>',
    table(
      ['Alert', 'Meaning'],
      config.alerts.map(({ name, summary }) => [
        `<a href="runbooks/${name}.html">${name}</a>`,
        escapeHtml(summary),
      ]),
    ),
  ];
  return page(PROGRAM, body.join('\n'));
}
