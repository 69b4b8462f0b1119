import { dirname } from 'node:path';
import { UsageError } from '../../base/errors.js';
import type { Environment } from '../../sources/claude-mem/settings.js';
import { keyFor, variableFor } from './options.js';
import type { ValueType } from '../../base/values.js';
import { type Entry, readYamlEntries } from '../../sources/host/yaml-file.js';

export type Flags = Partial<Record<string, string | boolean>>;

interface Given {
  text: string | undefined;
  source: string;
  folder: string;
}

function parse<T>({ text, source, folder }: Given, type: ValueType<T>): T {
  const value = text === undefined ? undefined : type.parse(text.trim(), folder);
  if (value !== undefined) return value;
  // A URL can carry a password.
  const shown = text === undefined ? 'a list' : JSON.stringify(text.replace(/[^/]*@/, '…@'));
  throw new UsageError(`${source} is ${shown}, but must be ${type.accepts}.`);
}

/** Flags beat variables, which beat the file. A value that is beaten must still be valid. */
export class Inputs {
  readonly #entries = new Map<string, Entry>();
  readonly #knownKeys = new Set<string>();

  constructor(
    private readonly flags: Flags,
    private readonly environment: Environment,
    private readonly file?: string,
  ) {
    for (const entry of file ? readYamlEntries(file) : []) {
      const key = keyFor(entry.path.join('.'));
      const earlier = this.#entries.get(key);
      if (earlier)
        throw new UsageError(`${entry.where}: ${key} is also set at ${earlier.where}. Remove one.`);
      this.#entries.set(key, entry);
    }
  }

  fromFile<T>(key: string, type: ValueType<T>): T | undefined {
    this.#knownKeys.add(key);
    const entry = this.#entries.get(key);
    if (!entry || entry.text === '') return undefined;
    return parse(
      { text: entry.text, source: `${entry.where}: ${key}`, folder: dirname(this.file ?? '') },
      type,
    );
  }

  get<T>(name: string, type: ValueType<T>): T | undefined {
    const folder = process.cwd();
    const [flag, variable] = [this.flags[name], this.environment[variableFor(name)]];
    const values = [
      flag === undefined ? undefined : parse({ text: String(flag), source: `--${name}`, folder }, type),
      variable ? parse({ text: variable, source: variableFor(name), folder }, type) : undefined,
      this.fromFile(keyFor(name), type),
    ];
    return values.find((value) => value !== undefined);
  }

  /** Call after every setting has been asked for. */
  rejectUnknownKeys(): void {
    const known = [...this.#knownKeys];
    const keysUnder = (prefix: string) => [
      ...new Set(
        known.filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length).split('.')[0]),
      ),
    ];
    for (const [key, { text, where }] of this.#entries) {
      if (this.#knownKeys.has(key)) continue;
      if (keysUnder(`${key}.`).length > 0) {
        if (text === '') continue;
        throw new UsageError(
          `${where}: ${key} takes no value of its own, only the keys ${keysUnder(`${key}.`).join(', ')}.`,
        );
      }
      let prefix = key;
      do prefix = prefix.replace(/[^.]*\.?$/, '');
      while (keysUnder(prefix).length === 0);
      throw new UsageError(`${where}: unknown key ${key}. Accepted there: ${keysUnder(prefix).join(', ')}.`);
    }
  }
}
