import { settle, unwrap } from '../base/async.js';
import { DamagedError } from '../base/errors.js';
import { gauge } from '../metrics/metric.js';
import { readCoverage, readStore } from '../sources/claude-mem/store-and-index.js';
import { isOnlyTheLogDamaged } from '../sources/claude-mem/store/damage.js';
import type { Collector } from './collector.js';

const metrics = {
  damaged: gauge(
    'store_damaged',
    '1 where SQLite finds a file malformed: the database, only its write-ahead log, or the index.',
    ['part'],
  ),
};

export const integrity: Collector<typeof metrics> = {
  name: 'integrity',
  reads: 'whether the database and the index read as whole',
  follows: 'store',
  isLast: true,
  metrics,
  async collect(scan, reading, _notes, errors) {
    const [store, coverage] = await Promise.all([
      settle(() => readStore(scan)),
      settle(() => readCoverage(scan)),
    ]);
    const isDamaged = !store.ok && store.error instanceof DamagedError;
    if (!isDamaged) unwrap(store);
    const isOnlyTheLog = isDamaged && (await isOnlyTheLogDamaged(scan));
    // Other collectors read other tables.
    const isMet = errors.some(
      (error) => error instanceof DamagedError && error.path === scan.locations.database,
    );
    reading.set(metrics.damaged, (isDamaged || isMet) && !isOnlyTheLog, { part: 'database' });
    reading.set(metrics.damaged, isOnlyTheLog, { part: 'log' });
    // Any other trouble with the index is the index collector's to report.
    if (store.ok && (coverage.ok ? coverage.value : coverage.error instanceof DamagedError))
      reading.set(metrics.damaged, !coverage.ok, { part: 'index' });
  },
};
