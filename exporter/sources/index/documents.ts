import { type Kind, perKind } from '../kinds.js';

export const COLLECTION = 'cm__claude-mem';

/** Ids past this are kept apart, so that one absurd id cannot size the bitmap. */
const BITMAP_IDS = 2 ** 26;

export class IdSet {
  size = 0;
  #bits = new Uint8Array(1024);
  readonly #outliers = new Set<number>();

  has(id: number): boolean {
    if (id < 0 || id >= BITMAP_IDS) return this.#outliers.has(id);
    return ((this.#bits[id >>> 3] ?? 0) & (1 << (id & 7))) !== 0;
  }

  add(id: number): void {
    if (this.has(id)) return;
    this.size++;
    if (id < 0 || id >= BITMAP_IDS) {
      this.#outliers.add(id);
      return;
    }
    const byte = id >>> 3;
    if (byte >= this.#bits.length) {
      const larger = new Uint8Array(byte * 2);
      larger.set(this.#bits);
      this.#bits = larger;
    }
    this.#bits[byte] = (this.#bits[byte] ?? 0) | (1 << (id & 7));
  }
}

const PREFIXES = { observation: 'obs_', summary: 'summary_', prompt: 'prompt_' };
const KIND_BY_INITIAL: Partial<Record<string, Kind>> = { o: 'observation', s: 'summary', p: 'prompt' };
const ZERO = '0'.charCodeAt(0);

/** The rows that have at least one document in the index. It only grows. */
export class IndexedRows {
  readonly ids = perKind(() => new IdSet());
  documents = 0;

  /** Takes document ids, one to a line. Scanning in place spares millions of small strings. */
  addLines(lines: string, count: number): void {
    this.documents += count;
    for (let start = 0; start < lines.length;) {
      const lineEnd = lines.indexOf('\n', start);
      const end = lineEnd < 0 ? lines.length : lineEnd;
      const kind = KIND_BY_INITIAL[lines.charAt(start)];
      if (kind && lines.startsWith(PREFIXES[kind], start)) {
        this.#addId(kind, lines, start + PREFIXES[kind].length, end);
      }
      start = end + 1;
    }
  }

  #addId(kind: Kind, lines: string, start: number, end: number): void {
    let id = 0;
    let at = start;
    for (; at < end && lines[at] !== '_'; at++) {
      const digit = lines.charCodeAt(at) - ZERO;
      if (digit < 0 || digit > 9) return;
      id = id * 10 + digit;
    }
    if (at > start) this.ids[kind].add(id);
  }
}
