// What the exporter remembers between scans, for the times that no file of claude-mem's tells.
// Every duration here counts only time awake.
import { DAY, MINUTE, hasElapsed } from '../../base/time.js';
import type { RecordFile, Span } from './file.js';
import type { LastVerdict } from './last-verdict.js';
import { Notes } from './notes.js';

const LIFETIME = 35 * DAY;
/** `serve` scans more often than this, so a longer gap in its scans is sleep. A shorter one never counts as such. */
const LONGEST_WAKING_GAP = 15 * MINUTE;
const SAVE_INTERVAL = MINUTE;
/** The record's key, as its first release wrote it. */
const LAST_SCAN = 'look';

/** Counts from boot. Only on Linux does it stop during sleep, so elsewhere a whole gap counts as sleep. */
const monotonicMs = () => Number(process.hrtime.bigint() / 1_000_000n);

/** What sources and collectors may know of the record. They cannot change it. */
export type RecordView = Readonly<Pick<ExporterRecord, 'now' | 'keys' | 'spans' | Durations>>;
type Durations = 'awakeBetween' | 'awakeSince' | 'awakeAgo';

export class ExporterRecord {
  /** The time of the current scan. */
  now = 0;
  #values = new Map<string, Span[]>();
  #source: object | undefined;
  #hasBegun = false;
  #savedAt = -Infinity;
  #verdict: LastVerdict | undefined;
  /** Set by a change that a restart must not lose. */
  #isUrgent = false;

  constructor(private readonly file: RecordFile) {}

  /** Begins a scan: takes in what another process has noted, and notes any sleep since the last. */
  begin(now: number): void {
    const content = this.file.read();
    if (content !== this.#source)
      this.#values = new Map(content.values.map(({ key, spans }) => [key, spans]));
    this.#source = content;
    const last = this.spans(LAST_SCAN).at(-1);
    if (!this.#hasBegun || now < (last?.until ?? now)) this.#dropOutdated(now);

    const running = monotonicMs();
    if (last && now - last.until > LONGEST_WAKING_GAP) {
      const sinceThen = running >= last.value ? running - last.value : running;
      const until = now - (this.#hasBegun || process.platform !== 'linux' ? 0 : sinceThen);
      const sleep = { from: last.until, until, value: 0 };
      if (until - last.until > MINUTE) this.note((notes) => notes.append('asleep', sleep));
    }
    this.#values.set(LAST_SCAN, [{ from: now, until: now, value: running }]);
    this.now = now;
    this.#hasBegun = true;
  }

  keys(): Iterable<string> {
    return this.#values.keys();
  }

  spans(key: string): Span[] {
    return this.#values.get(key) ?? [];
  }

  update({ changes, isUrgent }: Notes): void {
    for (const [key, spans] of changes) this.#values.set(key, spans);
    this.#isUrgent ||= isUrgent;
  }

  /** Makes notes, and takes them in at once. */
  note<T>(make: (notes: Notes) => T): T {
    const notes = new Notes(this);
    const result = make(notes);
    this.update(notes);
    return result;
  }

  awakeBetween(from: number, until: number): number {
    let awake = Math.max(0, until - from);
    for (const sleep of this.spans('asleep'))
      awake -= Math.max(0, Math.min(until, sleep.until) - Math.max(from, sleep.from));
    return awake;
  }

  awakeSince(time: number): number {
    return this.awakeBetween(time, this.now);
  }

  /** The time since which the machine has been awake for this long. */
  awakeAgo(duration: number): number {
    const passOver = (time: number, { from, until }: Span) => (until > time ? time - (until - from) : time);
    return this.spans('asleep').reduceRight(passOver, this.now - duration);
  }

  noteVerdict(verdict: LastVerdict): void {
    const words = (kept?: LastVerdict) => JSON.stringify({ ...kept, at: 0 });
    this.#isUrgent ||= words(verdict) !== words(this.#verdict);
    this.#verdict = verdict;
  }

  /** For frequent scans, most of which change nothing worth a write. */
  saveIfDue(): void {
    if (this.#isUrgent || hasElapsed(this.#savedAt, this.now, SAVE_INTERVAL)) this.save();
  }

  save(): void {
    if (!this.#hasBegun) return;
    this.#dropOutdated(this.now);
    this.file.write({
      values: [...this.#values].map(([key, spans]) => ({ key, spans })),
      ...(this.#verdict && { verdict: this.#verdict }),
    });
    this.#source = this.file.read();
    this.#savedAt = this.now;
    this.#isUrgent = false;
  }

  /** Also what was noted while the clock was ahead. */
  #dropOutdated(now: number): void {
    for (const [key, all] of this.#values) {
      const spans = all.filter(({ until }) => until <= now + MINUTE && until > now - LIFETIME);
      if (spans.length > 0) this.#values.set(key, spans);
      else this.#values.delete(key);
    }
  }
}
