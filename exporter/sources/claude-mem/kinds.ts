import { recordOf } from '../../base/lists.js';

export const KINDS = ['observation', 'summary', 'prompt'] as const;
export type Kind = (typeof KINDS)[number];

export const perKind = <T>(make: (kind: Kind) => T): Record<Kind, T> => recordOf(KINDS, make);

export const TABLES = { observation: 'observations', summary: 'session_summaries', prompt: 'user_prompts' };

export const SUMMARY_FIELDS = ['request', 'investigated', 'learned', 'completed', 'next_steps', 'notes'];

/** Raw tool calls come last, since they point at observations. */
export const MEMORY_TABLES = { ...TABLES, toolCall: 'tool_uses' };
export type MemoryKind = keyof typeof MEMORY_TABLES;
export const MEMORY_KINDS = Object.keys(MEMORY_TABLES) as MemoryKind[];

/** A keyword index merges less after large batches. Raw tool calls have none, and take up to 128 KiB each. */
export const batchSize = (kind: MemoryKind): number => (kind === 'toolCall' ? 500 : 1500);
