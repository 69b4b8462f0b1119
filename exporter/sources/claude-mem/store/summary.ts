import { CLOCK_SKEW, MINUTE, WEEK } from '../../../base/time.js';
import { type Kind, perKind } from '../kinds.js';
import type { Store } from './mirror.js';
import { IS_LOCAL, type Rows } from './rows.js';

function measureWeek(kind: Kind, rows: Rows, now: number) {
  const uses = rows.models.list.map((model, number) => ({
    /** Empty where the row names none, as no summary does. */
    model,
    tokens: rows.tokensByModel[number] ?? 0,
    weekTokens: 0,
    weekObservations: 0,
    weekLocalObservations: 0,
  }));
  const tokensByProject: number[] = [];
  let oldestAt = Infinity;
  rows.forEachBetween(now - WEEK, now + CLOCK_SKEW, (position) => {
    const use = uses[rows.model[position] ?? 0];
    if (!use) return;
    const project = rows.project[position] ?? 0;
    const tokens = rows.tokensAt(position);
    tokensByProject[project] = (tokensByProject[project] ?? 0) + tokens;
    use.weekTokens += tokens;
    if ((rows.createdAt[position] ?? 0) < oldestAt) oldestAt = rows.createdAt[position] ?? 0;
    if (kind !== 'observation') return;
    use.weekObservations++;
    if (rows.has(position, IS_LOCAL)) use.weekLocalObservations++;
  });
  const projects = tokensByProject.flatMap((tokens, project) => ({
    name: rows.projects.list[project] ?? '',
    tokens,
  }));
  return { uses, projects, oldestAt };
}

export function summarise(store: Store, now: number) {
  const kinds = perKind((kind) => {
    const { rows, hasSearch } = store.tables[kind];
    return {
      /** Rows without a project are under the empty name. */
      projects: rows.byProject.flatMap((project) => ({ ...project })),
      /** A row that was written while the clock was ahead is not the newest. */
      newestAt: rows.newestAt(now + CLOCK_SKEW),
      newestLocalAt: rows.newestAt(now + CLOCK_SKEW, IS_LOCAL),
      /** Undefined where the release keeps no keyword index. */
      unsearchable: hasSearch ? rows.length - rows.searchable : undefined,
    };
  });
  const weeks = (['observation', 'summary'] as const).map((kind) =>
    measureWeek(kind, store.tables[kind].rows, now),
  );
  const weekTokensByProject = new Map<string, number>();
  for (const { name, tokens } of weeks.flatMap(({ projects }) => projects))
    weekTokensByProject.set(name, tokens + (weekTokensByProject.get(name) ?? 0));
  // When these facts can change even if the store does not.
  const expiresAt = Math.min(now + MINUTE, ...weeks.map(({ oldestAt }) => oldestAt + WEEK));
  return { ...store, kinds, models: weeks.flatMap(({ uses }) => uses), weekTokensByProject, expiresAt };
}

export type StoreFacts = ReturnType<typeof summarise>;
