// Sessions whose files have the size and layout of real ones: the first prompt lies 41 kB in, after the hooks' notes.
import fs from 'node:fs';
import { join } from 'node:path';
import { CONNECTED, SEARCHED, timeline } from '../../exporter/demo/made-up-notes.js';
import { hookNote } from '../support/hook-note.js';

const CONTEXT = timeline(50, 'the worker stores what the session taught '.repeat(2));
const filler = (bytes) => 'made-up '.repeat(bytes / 8);
const NOTES = [
  hookNote('', { command: `${filler(1400)} "$_P/scripts/worker-service.cjs" start` }),
  hookNote(CONTEXT, {
    stdout: JSON.stringify({
      hookSpecificOutput: { additionalContext: CONTEXT },
      systemMessage: CONTEXT.repeat(2),
    }),
  }),
  { type: 'hook_system_message', content: CONTEXT.repeat(2) },
  { type: 'hook_additional_context', content: [CONTEXT] },
  { type: 'skill_listing', content: filler(8000) },
];
const TOOLS = {
  type: 'deferred_tools_delta',
  addedNames: [filler(3000), 'mcp__plugin_claude-mem_mcp-search__search'],
  failedMcpServers: [],
};
const LOG = [...Array(12).fill({ debug: filler(160) }), CONNECTED, SEARCHED];

/** Returns the session's id. Past its head, the transcript is a hole. */
export function addRealSession(install, project, at) {
  const id = install.addTranscript(project, at, {}, NOTES);
  const path = join(install.claudeFolder(project), `${id}.jsonl`);
  fs.appendFileSync(path, `${JSON.stringify({ type: 'attachment', attachment: TOOLS })}\n`);
  fs.truncateSync(path, 2e6);
  fs.utimesSync(path, new Date(at), new Date(at));
  install.addSearchLog(project, at, LOG);
  return id;
}
