import { nativeMemoryTruncated } from '../../../exporter/checks/native/ClaudeMemNativeMemoryTruncated.js';
import { testAlert } from '../harness.js';

const memory = (lines, characters, project = 'a \\"100%\\" \\\\ é') => ({
  [`native_memory_lines{project="${project}"}`]: lines,
  [`native_memory_characters{project="${project}"}`]: characters,
});

export default testAlert(nativeMemoryTruncated, {
  fault: memory(201, 9000),
  says: 'MEMORY.md of a "100%" \\ é has 201 lines and 9,000 characters',
  failing: { 'too many characters': memory(1, 25_001) },
  ok: {
    'at both limits': memory(200, 25_000),
    'folded projects': { ...memory(1, 1), ...memory(900, 90_000, '(other)') },
  },
  not_applicable: { 'there is none': memory() },
});
