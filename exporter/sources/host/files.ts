import fs from 'node:fs';
import { sep } from 'node:path';
import prettyBytes from 'pretty-bytes';
import type { z } from 'zod';
import { SourceError, attempt, errorCode } from '../../base/errors.js';
import { withPath } from '../../base/private-text.js';
import { untilChanged } from '../cache.js';

export const MIB = 1024 * 1024;
const JSON_LIMIT = 4 * MIB;
/** A file this fresh can change again and keep its signature. Some file systems count whole seconds, or two. */
const isFresh = ({ ctimeMs }: fs.Stats) => Date.now() - ctimeMs <= (ctimeMs % 1000 ? 50 : 2050);

function unreadable(path: string, error: unknown): SourceError {
  if (error instanceof SourceError) return error;
  const code = errorCode(error);
  const fix = ['EACCES', 'EPERM'].includes(code)
    ? 'Run the exporter as the user who owns that file.'
    : 'Check that path, and any links in it.';
  return new SourceError(withPath`cannot read ${path} (${code})`, fix);
}

/** Absence is an answer; every other failure is an error. */
export function ifPresent<T>(path: string, read: (path: string) => T): T | undefined {
  try {
    return read(path);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw unreadable(path, error);
  }
}

export function statFile(path: string): fs.Stats | undefined {
  return ifPresent(path, () => {
    const own = fs.lstatSync(path, { throwIfNoEntry: false });
    if (!own?.isSymbolicLink()) return own;
    // What a broken link leads to may well exist, out of a container's sight or on a disk that is not mounted.
    const target = fs.statSync(path, { throwIfNoEntry: false });
    if (!target)
      throw new SourceError(
        withPath`${path} is a link that leads nowhere`,
        'Mend the link, or mount what it leads to.',
      );
    return target;
  });
}

export const listFolder = (path: string): fs.Dirent[] =>
  // Many folders that are asked for are absent, and an exception costs far more than a stat.
  ifPresent(
    path,
    () => fs.statSync(path, { throwIfNoEntry: false }) && fs.readdirSync(path, { withFileTypes: true }),
  ) ?? [];

export const signature = (stats: fs.Stats | undefined): string =>
  stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : 'absent';

/** The path itself where it leads nowhere. */
export const realPath = (path: string): string => attempt(() => fs.realpathSync.native(path)) ?? path;

export const isSameFile = (first: string, second: string): boolean =>
  first === second || realPath(first) === realPath(second);

const folded = (path: string) => (process.platform === 'win32' ? path.toLowerCase() : path) + sep;

/** By the names alone, in which case means nothing on Windows. */
export const isWithin = (path: string, folder: string): boolean => folded(path).startsWith(folded(folder));

export function readHead(
  path: string,
  limit: number,
  { fromEnd = false } = {},
): { bytes: Buffer; stats: fs.Stats } | undefined {
  return ifPresent(path, () => {
    // Without O_NONBLOCK, a named pipe in a file's place would hang the process.
    const descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    try {
      const stats = fs.fstatSync(descriptor);
      if (!stats.isFile())
        throw new SourceError(withPath`${path} is not a regular file`, 'Move it out of the way.');
      const bytes = Buffer.allocUnsafe(Math.min(limit, stats.size));
      const start = fromEnd ? stats.size - bytes.length : 0;
      return { bytes: bytes.subarray(0, fs.readSync(descriptor, bytes, 0, bytes.length, start)), stats };
    } finally {
      fs.closeSync(descriptor);
    }
  });
}

export function readText(path: string, limit = JSON_LIMIT): string | undefined {
  const size = statFile(path)?.size;
  if (size === undefined) return undefined;
  if (size > limit) {
    throw new SourceError(
      withPath`${path} is larger than the limit of ${prettyBytes(limit, { binary: true })}`,
      'See what filled it; a sound one is far smaller.',
    );
  }
  // TextDecoder drops a byte-order mark.
  return new TextDecoder().decode(readHead(path, limit)?.bytes);
}

/** The parser's message quotes the text, which may hold a secret, so it is never passed on. */
export const parseJson = (text: string): unknown => attempt((): unknown => JSON.parse(text));

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A field in a new shape makes only its own figure unknown. */
export const lenient = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);

/** The inputs of a read of one file or folder. NaN differs from itself, so one that is this fresh is read again. */
export function fileInputs(path: string): unknown[] {
  const stats = statFile(path);
  return [stats && isFresh(stats) ? NaN : signature(stats)];
}

function jsonIn<T>(
  path: string,
  schema: z.ZodType<T>,
  { fix = 'Repair the file.', limit = JSON_LIMIT } = {},
): T | undefined {
  const text = readText(path, limit);
  if (text === undefined) return undefined;
  const json = parseJson(text);
  if (json === undefined) throw new SourceError(withPath`${path} is not valid JSON`, fix);
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw new SourceError(withPath`${path} has a layout that is not understood`, fix);
  return parsed.data;
}

export const readJson = untilChanged(
  (path, schema) => [schema, ...fileInputs(path)],
  jsonIn,
) as typeof jsonIn;

/** Lets a walk go on past what it cannot read, and counts that, so that it does not pass for nothing. */
export class Skipper {
  skipped = 0;
  #first: SourceError | undefined;

  read<T>(step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof SourceError)) throw error;
      this.skipped++;
      this.#first ??= error;
      return undefined;
    }
  }

  /** For a walk that has nothing else to show. */
  throwIfAny(): void {
    if (this.#first) throw this.#first;
  }
}
