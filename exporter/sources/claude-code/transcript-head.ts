import { z } from 'zod';
import { parseJson, readHead } from '../host/files.js';
import { findLine, readSessionStart } from './session-start.js';

/** A head with a full context fits the first size. Nothing past the second is ever read. */
const READ_SIZES = [64 * 1024, 256 * 1024];

export const isTranscript = (name: string): boolean => name.endsWith('.jsonl') && !name.startsWith('agent-');

/** Claude Code records local commands as user turns, but runs no hook for them. */
const NOT_A_PROMPT = /^\s*(<(command-|local-command-|bash-)|Caveat:|\[Request interrupted)/;

const userRecord = z.object({
  type: z.literal('user'),
  cwd: z.string(),
  timestamp: z.string().transform(Date.parse).pipe(z.number()),
  sessionId: z.string().optional(),
  isSidechain: z.boolean().optional(),
  isMeta: z.boolean().optional(),
  forkedFrom: z.unknown().optional(),
  entrypoint: z.string().optional(),
  message: z
    .object({ content: z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]) })
    .optional()
    .catch(undefined),
});

const firstPrompt = (bytes: Buffer) =>
  findLine(bytes, '"user"', (line, offset) => {
    const record = userRecord.safeParse(parseJson(line)).data;
    // `/branch` copies its parent's records, and claude-mem hears of it only at a prompt of its own.
    if (!record || record.isMeta || record.forkedFrom) return undefined;
    const content = record.message?.content ?? '';
    if (NOT_A_PROMPT.test(typeof content === 'string' ? content : (content[0]?.text ?? ''))) return undefined;
    return {
      cwd: record.cwd,
      startedAt: record.timestamp,
      /** Differs from the file's name where the session was forked or resumed. */
      sessionId: record.sessionId,
      /** Sidechains and programs on the SDK may run without them. `claude -p` does run them. */
      runsHooks: !record.isSidechain && !/^sdk-(?!cli$)/.test(record.entrypoint ?? ''),
      isHeadless: record.entrypoint?.startsWith('sdk-') ?? false,
      ...readSessionStart(bytes, offset),
    };
  });

export type Head = NonNullable<ReturnType<typeof firstPrompt>>;

/** `isFinal` is false while the file may yet gain its first prompt. */
export function readTranscriptHead(path: string): { head: Head | undefined; isFinal: boolean } {
  for (const size of READ_SIZES) {
    const bytes = readHead(path, size)?.bytes;
    const head = bytes && firstPrompt(bytes);
    if (head) return { head, isFinal: true };
    if (!bytes || bytes.length < size) return { head: undefined, isFinal: false };
  }
  return { head: undefined, isFinal: true };
}
