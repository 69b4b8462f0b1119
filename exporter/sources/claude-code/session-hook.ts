import fs from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { z } from 'zod';
import { attempt } from '../../base/errors.js';
import { type Text, withPath } from '../../base/private-text.js';
import { PROGRAM } from '../../base/package.js';
import { MIB, parseJson, readHead, readJson, statFile } from '../host/files.js';
import { isTranscript } from './transcript-head.js';

/** Any copy of the exporter counts, so that a new one replaces an old one's entry. */
const ourHook = z.object({
  command: z.string(),
  args: z.tuple(
    [z.string().regex(/[/\\]exporter[/\\](main\.js|commands[/\\]hook\.cjs)$/), z.literal('hook')],
    z.string(),
  ),
});
const group = z.object({ hooks: z.array(z.unknown()) }).catch({ hooks: [] });
const groups = z.array(group).catch([]);
const withHooks = z.object({ hooks: z.record(z.string(), z.unknown()) });

/** Each event's action. The first begins a check, and the second speaks. */
export const HOOK_EVENTS = { SessionStart: 'start', Stop: 'stop' };

export function findSessionHooks(settings: unknown) {
  return Object.keys(HOOK_EVENTS).flatMap((event) =>
    groups.parse(withHooks.safeParse(settings).data?.hooks[event]).flatMap(({ hooks }, groupIndex) =>
      hooks.flatMap((hook, index) => {
        const found = ourHook.safeParse(hook).data;
        const path = ['hooks', event, groupIndex, ...(hooks.length === 1 ? [] : ['hooks', index])];
        return found ? { args: [found.command, ...found.args], path } : [];
      }),
    ),
  );
}

/** The release that wrote the end of the newest transcript. Claude Code itself is never run to ask. */
export function lastClaudeCodeVersion(claudeDir: string): string | undefined {
  const root = join(claudeDir, 'projects');
  const transcripts = fs
    .readdirSync(root, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !entry.name.includes('observer-sessions'))
    .flatMap(({ name }) =>
      fs
        .readdirSync(join(root, name))
        .filter(isTranscript)
        .map((file) => join(root, name, file)),
    )
    .map((path) => ({ path, at: statFile(path)?.mtimeMs ?? 0 }));
  const [newest] = transcripts.sort((a, b) => b.at - a.at);
  const lines = newest && readHead(newest.path, MIB, { fromEnd: true })?.bytes.toString().split('\n');
  const stamped = z.object({ version: z.string().regex(/^\d+\.\d+\.\d+/) });
  return lines?.flatMap((line) => stamped.safeParse(parseJson(line)).data?.version ?? []).at(-1);
}

export function sessionHookNotes(claudeDir: string): Text[] {
  return findSessionHooks(attempt(() => readJson(join(claudeDir, 'settings.json'), z.unknown())))
    .flatMap(({ args }) => args.slice(0, 2).find((path) => isAbsolute(path) && !fs.existsSync(path)) ?? [])
    .slice(0, 1)
    .map(
      (path) =>
        withPath`The session hook cannot run, since ${path} is gone. Run \`${PROGRAM} hook install\` again.`,
    );
}
