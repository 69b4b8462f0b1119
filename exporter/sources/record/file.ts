// The record on disk, which `serve` and `check` share. It only refines verdicts, so trouble with it is a warning.
import fs from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import { attempt, errorCode, toSourceError } from '../../base/errors.js';
import type { Log } from '../../base/log.js';
import { MIB, readJson, readText, signature, statFile } from '../host/files.js';

const FORMAT = 1;

const span = z.object({ from: z.number(), until: z.number(), value: z.number() });
const anyFormat = z.looseObject({ version: z.number() });
const thisFormat = z.looseObject({
  version: z.literal(FORMAT),
  values: z.array(z.object({ key: z.string(), spans: z.array(span) })),
  /** The verdicts that `check --changed` last printed. */
  printed: z.string().optional(),
  /** The faults that `--notify.url` was told of, and those that it has yet to hear of. */
  notified: z.object({ sent: z.array(z.string()), unsent: z.array(z.string()) }).optional(),
});

/** A value that stood from one scan to a later one. Times are in milliseconds. */
export type Span = z.infer<typeof span>;
type Content = z.infer<typeof thisFormat>;

/** A crash or a full disk can leave the file empty or zeroed. It is then begun anew. */
const isBlank = (path: string) => /^[\s\0]*$/.test(readText(path, 4 * MIB) ?? '');

export class RecordFile {
  #content: Content = { version: FORMAT, values: [] };
  #signature = signature(undefined);
  #isOurs = true;
  #warnedOf: string | undefined;

  constructor(
    readonly path: string,
    private readonly log: Log,
  ) {}

  /** The same object until another process has written the file. */
  read(): Content {
    try {
      const current = signature(statFile(this.path));
      if (current === this.#signature) return this.#content;
      this.#signature = current;
      const found = isBlank(this.path) ? undefined : readJson(this.path, anyFormat);
      const content = found ? thisFormat.safeParse(found).data : this.#content;
      this.#isOurs = true;
      if (content) this.#content = content;
      else this.#setAside(`${this.path} is in a format that this release does not know`);
    } catch (error) {
      this.#setAside(toSourceError(error).message);
    }
    return this.#content;
  }

  /** Replaces these fields, and keeps the others as another process may just have written them. */
  write(fields: Partial<Content>): void {
    Object.assign(this.read(), fields);
    if (!this.#isOurs) return;
    const draft = `${this.path}.${process.pid}.tmp`;
    try {
      fs.mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      fs.writeFileSync(draft, `${JSON.stringify(this.#content)}\n`, { mode: 0o600 });
      fs.renameSync(draft, this.path);
      this.#signature = signature(statFile(this.path));
      this.#warnedOf = undefined;
    } catch (error) {
      attempt(() => fs.rmSync(draft));
      const cause = `cannot write ${this.path} (${errorCode(error)})`;
      this.#warn(
        'what this run sees will not be remembered',
        cause,
        'Set --check.record-file to a writable path.',
      );
    }
  }

  /** The file may be a later release's, or not a record at all, so it is never overwritten. */
  #setAside(cause: string): void {
    this.#isOurs = false;
    this.#warn(
      'going on without the record of earlier runs',
      cause,
      'Delete that file, or set --check.record-file.',
    );
  }

  #warn(message: string, cause: string, fix: string): void {
    if (cause !== this.#warnedOf) this.log('warn', message, { cause, fix });
    this.#warnedOf = cause;
  }
}
