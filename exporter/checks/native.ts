import { withThousands } from '../base/text.js';
import { count, size } from '../base/values.js';
import { LOADED, native } from '../collectors/native.js';
import { select } from '../metrics/expression.js';
import { OTHER } from '../metrics/projects.js';
import { type Failure, defineAlert } from './alert.js';
import { bytes, number, small } from './figures.js';
import { trimMemory } from './repairs/hooks.js';

const lines = select(native.metrics.lines, { project: { not: OTHER } });
const characters = select(native.metrics.characters, { project: { not: OTHER } });

const nativeMemoryTruncated = defineAlert(
  {
    name: 'ClaudeMemNativeMemoryTruncated',
    severity: 'info',
    summary: 'Claude Code loads only the start of a MEMORY.md.',
  },
  { lines: [count, LOADED.lines], size: [size, LOADED.characters] },
  (limit) => ({
    firesWhen: `a MEMORY.md is past ${limit.lines} lines or ${withThousands(limit.size)} characters`,
    when: characters.above(limit.size).or(lines.above(limit.lines)),
    applies: { where: select(native.metrics.lines), otherwise: 'Claude Code keeps no MEMORY.md here' },
    describe: ({ figure, label }) =>
      `MEMORY.md of ${label('project')} has ${figure('lines', small(lines))} lines and ${figure('characters', number(characters))} characters.`,
    detail: ({ figure }) =>
      `Of its ${figure('bytes', bytes(select(native.metrics.bytes)))}, Claude Code loads ${LOADED.lines} lines or ${withThousands(LOADED.characters)} characters.`,
    repairs: [{ repair: trimMemory }],
  }),
);

export const nativeFailure: Failure = {
  name: 'native',
  figures({ figure, value }) {
    const unread = value(select(native.metrics.unreadable));
    return `the longest MEMORY.md has ${figure('lines', small(select(native.metrics.lines).maxBy()))} of ${LOADED.lines} lines${unread ? `; not readable: ${unread}` : ''}`;
  },
  alerts: [nativeMemoryTruncated],
};
