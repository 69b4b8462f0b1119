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
  const future = Object.values(store.tables).map(({ rows }) =>
    rows.oldestBetween(now + CLOCK_SKEW, Infinity),
  );
  return { ...store, kinds, expiresAt: Math.min(...future) - CLOCK_SKEW };
}

export type StoreFacts = ReturnType<typeof summarise>;
