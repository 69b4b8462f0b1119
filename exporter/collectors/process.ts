import { attempt } from '../base/errors.js';
import { gauge } from '../metrics/metric.js';
import { ROLES } from '../sources/claude-mem/processes.js';
import type { Collector } from './collector.js';

const metrics = {
  count: gauge('processes', "This install's processes: worker, chroma or observer.", ['role']),
  memory: gauge(
    'process_resident_memory_bytes',
    "Resident memory of this install's processes, summed by role.",
    ['role'],
  ),
  allowedObservers: gauge('observers_allowed', 'Observers that the settings allow at once.'),
};

export const processes: Collector<typeof metrics> = {
  name: 'process',
  reads: 'the process table, on Linux and macOS',
  isOptIn: process.platform === 'win32',
  metrics,
  async collect(facts, reading) {
    reading.set(metrics.allowedObservers, attempt(facts.settings)?.allowedObservers);
    const found = await facts.processes();
    for (const role of ROLES) {
      reading.set(metrics.count, found[role].count, { role });
      reading.set(metrics.memory, found[role].residentBytes, { role });
    }
  },
};
