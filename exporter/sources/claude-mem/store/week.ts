import { optional } from '../../../base/async.js';
import { CLOCK_SKEW, WEEK } from '../../../base/time.js';
import { untilChanged } from '../../cache.js';
import type { Scan } from '../../scan.js';
import type { Coverage } from '../chroma/coverage.js';
import { readCoverage, readStore } from '../store-and-index.js';
import { IS_LOCAL } from './rows.js';
import type { StoreFacts } from './summary.js';

function measure({ now }: Scan, { tables, expiresAt }: StoreFacts, coverage: Coverage | undefined) {
  const tokensByProject = new Map<string, number>();
  const inIndex = coverage?.index.rows.ids.observation;
  let [indexed, oldestAt] = [0, Infinity];
  const models = (['observation', 'summary'] as const).flatMap((kind) => {
    const { rows } = tables[kind];
    const uses = rows.models.list.map((model, number) => ({
      /** Empty where the row names none, as no summary does. */
      model,
      tokens: rows.tokensByModel[number] ?? 0,
      weekTokens: 0,
      weekObservations: 0,
      weekLocalObservations: 0,
    }));
    const byProject: number[] = [];
    rows.forEachBetween(now - WEEK, now + CLOCK_SKEW, (position, at) => {
      const use = uses[rows.model[position] ?? 0];
      if (!use) return;
      const tokens = rows.tokensAt(position);
      const project = rows.project[position] ?? 0;
      byProject[project] = (byProject[project] ?? 0) + tokens;
      if (at < oldestAt) oldestAt = at;
      use.weekTokens += tokens;
      if (kind !== 'observation') return;
      use.weekObservations++;
      if (rows.has(position, IS_LOCAL)) use.weekLocalObservations++;
      if (inIndex?.has(rows.ids[position] ?? 0)) indexed++;
    });
    byProject.forEach((tokens, project) => {
      const name = rows.projects.list[project] ?? '';
      tokensByProject.set(name, (tokensByProject.get(name) ?? 0) + tokens);
    });
    return uses;
  });
  return {
    models,
    tokensByProject,
    indexed: inIndex && indexed,
    expiresAt: Math.min(expiresAt, oldestAt + WEEK),
  };
}

const measured = untilChanged((_scan, store, coverage) => [store, coverage], measure);

export const readWeek = async (scan: Scan) =>
  measured(scan, await readStore(scan), await optional(readCoverage, scan));
