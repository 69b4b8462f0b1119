import { gauge } from '../metrics/metric.js';
import type { MemoryFile } from '../sources/claude-code/native-memory.js';
import type { Collector } from './collector.js';

/** Where Claude Code stops loading MEMORY.md. */
export const LOADED = { lines: 200, bytes: 25_000 };

const metrics = {
  lines: gauge('native_memory_lines', "Lines in Claude Code's own MEMORY.md.", ['project'], 'max'),
  bytes: gauge('native_memory_bytes', "Size of Claude Code's own MEMORY.md.", ['project'], 'max'),
};

const fullness = ({ lines, bytes }: MemoryFile) => Math.max(lines / LOADED.lines, bytes / LOADED.bytes);

export const native: Collector<typeof metrics> = {
  name: 'native',
  reads: "the length of Claude Code's own MEMORY.md files",
  metrics,
  async collect(facts, reading) {
    if (!facts.claudeSettings()?.isNativeMemoryOn) return;
    const files = await facts.nativeMemory();
    for (const { project, lines, bytes, writtenAt } of files) {
      reading.markActive(project, writtenAt);
      reading.set(metrics.lines, lines, { project });
      reading.set(metrics.bytes, bytes, { project });
    }
    reading.faulty = files
      .filter((file) => fullness(file) > 1)
      .sort((a, b) => fullness(b) - fullness(a))
      .map(({ project }) => project);
  },
};
