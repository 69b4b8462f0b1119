import { readProjectLayers, variablesOf } from './settings.js';
import type { Head } from './transcript-head.js';

/** Why a session may rightly leave less than others do. */
export interface Habits {
  /** It ran without a terminal, as `claude -p` does. */
  isHeadless: boolean;
  /** Its repository's own settings turn observations or summaries off. */
  isMuted: boolean;
}

const isMutedIn = (cwd: string): boolean =>
  readProjectLayers(cwd).some((layer) =>
    ['OBSERVATION', 'TOOL_HOOKS', 'SUMMARY'].some(
      (name) => variablesOf(layer)[`CLAUDE_MEM_DISABLE_${name}`] === '1',
    ),
  );

export function habitsOf(heads: Map<string, Head | undefined>): Map<string, Habits> {
  const folders = new Set([...heads.values()].flatMap((head) => head?.cwd ?? []));
  const muted = new Set([...folders].filter(isMutedIn));
  return new Map(
    [...heads].map(([id, head]) => [
      id,
      { isHeadless: head?.isHeadless ?? false, isMuted: muted.has(head?.cwd ?? '') },
    ]),
  );
}
