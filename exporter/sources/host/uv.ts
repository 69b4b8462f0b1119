import { join } from 'node:path';
import { listFolder, whenChanged } from './files.js';
import type { Host } from './host.js';

export const UV_LEFTOVER = '.tmp';

/** Where uv makes the folders that it leaves behind when it is killed while it builds Chroma's environment. */
export function uvFolders({ home, environment, platform }: Host): string[] {
  const usual =
    platform === 'win32'
      ? join(environment.LOCALAPPDATA ?? home, 'uv', 'cache')
      : join(environment.XDG_CACHE_HOME || join(home, '.cache'), 'uv');
  const cache = environment.UV_CACHE_DIR || usual;
  return [join(cache, 'builds-v0'), cache];
}

/** Counted and not walked: each holds a whole Python environment. */
export const countLeftovers = whenChanged(
  (folder) =>
    listFolder(folder).filter((entry) => entry.isDirectory() && entry.name.startsWith(UV_LEFTOVER)).length,
);
