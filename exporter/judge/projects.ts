import { index, sessions, store, tokens } from '../checks/series.js';
import type { Expression, View } from '../metrics/expression.js';

const FIGURES = {
  stored: store.storedRows,
  indexable: index.indexable,
  indexed: index.indexed,
  backlog: index.unindexed.where({ state: 'backlog' }),
  stranded: index.unindexed.where({ state: 'stranded' }),
  missed: sessions.sessions.where({ state: 'missed' }),
  tokens: tokens.projectTokens,
} satisfies Record<string, Expression>;

/** A figure is undefined where the project has no sample of it. */
export type ProjectRow = { name: string } & Partial<Record<keyof typeof FIGURES, number>>;

/** Those with the most rows missing from the index first. */
export function projectRows(view: View): ProjectRow[] {
  const rows = new Map<string, ProjectRow>();
  for (const [figure, expression] of Object.entries<Expression>(FIGURES)) {
    for (const { labels, value } of view.all(expression.sumBy('project'))) {
      const name = labels.project ?? '';
      rows.set(name, { name, ...rows.get(name), [figure]: value });
    }
  }
  const missing = ({ backlog = 0, stranded = 0 }: ProjectRow) => backlog + stranded;
  return [...rows.values()].sort(
    (a, b) =>
      missing(b) - missing(a) || (b.stored ?? 0) - (a.stored ?? 0) || (b.missed ?? 0) - (a.missed ?? 0),
  );
}
