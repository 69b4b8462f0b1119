// Read by `status`, which must start fast: so it loads no schema library.
import { MIB, isObject, parseJson, readText } from '../host/files.js';

export interface LastVerdict {
  at: number;
  /** Failures by name, the worst first. */
  failing: string[];
  unknown: string[];
  recovering: string[];
  /** Those of `failing` that have a critical alert, if any do. */
  critical?: string[];
  /** There was no claude-mem to judge. */
  isAbsent?: true;
}

const isNames = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((name) => typeof name === 'string' && /^\w+$/.test(name));

export function readLastVerdict(recordFile: string): LastVerdict | undefined {
  const record = parseJson(readText(recordFile, 4 * MIB) ?? '');
  if (!isObject(record) || !isObject(record.verdict)) return undefined;
  const { at, failing, unknown, recovering, critical, isAbsent } = record.verdict;
  const isWhole = typeof at === 'number' && isNames(failing) && isNames(unknown) && isNames(recovering);
  return isWhole
    ? {
        at,
        failing,
        unknown,
        recovering,
        ...(isNames(critical) && { critical }),
        ...(isAbsent === true && { isAbsent }),
      }
    : undefined;
}
