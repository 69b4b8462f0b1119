import { optional } from '../base/async.js';
import { gauge } from '../metrics/metric.js';
import { COMPONENTS } from '../sources/claude-mem/disk.js';
import type { Collector } from './collector.js';

const metrics = {
  bytes: gauge('disk_bytes', 'Allocated size in the data dir: database, index, logs, backups or other.', [
    'component',
  ]),
  files: gauge('disk_files', 'Files in the data dir.', ['component']),
  externalBytes: gauge(
    'external_disk_bytes',
    'Allocated size outside the data dir: plugin_cache or observer_transcripts.',
    ['component'],
  ),
  reclaimable: gauge(
    'disk_reclaimable_bytes',
    'Dead weight: logs and observer transcripts over 30 days old, migration copies over 14, free database pages, unused plugin versions.',
    ['component'],
  ),
  available: gauge('filesystem_avail_bytes', 'Space left to the user where the data dir lives.'),
  size: gauge('filesystem_size_bytes', 'Size of the filesystem where the data dir lives.'),
};

export const disk: Collector<typeof metrics> = {
  name: 'disk',
  reads: "the sizes and ages of claude-mem's files",
  metrics,
  async collect(facts, reading) {
    const { cached } = facts.plugin();
    // A damaged database must not hide a full disk, which may be what damaged it.
    const [found, store, running] = await Promise.all([
      facts.disk(cached.map(({ path }) => path)),
      optional(facts.store),
      facts.runningVersion(),
    ]);
    const { components, observerTranscripts, pluginCopies, filesystem } = found;
    const sizeOf = (copies: typeof cached) =>
      copies.reduce((sum, { path }) => sum + (pluginCopies.get(path)?.bytes ?? 0), 0);

    for (const component of COMPONENTS) {
      reading.set(metrics.bytes, components[component].bytes, { component });
      reading.set(metrics.files, components[component].files, { component });
    }
    reading.set(metrics.externalBytes, sizeOf(cached), { component: 'plugin_cache' });
    reading.set(metrics.externalBytes, observerTranscripts.bytes, { component: 'observer_transcripts' });
    const reclaimable = {
      logs: components.logs.deadBytes,
      backups: components.backups.deadBytes,
      database: store?.freeBytes,
      plugin_cache: sizeOf(cached.filter(({ isInUse, version }) => !isInUse && version !== running)),
      observer_transcripts: observerTranscripts.deadBytes,
    };
    for (const [component, bytes] of Object.entries(reclaimable))
      reading.set(metrics.reclaimable, bytes, { component });
    reading.set(metrics.available, filesystem.available);
    reading.set(metrics.size, filesystem.size);
  },
};
