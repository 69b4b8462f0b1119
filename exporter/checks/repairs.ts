import type { Folders } from './alert.js';

export const UPGRADE = '`npx claude-mem@latest install`';
export const RESTART = '`npx claude-mem restart`';
export const UNLESS_COOLDOWN = 'During a quota cooldown, wait for it to end instead.';

export const BEFORE_STOPPING =
  "Close Claude Code first, so that no hook starts the worker midway. Stopping drops the worker's queue, so wait out any quota cooldown.";

export const ENABLE_EVERYWHERE =
  'In Claude Code, run `/plugin marketplace add thedotmack/claude-mem`, then `/plugin install claude-mem` at user scope, and restart Claude Code.';

export const resetWatermarks = ({ state }: Folders): string =>
  `\`npx claude-mem stop && rm -f ${state}/chroma-sync-state.json && npx claude-mem start\``;
