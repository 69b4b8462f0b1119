import { KINDS, perKind } from '../kinds.js';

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
const [NEWLINE, UNDERSCORE, ZERO] = [0x0a, 0x5f, 0x30];

/** The number after a prefix, up to an underscore or the line's end; -1 where the line is not of that form. */
function idAfter(prefix: Uint8Array, lines: Uint8Array, start: number): number {
  let at = start;
  for (let place = 0; place < prefix.length; place++) if (lines[at++] !== prefix[place]) return -1;
  let id = -1;
  for (
    let byte = lines[at];
    byte !== undefined && byte !== UNDERSCORE && byte !== NEWLINE;
    byte = lines[++at]
  ) {
    if (byte < ZERO || byte > ZERO + 9) return -1;
    id = Math.max(id, 0) * 10 + byte - ZERO;
  }
  return id;
}

/** The rows that have at least one document in the index. It only grows. */
export class IndexedRows {
  readonly ids = perKind(() => new IdSet());
  documents = 0;

  /** False where there are documents, and none is named as claude-mem is known to name them. */
  get isUnderstood(): boolean {
    return this.documents === 0 || KINDS.some((kind) => this.ids[kind].size > 0);
  }

  /** Takes document ids, one to a line. Scanning the bytes in place spares millions of small strings. */
  addLines(lines: Uint8Array, count: number): void {
    this.documents += count;
    const kinds = KINDS.map((kind) => ({ prefix: Buffer.from(PREFIXES[kind]), ids: this.ids[kind] }));
    for (let start = 0; start < lines.length; start++) {
      for (const { prefix, ids } of kinds) {
        const id = idAfter(prefix, lines, start);
        if (id < 0) continue;
        ids.add(id);
        break;
      }
      while (start < lines.length && lines[start] !== NEWLINE) start++;
    }
  }

  addAll(documentIds: string[]): void {
    this.addLines(Buffer.from(documentIds.join('\n')), documentIds.length);
  }
}
