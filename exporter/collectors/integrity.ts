import { settle, unwrap } from '../base/async.js';
import { DamagedError } from '../base/errors.js';
import { gauge } from '../metrics/metric.js';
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
  async collect(facts, reading, errors) {
    const [store, coverage] = await Promise.all([settle(facts.store), settle(facts.coverage)]);
    const isDamaged = !store.ok && store.error instanceof DamagedError;
    if (!isDamaged) unwrap(store);
    const isOnlyTheLog = isDamaged && (await facts.isOnlyTheLogDamaged());
    // Other collectors read other tables.
    const isMet = errors.some(
      (error) => error instanceof DamagedError && error.path === facts.locations.database,
    );
    reading.set(metrics.damaged, (isDamaged || isMet) && !isOnlyTheLog, { part: 'database' });
    reading.set(metrics.damaged, isOnlyTheLog, { part: 'log' });
    // Any other trouble with the index is the index collector's to report.
    if (store.ok && (coverage.ok ? coverage.value : coverage.error instanceof DamagedError))
      reading.set(metrics.damaged, !coverage.ok, { part: 'index' });
  },
};
