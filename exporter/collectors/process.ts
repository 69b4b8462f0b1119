import { attempt } from '../base/errors.js';
import { gauge } from '../metrics/metric.js';
import { ROLES, readProcesses } from '../sources/claude-mem/processes.js';
import { readSettings } from '../sources/claude-mem/settings.js';
import { runningWorker } from '../sources/claude-mem/worker.js';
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
  async collect(scan, reading) {
    reading.set(metrics.allowedObservers, attempt(readSettings, scan)?.allowedObservers);
    const worker = await runningWorker(scan);
    const found = await readProcesses(scan, worker?.servesOtherStore ? undefined : worker?.pid);
    for (const role of ROLES) {
      reading.set(metrics.count, found[role].length, { role });
      const bytes = found[role].reduce((sum, entry) => sum + entry.residentBytes(), 0);
      reading.set(metrics.memory, bytes, { role });
    }
  },
};
