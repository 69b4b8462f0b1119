import { LOADED, native } from '../collectors/native.js';
import { count, size } from '../base/values.js';
import { OTHER } from '../metrics/projects.js';
import { defineAlert } from './alert.js';
import { select } from '../metrics/expression.js';
import { bytes, number } from './figures.js';

const lines = select(native.metrics.lines, { project: { not: OTHER } });
const length = select(native.metrics.bytes, { project: { not: OTHER } });

const nativeMemoryTruncated = defineAlert(
  {
    name: 'ClaudeMemNativeMemoryTruncated',
    failure: 'native',
    severity: 'info',
    summary: 'Claude Code loads only the start of a MEMORY.md.',
  },
  { lines: [count, LOADED.lines], size: [size, LOADED.bytes] },
  (limit) => ({
    firesWhen: `a MEMORY.md is past ${limit.lines} lines or ${size.format(limit.size)}`,
    when: length.above(limit.size).or(lines.above(limit.lines)),
    applies: { where: select(native.metrics.lines), otherwise: 'Claude Code keeps no MEMORY.md here' },
    describe: ({ figure, label }) =>
      `MEMORY.md of ${label('project')} has ${figure('lines', number(lines))} lines and ${figure('bytes', bytes(length))}; ` +
      `Claude Code stops at ${LOADED.lines} lines or ${size.format(LOADED.bytes)}.`,
    fix: () =>
      'In that project, run `/memory` in Claude Code, and move detail from MEMORY.md into files beside it.',
  }),
);

export const nativeAlerts = [nativeMemoryTruncated];
