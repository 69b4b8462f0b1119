// `status` finds the data dir through this, and must start fast: so it loads no schema library.
import { join } from 'node:path';
import { MIB, isObject, parseJson, readHead, readText } from '../host/files.js';
import type { Environment } from '../host/host.js';

const PREFIX = 'CLAUDE_MEM_';
const BYTE_ORDER_MARK = '\uFEFF';

export interface SettingsFile {
  path: string;
  /** claude-mem runs on its defaults, and says nothing, while it cannot parse the file. */
  isParsable: boolean;
  /** A setting by its name without the prefix, as it was written: environment first, then the file. */
  written: (name: string) => unknown;
  text: (name: string) => string | undefined;
  /** A setting whose name has no prefix. */
  plain: (name: string) => unknown;
  /** The keys under which the settings lie. */
  root: string[];
  /** Keys beside an `env` object, which takes their place. */
  shadowed: string[];
}

export function readSettingsFile(
  folder: string,
  environment: Environment,
  { acceptsMark = true } = {},
): SettingsFile {
  const path = join(folder, 'settings.json');
  const isRefused = !acceptsMark && readHead(path, 3)?.bytes.toString() === BYTE_ORDER_MARK;
  const json = isRefused ? undefined : parseJson(readText(path, 4 * MIB) ?? '{}');
  const root = isObject(json) ? json : {};
  const values = isObject(root.env) ? root.env : root;
  const written = (name: string) => environment[PREFIX + name] ?? values[PREFIX + name];
  return {
    path,
    isParsable: isObject(json),
    written,
    plain: (name) => environment[name] ?? values[name],
    root: values === root ? [] : ['env'],
    text(name) {
      const value = written(name);
      return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
    },
    shadowed: Object.keys(root)
      .filter((key) => key.startsWith(PREFIX) && root[key] !== values[key])
      .map((key) => key.slice(PREFIX.length)),
  };
}
