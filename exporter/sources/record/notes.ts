import { HOUR, SECOND } from '../../base/time.js';
import type { Span } from './file.js';
import type { RecordView } from './record.js';

const MOST_EVENTS = 200;
/** Two sightings of a fault that are further apart than this are two spikes. */
const LONGEST_UNWATCHED = 2 * HOUR;

/** What one collector wants remembered. Like its samples, it counts only if the collector succeeds in time. */
export class Notes {
  /** The new spans of each key. None means that the key is forgotten. */
  readonly changes = new Map<string, Span[]>();
  /** Set by a change that a restart must not lose. */
  isUrgent = false;

  constructor(readonly record: RecordView) {}

  spans(key: string): Span[] {
    return this.changes.get(key) ?? this.record.spans(key);
  }

  set(key: string, spans: Span[]): void {
    this.changes.set(key, spans);
  }

  append(key: string, span: Span): void {
    this.set(key, [...this.spans(key), span].slice(-MOST_EVENTS));
    this.isUrgent = true;
  }

  forget(key: string): void {
    this.isUrgent ||= this.spans(key).length > 0;
    this.set(key, []);
  }

  forgetOthers(prefix: string, kept: Iterable<string>): void {
    const names = new Set(kept);
    for (const key of this.record.keys())
      if (key.startsWith(prefix) && !names.has(key.slice(prefix.length))) this.forget(key);
  }

  /** For a fault that holds now: for how long it has, since `remaining` last fell. */
  sinceProgress(key: string, remaining = 0): number {
    const last = this.spans(key).at(-1);
    const from = last && remaining >= last.value ? last.from : this.record.now;
    this.isUrgent ||= !last;
    this.set(key, [{ from, until: this.record.now, value: remaining }]);
    return this.record.awakeSince(from);
  }

  /** The same where progress shows as a later time. The record holds it negated, so that it too falls. */
  sinceActivity(key: string, lastActiveAt: number): number {
    return this.sinceProgress(key, -lastActiveAt / SECOND);
  }

  /** Forgets a fault that has gone unwatched for too long to have surely lasted. */
  forgetIfStale(key: string): void {
    if (this.spans(key).some(({ until }) => this.record.awakeSince(until) > LONGEST_UNWATCHED))
      this.forget(key);
  }

  /** Notes which subjects show a fault now, and returns for how long each has. */
  heldFor(fault: string, subjects: string[]): Map<string, number> {
    this.forgetOthers(`${fault} `, subjects);
    for (const subject of subjects) this.forgetIfStale(`${fault} ${subject}`);
    return new Map(subjects.map((subject) => [subject, this.sinceProgress(`${fault} ${subject}`)]));
  }

  /** Notes whether a state holds, where that is known. Returns when it was last seen to have ended, or 0. */
  lastEnded(key: string, holds: boolean | undefined): number {
    if (holds) this.sinceProgress(key);
    if (holds === false && this.spans(key).length > 0) {
      this.forget(key);
      this.set(`${key} ended`, [this.#present(0)]);
    }
    return this.spans(`${key} ended`)[0]?.until ?? 0;
  }

  /** Notes a value, and returns by how much it fell between which scans. */
  falls(key: string, value: number): Span[] {
    const last = this.spans(key).at(-1);
    if (last && value < last.value)
      this.append(`${key} falls`, { ...this.#present(last.value - value), from: last.until });
    this.set(key, [this.#present(value)]);
    return this.spans(`${key} falls`);
  }

  /** Notes the time of an event, and returns those of all that were seen. Times within `jitter` are one event. */
  events(key: string, time: number | undefined, jitter: number): number[] {
    const times: number[] = [];
    const isNew = (other: number) => times.every((known) => Math.abs(known - other) > jitter);
    for (const { value } of this.spans(key)) if (isNew(value * SECOND)) times.push(value * SECOND);
    if (time === undefined || !isNew(time)) return times;
    this.append(key, this.#present(time / SECOND));
    return [...times, time];
  }

  #present(value: number): Span {
    return { from: this.record.now, until: this.record.now, value };
  }
}
