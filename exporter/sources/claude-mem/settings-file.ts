// `status` finds the data dir through this, and must start fast: so it loads no schema library.
import { join } from 'node:path';
import { untilChanged } from '../cache.js';
import { fileInputs, isObject, parseJson, readHead, readText } from '../host/files.js';
import type { Environment } from '../host/host.js';

const PREFIX = 'CLAUDE_MEM_';
const BYTE_ORDER_MARK = '\uFEFF';

/** Undefined where it is not JSON. A file that is absent sets nothing. */
export const settingsIn = untilChanged(fileInputs, (path: string) => parseJson(readText(path) ?? '{}'));

export function readSettingsFile(
  folder: string,
  environment: Environment,
  { acceptsMark = true, envNeedsOwnKey = true } = {},
) {
  const path = join(folder, 'settings.json');
  const isRefused = !acceptsMark && readHead(path, 3)?.bytes.toString() === BYTE_ORDER_MARK;
  const json = isRefused ? undefined : settingsIn(path);
  const root = isObject(json) ? json : {};
  const env = isObject(root.env) ? root.env : undefined;
  const values =
    env && (!envNeedsOwnKey || Object.keys(env).some((key) => key.startsWith(PREFIX))) ? env : root;
  const written = (name: string) => environment[PREFIX + name] ?? values[PREFIX + name];
  return {
    path,
    /** claude-mem runs on its defaults, and says nothing, while it cannot parse the file. */
    isParsable: isObject(json),
    /** A setting by its name without the prefix, as it was written: environment first, then the file. */
    written,
    plain: (name: string) => environment[name] ?? values[name],
    /** The keys under which the settings lie. */
    root: values === root ? [] : ['env'],
    text: (name: string) => {
      const value = written(name);
      return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
    },
    /** Keys beside an `env` object, which takes their place. */
    shadowed: Object.keys(root)
      .filter((key) => key.startsWith(PREFIX) && root[key] !== values[key])
      .map((key) => key.slice(PREFIX.length)),
  };
}

export type SettingsFile = ReturnType<typeof readSettingsFile>;
