import { SECOND } from '../../base/time.js';
import type { Span } from './file.js';
import type { Notes } from './notes.js';
import type { RecordView } from './record.js';

const KEY = 'disk_bytes';
const THIN_FROM = 150;
/** More than this cannot have come in the moments around a sleep, so the machine was awake for it. */
const WAKING_GROWTH = 50e6;

/** Older sizes are kept further apart, so that frequent scans push out no old one. Those beside a sleep stay. */
function thinned(spans: Span[], record: RecordView): Span[] {
  const kept: Span[] = [];
  spans.forEach((span, place) => {
    const [before, after] = [kept.at(-1), spans[place + 1]];
    const gap = before && after ? after.from - before.until : Infinity;
    const spacing = Math.max(30 * SECOND, record.awakeSince(span.until) / 8);
    if (gap > spacing || record.awakeBetween(before?.until ?? 0, after?.from ?? 0) < gap) kept.push(span);
  });
  return kept;
}

function lowestWithin(spans: Span[], window: number, record: RecordView): number {
  let [left, lowest] = [window, Infinity];
  let later: Span | undefined;
  for (const span of spans.toReversed()) {
    if (later) {
      const rise = later.value - span.value;
      const step =
        rise > WAKING_GROWTH ? later.from - span.until : record.awakeBetween(span.until, later.from);
      // Where the window begins between two scans, the growth is spread evenly over them.
      if (step > left) return Math.min(lowest, later.value - (rise * left) / step);
      left -= step;
    }
    lowest = Math.min(lowest, span.value);
    left -= record.awakeBetween(span.from, span.until);
    if (left <= 0) break;
    later = span;
  }
  return lowest;
}

/** Notes claude-mem's size. Gives its rise from the lowest point within a window, or undefined at the first scan. */
export function trackGrowth(notes: Notes, bytes: number): (window: number) => number | undefined {
  const { record } = notes;
  const { now } = record;
  const earlier = record.spans(KEY);
  const last = earlier.at(-1);
  const noted =
    last?.value === bytes
      ? earlier.with(-1, { ...last, until: now })
      : [...earlier, { from: now, until: now, value: bytes }];
  const spans = noted.length > THIN_FROM ? thinned(noted, record) : noted;
  notes.set(KEY, spans);
  return (window) => last && Math.round(bytes - lowestWithin(spans, window, record));
}
