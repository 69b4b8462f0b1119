// The session hook mostly loads nothing else, so this imports next to nothing, and checks the layout by hand.
import { HOUR, hasElapsed } from '../../base/time.js';

/** `hook install` gives the hook the record's path in this flag, which spares it the search. */
export const RECORD_HINT = '--last-verdict=';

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

function readFields(recordFile: string): Partial<Record<keyof LastVerdict, unknown>> {
  // An import would load all that the module offers, such as streams.
  const fs = process.getBuiltinModule('node:fs');
  try {
    const text = fs.statSync(recordFile).isFile() ? fs.readFileSync(recordFile, 'utf8') : '';
    return (JSON.parse(text) as { verdict?: object }).verdict ?? {};
  } catch {
    return {};
  }
}

export function readLastVerdict(recordFile: string): LastVerdict | undefined {
  const { at, failing, unknown, recovering, critical, isAbsent } = readFields(recordFile);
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

export const isFreshAndWell = (verdict: LastVerdict | undefined): boolean =>
  verdict?.failing.length === 0 && verdict.unknown.length === 0 && !hasElapsed(verdict.at, Date.now(), HOUR);
