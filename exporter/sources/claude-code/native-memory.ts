// Claude Code's own MEMORY.md, measured as Claude Code measures it before it cuts it short.
import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { lexer } from 'marked';
import { forEachYielding } from '../../base/async.js';
import { expandHome } from '../../base/shell.js';
import { NEVER, inBackground, untilChanged } from '../cache.js';
import { projectName } from '../claude-mem/project-name.js';
import { readSettings } from '../claude-mem/settings.js';
import { MIB, Skipper, fileInputs, readHead, statFile } from '../host/files.js';
import { isBehindPrompt } from '../host/privacy-prompt.js';
import { walkSchedule } from '../host/walks.js';
import type { Scan } from '../scan.js';
import type { ClaudeSettings, Layer } from './settings.js';
import { readClaudeSettings, readProjectLayers, variablesOf } from './settings.js';
import { cwdOf, projectFolders } from './transcripts.js';

const SHARED = '(every project)';

/** Only a comment that is a block of its own is dropped: not one after text, or in code. */
function withoutComments(text: string): string {
  let isDropped = false;
  return lexer(text)
    .map(({ type, raw }) => {
      // The blank lines after a comment go with it.
      if (type === 'space' && isDropped) return '';
      const isComment = type === 'html' && raw.trimStart().startsWith('<!--');
      const rest = isComment ? raw.replace(/<!--.*?-->/gs, '') : raw;
      isDropped = isComment && rest.trim() === '';
      return isDropped ? '' : rest;
    })
    .join('');
}

/** The first MiB is forty times what Claude Code loads. */
function measure(path: string) {
  const body = new TextDecoder()
    .decode(readHead(path, MIB)?.bytes)
    .replace(/^---[^\S\n]*\n.*?^---[^\S\n]*$/msy, '');
  const text = (body.includes('<!--') ? withoutComments(body) : body).trim();
  return { lines: text === '' ? 0 : text.split('\n').length, characters: text.length };
}

/** Undefined where the memory is off. A `folder` is set where it was moved. */
function placeOf({ user, policy, environment }: ClaudeSettings, project: Layer[], home: string) {
  const layers = [user, ...project, policy];
  const variables = layers.reduce((all, layer) => ({ ...all, ...variablesOf(layer) }), environment);
  const isOff =
    /^(1|true|yes|on)$/i.test(variables.CLAUDE_CODE_DISABLE_AUTO_MEMORY ?? '') ||
    layers.findLast((layer) => layer.autoMemoryEnabled !== undefined)?.autoMemoryEnabled === false;
  const folder = layers.findLast((layer) => layer.autoMemoryDirectory)?.autoMemoryDirectory;
  return isOff ? undefined : { folder: folder && resolve(home, expandHome(folder, home)) };
}

const measured = untilChanged(fileInputs, measure);
const projectsByFolder = untilChanged<Map<string, { cwd: string; name: string }>>(NEVER, () => new Map());

async function measureAll(scan: Scan, settings: ClaudeSettings) {
  const { home } = scan.host;
  const projects = projectsByFolder(scan);
  const usual = placeOf(settings, [], home);
  const files = new Map<
    string,
    ReturnType<typeof measure> & { project: string; bytes: number; writtenAt: number }
  >();
  const skipper = new Skipper();
  function add(folder: string, project: string): void {
    const path = join(folder, 'MEMORY.md');
    const stats = !isBehindPrompt(path) && statFile(path);
    if (stats && !files.has(path))
      files.set(path, { project, bytes: stats.size, ...measured(path), writtenAt: stats.mtimeMs });
  }
  function visit(folder: string): void {
    const cwd = projects.get(folder)?.cwd ?? cwdOf(folder);
    if (cwd && !projects.has(folder))
      projects.set(folder, { cwd, name: projectName(cwd, readSettings(scan), home) });
    const own = cwd ? readProjectLayers(cwd) : [];
    const place = own.length > 0 ? placeOf(settings, own, home) : usual;
    if (place) add(place.folder ?? join(folder, 'memory'), projects.get(folder)?.name ?? basename(folder));
  }

  if (usual?.folder) add(usual.folder, SHARED);
  const folders = projectFolders(scan.locations.claudeDir).filter((folder) => existsSync(`${folder}/`));
  await forEachYielding(folders, (folder) => skipper.read(() => visit(folder)));
  if (files.size === 0) skipper.throwIfAny();
  // A project takes three reads: its settings, its folder and its file.
  return { files: [...files.values()], unreadable: skipper.skipped, filesVisited: 3 * folders.length };
}

function usualPlace(scan: Scan): string {
  const settings = readClaudeSettings(scan);
  return JSON.stringify(settings && placeOf(settings, [], scan.host.home));
}

export const readNativeMemory = inBackground(
  walkSchedule('the scan of memory files', (scan) => [usualPlace(scan)]),
  measureAll,
);
