// The exporter's own entry among the SessionStart hooks of Claude Code's user settings.
import fs from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { z } from 'zod';
import { attempt } from '../../base/errors.js';
import { PROGRAM } from '../../base/package.js';
import { readJson } from '../host/files.js';

/** Any copy of the exporter counts, so that a new one replaces an old one's entry. */
const ourHook = z.object({
  command: z.string(),
  args: z.tuple([z.string().regex(/[/\\]exporter[/\\]main\.js$/), z.literal('hook')], z.string()),
});
const group = z.object({ hooks: z.array(z.unknown()) }).catch({ hooks: [] });
const groups = z.object({ hooks: z.object({ SessionStart: z.array(group) }) });

export function findSessionHooks(settings: unknown) {
  return (groups.safeParse(settings).data?.hooks.SessionStart ?? []).flatMap(({ hooks }, groupPlace) =>
    hooks.flatMap((hook, place) => {
      const found = ourHook.safeParse(hook).data;
      const groupPath = ['hooks', 'SessionStart', groupPlace];
      const path = hooks.length === 1 ? groupPath : [...groupPath, 'hooks', place];
      return found ? { words: [found.command, ...found.args], path } : [];
    }),
  );
}

/** What a report says of an entry that cannot run. */
export function sessionHookNotes(claudeDir: string): string[] {
  return findSessionHooks(attempt(() => readJson(join(claudeDir, 'settings.json'), z.unknown())))
    .flatMap(({ words }) => words.slice(0, 2).find((path) => isAbsolute(path) && !fs.existsSync(path)) ?? [])
    .map(
      (path) => `The session hook cannot run, since ${path} is gone. Run \`${PROGRAM} hook install\` again.`,
    );
}
