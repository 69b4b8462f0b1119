import { gauge } from '../metrics/metric.js';
import { readLoss, recordKeyOf, spansOf } from '../sources/claude-mem/store/loss.js';
import type { Collector } from './collector.js';

const metrics = {
  rows: gauge(
    'lost_rows',
    "Rows that the index, its watermarks, the ids or the exporter's record show were stored, and that vanished other than by a deletion of the user's.",
    ['kind'],
  ),
};

export const loss: Collector<typeof metrics> = {
  name: 'loss',
  reads: 'whether anything remembers more rows than the database holds',
  follows: 'store',
  metrics,
  async collect(scan, reading, notes) {
    for (const { kind, rows, lost } of await readLoss(scan)) {
      reading.set(metrics.rows, lost, { kind });
      // The evidence of a loss is kept until the loss is undone or accepted.
      const evidence = scan.record.spans(recordKeyOf(kind)).map((span) => ({ ...span, until: scan.now }));
      notes.set(recordKeyOf(kind), lost > 0 ? evidence : spansOf(rows, scan.now));
    }
  },
};
