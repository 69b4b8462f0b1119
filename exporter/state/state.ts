// What the exporter remembers, shared by every command that watches one data dir.
// It only refines verdicts, so trouble with its file is a warning.
import fs from 'node:fs';
import { attempt, errorCode, isExpected } from '../base/errors.js';
import { MINUTE, hasElapsed } from '../base/time.js';
import { FORMAT, textIfReadable, writeRecord } from './file.cjs';
import { fromFormat1 } from './format-1.js';
import { lockRecord } from './lock.js';
import { type Profile, type RecordData, type Span, profileSchema, recordSchema } from './schema.js';

/** `serve` scans more often than this, so a longer gap in its scans is sleep. A shorter one never counts as such. */
const LONGEST_WAKING_GAP = 15 * MINUTE;
const SAVE_EVERY = 3 * MINUTE;
export const MOST_EVENTS = 200;

/** Counts from boot. Only on Linux does it stop during sleep, so elsewhere a whole gap counts as sleep. */
const monotonicMs = () => Number(process.hrtime.bigint() / 1_000_000n);

/** It is run again on the file as it stands at the save, so that no other writer's change is lost. */
type Change<T> = (data: RecordData, profile: Profile, now: number) => T;

export class State {
  now = 0;
  data = recordSchema.parse({ version: FORMAT });
  trouble: string | undefined;
  #unsaved: [Change<unknown>, now: number][] = [];
  #text: string | undefined;
  #isForeign = false;
  #hasScanned = false;
  #saved: { verdict?: string; at: number } = { at: 0 };

  constructor(
    readonly path: string,
    readonly claudeDir: string,
  ) {}

  get profile(): Profile {
    const found = this.data.profiles.find(({ claudeDir }) => claudeDir === this.claudeDir);
    if (!found) this.data.profiles.push(profileSchema.parse({ claudeDir: this.claudeDir }));
    return found ?? this.profile;
  }

  change<T>(change: Change<T>): T {
    this.#unsaved.push([change, this.now]);
    return change(this.data, this.profile, this.now);
  }

  /** Takes in what another process has written. Gives false for a record that is damaged. */
  load(): boolean {
    this.#isForeign = false;
    const text = fs.existsSync(this.path) ? (textIfReadable(this.path) ?? 'unreadable') : undefined;
    if (text === undefined || text === this.#text) return true;
    const json = attempt(() => JSON.parse(text) as { version?: unknown } | null);
    const data = recordSchema.safeParse(json).data ?? fromFormat1(json, this.claudeDir);
    // A later release's record, or a file that never was one, is not ours to move.
    const isOurs = json ? Number(json.version) <= FORMAT : /^\s*($|\0|\{("|$))/.test(text);
    this.#isForeign = !data && !isOurs;
    if (!data) return this.#isForeign;
    [this.data, this.#text] = [data, text];
    for (const [change, now] of this.#unsaved) change(this.data, this.profile, now);
    return true;
  }

  /** Makes this process's changes on the record as it now stands. Where the lock is held too long, they wait. */
  save(): void {
    let unlock;
    try {
      unlock = lockRecord(this.path);
      if (!unlock) return;
      if (!this.load()) fs.renameSync(this.path, (this.data.setAsideAs = `${this.path}.damaged`));
      this.trouble = this.#isForeign ? 'cannot be read by this release' : undefined;
      if (!this.#isForeign) this.#text = writeRecord(this.path, this.data);
    } catch (error) {
      if (!isExpected(error)) throw error;
      this.trouble = `cannot be written (${errorCode(error)})`;
    } finally {
      unlock?.();
    }
    this.#unsaved = [];
  }

  /** For `serve`: a new verdict is saved at once, and what only moves times on, every few minutes. */
  saveIfDue(): void {
    const verdict = this.profile.verdict?.alerts.map(({ alert, status }) => alert + status).join();
    const isDue = hasElapsed(this.#saved.at, this.now, SAVE_EVERY) || this.#unsaved.length >= MOST_EVENTS;
    if (verdict === this.#saved.verdict && !isDue) return;
    this.#saved = { verdict, at: this.now };
    this.save();
  }

  /** Begins a scan, and notes any sleep since the last. */
  begin(time: number): void {
    this.now = time;
    this.load();
    const [sinceBoot, tellsSleep] = [monotonicMs(), !this.#hasScanned && process.platform === 'linux'];
    this.#hasScanned = true;
    this.change((data, _profile, now) => {
      const last = data.lastScan;
      // A clock that was ahead has noted sleeps that are yet to come.
      data.sleeps = data.sleeps.filter(({ until }) => until <= this.now + MINUTE).slice(-MOST_EVENTS);
      // Another process may have woken first, and noted this sleep.
      const from = Math.max(last?.at ?? now, data.sleeps.at(-1)?.until ?? 0);
      if (last && now - from > LONGEST_WAKING_GAP) {
        const awake = sinceBoot >= last.sinceBoot ? sinceBoot - last.sinceBoot : sinceBoot;
        const until = now - (tellsSleep ? awake : 0);
        if (until - from > MINUTE) data.sleeps.push({ from, until });
      }
      data.lastScan = { at: now, sinceBoot };
    });
  }

  awakeBetween(from: number, until: number): number {
    let awake = Math.max(0, until - from);
    for (const sleep of this.data.sleeps)
      awake -= Math.max(0, Math.min(until, sleep.until) - Math.max(from, sleep.from));
    return awake;
  }

  awakeSince(time: number): number {
    return this.awakeBetween(time, this.now);
  }

  /** The time since which the machine has been awake for this long. */
  awakeAgo(duration: number): number {
    const passOver = (time: number, { from, until }: Span) => (until > time ? time - (until - from) : time);
    return this.data.sleeps.reduceRight(passOver, this.now - duration);
  }
}
