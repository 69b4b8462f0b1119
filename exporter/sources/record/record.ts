// What the exporter remembers between looks, for the times that no file of claude-mem's tells.
// Every duration here counts only time awake.
import { DAY, HOUR, MINUTE, SECOND, hasElapsed } from '../../base/time.js';
import type { RecordFile, Span } from './file.js';
import type { LastVerdict } from './last-verdict.js';

const LIFETIME = 35 * DAY;
/** `serve` looks more often than this, so a longer gap in its looks is sleep. A shorter one never counts as such. */
const LONGEST_WAKING_GAP = 15 * MINUTE;
/** Two sightings of a fault that are further apart than this are two spikes. */
const LONGEST_UNWATCHED = 2 * HOUR;
const SAVE_INTERVAL = MINUTE;
const MOST_EVENTS = 200;

/** Counts from boot, and on Linux not while the machine sleeps. */
const monotonicMs = () => Number(process.hrtime.bigint() / 1_000_000n);

export class ExporterRecord {
  /** The time of the current look. */
  now = 0;
  #values = new Map<string, Span[]>();
  #source: object | undefined;
  #hasLooked = false;
  #savedAt = -Infinity;
  #verdict: LastVerdict | undefined;
  /** Set by a change that a restart must not lose. */
  #isUrgent = false;

  constructor(private readonly file: RecordFile) {}

  /** Begins a look: takes in what another process has noted, and notes any sleep since the last. */
  begin(now: number): void {
    const content = this.file.read();
    if (content !== this.#source)
      this.#values = new Map(content.values.map(({ key, spans }) => [key, spans]));
    this.#source = content;
    const last = this.spans('look').at(-1);
    if (!this.#hasLooked || now < (last?.until ?? now)) this.#dropOutdated(now);

    const running = monotonicMs();
    if (last && now - last.until > LONGEST_WAKING_GAP) {
      const sinceThen = running >= last.value ? running - last.value : running;
      const until = now - (this.#hasLooked ? 0 : sinceThen);
      if (until - last.until > MINUTE) this.#append('asleep', { from: last.until, until, value: 0 });
    }
    this.#values.set('look', [{ from: now, until: now, value: running }]);
    this.now = now;
    this.#hasLooked = true;
  }

  spans(key: string): Span[] {
    return this.#values.get(key) ?? [];
  }

  setSpans(key: string, spans: Span[]): void {
    this.#values.set(key, spans);
  }

  awakeBetween(from: number, until: number): number {
    const overlap = (sleep: Span) => Math.max(0, Math.min(until, sleep.until) - Math.max(from, sleep.from));
    return this.spans('asleep').reduce((awake, sleep) => awake - overlap(sleep), Math.max(0, until - from));
  }

  awakeSince(time: number): number {
    return this.awakeBetween(time, this.now);
  }

  /** For a fault that holds now: for how long it has, since `remaining` last fell. */
  sinceProgress(key: string, remaining = 0): number {
    const last = this.spans(key).at(-1);
    const from = last && remaining >= last.value ? last.from : this.now;
    this.#isUrgent ||= !last;
    this.#values.set(key, [{ from, until: this.now, value: remaining }]);
    return this.awakeSince(from);
  }

  /** Notes which subjects show a fault now, and returns for how long each has. */
  heldFor(fault: string, subjects: string[]): Map<string, number> {
    const keyOf = (subject: string) => `${fault} ${subject}`;
    const isFresh = (subject: string) =>
      this.spans(keyOf(subject)).some(({ until }) => this.awakeSince(until) <= LONGEST_UNWATCHED);
    this.forgetOthers(keyOf(''), subjects.filter(isFresh));
    return new Map(subjects.map((subject) => [subject, this.sinceProgress(keyOf(subject))]));
  }

  /** Notes whether a state holds, where that is known. Returns when it was last seen to have ended, or 0. */
  lastEnded(key: string, holds: boolean | undefined): number {
    if (holds) this.sinceProgress(key);
    if (holds === false && this.#values.has(key)) {
      this.forget(key);
      this.#values.set(`${key} ended`, [{ from: this.now, until: this.now, value: 0 }]);
    }
    return this.spans(`${key} ended`)[0]?.until ?? 0;
  }

  forget(key: string): void {
    if (this.#values.delete(key)) this.#isUrgent = true;
  }

  forgetOthers(prefix: string, kept: Iterable<string>): void {
    const names = new Set(kept);
    for (const key of this.#values.keys())
      if (key.startsWith(prefix) && !names.has(key.slice(prefix.length))) this.forget(key);
  }

  /** Notes a value, and returns by how much it fell between which looks. */
  falls(key: string, value: number): Span[] {
    const last = this.spans(key).at(-1);
    if (last && value < last.value)
      this.#append(`${key} falls`, { from: last.until, until: this.now, value: last.value - value });
    this.#values.set(key, [{ from: this.now, until: this.now, value }]);
    return this.spans(`${key} falls`);
  }

  /** Notes the time of an event, and returns those of all that were seen. Times within `jitter` are one event. */
  events(key: string, time: number | undefined, jitter: number): number[] {
    const times: number[] = [];
    const isNew = (other: number) => times.every((known) => Math.abs(known - other) > jitter);
    for (const { value } of this.spans(key)) if (isNew(value * SECOND)) times.push(value * SECOND);
    if (time === undefined || !isNew(time)) return times;
    this.#append(key, { from: this.now, until: this.now, value: time / SECOND });
    return [...times, time];
  }

  noteVerdict(verdict: LastVerdict): void {
    const words = (kept?: LastVerdict) => JSON.stringify({ ...kept, at: 0 });
    this.#isUrgent ||= words(verdict) !== words(this.#verdict);
    this.#verdict = verdict;
  }

  /** For frequent looks, most of which change nothing worth a write. */
  saveIfDue(): void {
    if (this.#isUrgent || hasElapsed(this.#savedAt, this.now, SAVE_INTERVAL)) this.save();
  }

  save(): void {
    if (!this.#hasLooked) return;
    this.#dropOutdated(this.now);
    this.file.write({
      values: [...this.#values].map(([key, spans]) => ({ key, spans })),
      verdict: this.#verdict,
    });
    this.#source = this.file.read();
    this.#savedAt = this.now;
    this.#isUrgent = false;
  }

  #append(key: string, span: Span): void {
    this.#values.set(key, [...this.spans(key), span].slice(-MOST_EVENTS));
    this.#isUrgent = true;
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
