import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { EXIT_CODES, type Result } from '../base/errors.js';
import { sumOf } from '../base/lists.js';
import { writeError } from '../base/log.js';
import { PROGRAM } from '../base/package.js';
import { printable } from '../base/text.js';
import { SECOND } from '../base/time.js';
import type { ProjectRow } from '../judge/projects.js';
import { PROJECT_HEADINGS, PROJECT_LEGEND, projectCells, projectRows } from '../judge/projects.js';
import { type Context, Monitor } from '../monitor/monitor.js';
import { budgetOf } from './check.js';
import type { Config } from './config/config.js';

const WIDTH = 100;
const SOURCES = ['store', 'index', 'sessions', 'native', 'context', 'tokens'];

/** A name gets the room that the figures leave, and loses its middle where that is too little. */
export function projectTable(rows: ProjectRow[], now: number): string[] {
  const cells = [PROJECT_HEADINGS, ...rows.map((row) => projectCells(row, now))];
  const names = ['Project', ...rows.map(({ name }) => printable(name))];
  const widest = (texts: string[]) => texts.reduce((most, text) => Math.max(most, stringWidth(text)), 0);
  const widths = PROJECT_HEADINGS.map(
    (_heading, column) => widest(cells.map((row) => row[column] ?? '')) + 2,
  );
  const room = Math.min(widest(names), WIDTH - sumOf(widths, (width) => width));
  return cells.map((row, index) => {
    const name = cliTruncate(names[index] ?? '', room, { position: 'middle' });
    const padding = ' '.repeat(Math.max(0, room - stringWidth(name)));
    return name + padding + row.map((cell, column) => cell.padStart(widths[column] ?? 0)).join('');
  });
}

const asJson = (row: ProjectRow) => ({
  project: row.name,
  observations: row.observations ?? null,
  summaries: row.summaries ?? null,
  prompts: row.prompts ?? null,
  last_capture: row.lastCapture === undefined ? null : new Date(row.lastCapture * SECOND).toISOString(),
  indexable_rows: row.indexable ?? null,
  indexed_rows: row.indexed ?? null,
  sessions_7d: row.sessions ?? null,
  sessions_given_memory_7d: row.givenMemory ?? null,
  tokens_7d: row.tokens ?? null,
});

/** Exits 3 where a source of the table could not be read. */
export async function projects(config: Config, context: Context, flags: { json?: boolean }): Promise<Result> {
  const collectors = config.collectors.filter(({ name }) => SOURCES.includes(name));
  const monitor = new Monitor({ ...config, collectors }, context, true);
  const { view, errors } = await monitor.snapshot(budgetOf(config.checkTimeout));
  const causes = new Set([...errors.values()].map(({ message, fix }) => `${PROGRAM}: ${message}. ${fix}\n`));
  writeError([...causes].join(''));
  const rows = projectRows(view);
  const table =
    rows.length > 0
      ? [...projectTable(rows, view.now), '', wrapAnsi(PROJECT_LEGEND, WIDTH)]
      : ['No project was found.'];
  const output = flags.json ? JSON.stringify({ projects: rows.map(asJson) }, undefined, 2) : table.join('\n');
  return { output: `${output}\n`, exitCode: errors.size > 0 ? EXIT_CODES.unknown : 0 };
}
