import { CLOCK_SKEW } from '../../../base/time.js';
import type { Scan } from '../../scan.js';
import { perKind } from '../kinds.js';
import type { Store } from './mirror.js';
import { IS_LOCAL } from './rows.js';

export function summarise({ options }: Scan, store: Store) {
  const now = options.clock();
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
  let firstFutureAt = Infinity;
  for (const { rows } of Object.values(store.tables))
    rows.forEachBetween(
      now + CLOCK_SKEW,
      Infinity,
      (_position, at) => (firstFutureAt = Math.min(firstFutureAt, at)),
    );
  return { ...store, kinds, expiresAt: firstFutureAt - CLOCK_SKEW };
}

export type StoreFacts = ReturnType<typeof summarise>;
