import type { Repair } from './repair.js';

export const mendSource: Repair = {
  id: 'mend-source',
  title: 'Mend the source',
  advise: () =>
    "Run `claude-mem-exporter check` on that machine, or open the exporter's page: both name the cause and what to do.",
  confirm: '`claude_mem_collector_success` is 1 for that collector.',
};

export const startExporter: Repair = {
  id: 'start-exporter',
  title: 'Start the exporter',
  advise: () => 'If the machine is in use, `claude-mem-exporter service` keeps it running.',
  confirm: '`up` is 1 for that target.',
};
