import { join } from 'node:path';
import { z } from 'zod';
import { SourceError } from '../../base/errors.js';
import { listFolder, readJson, statFile } from '../host/files.js';
import type { Host, Locations } from '../locations.js';
import { isClaudeMem } from './plugin.js';

const settingsFile = z.object({
  enabledPlugins: z.record(z.string(), z.unknown()).nullish(),
  disableAllHooks: z.unknown().optional(),
  autoMemoryEnabled: z.unknown().optional(),
});

export interface ClaudeSettings {
  runsInEveryProject: boolean;
  isNativeMemoryOn: boolean;
}

/** Undefined where Claude Code is not installed: claude-mem also serves other editors. */
export function readClaudeSettings(
  { claudeDir, foundBy }: Locations,
  host: Host,
): ClaudeSettings | undefined {
  if (foundBy.claudeDir !== 'default' && !statFile(claudeDir)) {
    throw new SourceError(
      `${claudeDir} does not exist`,
      `Correct ${foundBy.claudeDir}, or name an empty folder if Claude Code is not installed.`,
    );
  }
  const user = readJson(join(claudeDir, 'settings.json'), settingsFile);
  if (!user && listFolder(claudeDir).length === 0) return undefined;
  const managed = readJson(host.managedSettingsFile, settingsFile);
  const effective = { ...user, ...managed };
  // claude-mem's hooks read the user's own `false` and exit, whatever a policy says.
  const isEnabled = Object.entries({ ...user?.enabledPlugins, ...managed?.enabledPlugins }).some(
    ([key, value]) => isClaudeMem(key) && value === true && user?.enabledPlugins?.[key] !== false,
  );
  return {
    runsInEveryProject: isEnabled && effective.disableAllHooks !== true,
    isNativeMemoryOn:
      effective.autoMemoryEnabled !== false && host.environment.CLAUDE_CODE_DISABLE_AUTO_MEMORY !== '1',
  };
}
