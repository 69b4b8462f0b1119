import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import type { Span } from '../../metrics/expression.js';
import { errorCode, toSourceError } from '../../base/errors.js';
import type { Log } from '../../base/log.js';
import { PROGRAM } from '../../base/package.js';
import { readJson } from '../host/files.js';
import type { Host } from '../locations.js';
import { DAY } from '../../base/time.js';

const FORMAT = 1;
const MOST_SPANS = 32;
const LIFETIME = 35 * DAY;

const anyFormat = z.looseObject({ version: z.number() });
const thisFormat = z.object({
  version: z.literal(FORMAT),
  values: z.array(
    z.object({
      key: z.string(),
      spans: z.array(z.object({ from: z.number(), until: z.number(), value: z.number() })),
    }),
  ),
});

export function defaultRecordFile(dataDir: string, { home, environment, platform }: Host): string {
  const usual =
    platform === 'darwin' ? join(home, 'Library', 'Application Support') : join(home, '.local', 'state');
  const install = createHash('sha256').update(dataDir).digest('hex').slice(0, 12);
  return join(environment.XDG_STATE_HOME || usual, PROGRAM, `check-${install}.json`);
}

/** What earlier runs of `check` saw. It only sharpens verdicts, so trouble with it is a warning and no more. */
export class CheckRecord {
  readonly #earlier = new Map<string, Span[]>();
  readonly #noted = new Map<string, Span[]>();
  #isOurs = true;

  constructor(
    private readonly file: string,
    private readonly now: number,
    private readonly log: Log,
  ) {
    try {
      const found = readJson(file, anyFormat);
      if (!found) return;
      const record = thisFormat.safeParse(found).data;
      if (!record) this.#setAside(`${file} is in a format that this release does not know`);
      for (const { key, spans } of record?.values ?? []) {
        this.#earlier.set(
          key,
          spans.filter(({ until }) => until <= now && until > now - LIFETIME),
        );
      }
    } catch (error) {
      this.#setAside(toSourceError(error).message);
    }
  }

  /** Notes this run's value, and returns the earlier ones, oldest first. */
  recall = (key: string, value: number): Span[] => {
    const spans = this.#earlier.get(key) ?? [];
    const last = spans.at(-1);
    const from = last?.value === value ? last.from : this.now;
    const before = last?.value === value ? spans.slice(0, -1) : spans;
    this.#noted.set(key, [...before, { from, until: this.now, value }].slice(-MOST_SPANS));
    return spans;
  };

  /** Ends the history of the faults under this prefix that this run did not note. */
  forgetUnseen(prefix: string): void {
    for (const key of this.#earlier.keys())
      if (key.startsWith(prefix) && !this.#noted.has(key)) this.#earlier.delete(key);
  }

  save(): void {
    if (!this.#isOurs) return;
    const values = [...new Map([...this.#earlier, ...this.#noted])].flatMap(([key, spans]) =>
      spans.length > 0 ? { key, spans } : [],
    );
    const draft = `${this.file}.${process.pid}.tmp`;
    try {
      fs.mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
      fs.writeFileSync(draft, `${JSON.stringify({ version: FORMAT, values })}\n`, { mode: 0o600 });
      fs.renameSync(draft, this.file);
    } catch (error) {
      this.log('warn', 'this run will not be remembered', {
        cause: `cannot write ${this.file} (${errorCode(error)})`,
        fix: 'Set --check.record-file to a writable path.',
      });
    }
  }

  /** The file may be a later release's, or not a record at all, so it is never overwritten. */
  #setAside(cause: string): void {
    this.#isOurs = false;
    this.log('warn', 'going on without the record of earlier runs', {
      cause,
      fix: 'Delete that file, or set --check.record-file.',
    });
  }
}
