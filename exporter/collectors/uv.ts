import { gauge } from '../metrics/metric.js';
import { countLeftovers, uvFolders } from '../sources/host/uv.js';
import type { Collector } from './collector.js';

const metrics = {
  leftovers: gauge(
    'uv_leftover_folders',
    "Temporary folders left in uv's cache. Absent in a container, which cannot see it.",
  ),
};

export const uv: Collector<typeof metrics> = {
  name: 'uv',
  reads: "the names in uv's cache",
  follows: 'disk',
  metrics,
  collect({ host, options }, reading) {
    if (options.isContainer) return;
    const leftovers = uvFolders(host).reduce((sum, folder) => sum + countLeftovers(folder), 0);
    reading.set(metrics.leftovers, leftovers);
  },
};
