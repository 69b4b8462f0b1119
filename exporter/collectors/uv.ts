import { gauge } from '../metrics/metric.js';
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
  collect(facts, reading) {
    reading.set(
      metrics.leftovers,
      facts.uvFolders?.reduce((sum, folder) => sum + facts.uvLeftovers(folder), 0),
    );
  },
};
