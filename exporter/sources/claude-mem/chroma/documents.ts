import { KINDS, type Kind, perKind } from '../kinds.js';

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

const KIND_OF_PREFIX: Record<string, Kind> = { obs: 'observation', summary: 'summary', prompt: 'prompt' };
/** An id such as `obs_12_fact_0`. The same row's next ids are skipped within the match, which is far faster than a match each. */
const ROW_DOCUMENTS = /(?:^|,)(obs|summary|prompt)_(\d+)(?![^_,])[^,]*(?:,\1_\2_[^,]*){0,100}/g;

/** The rows that have at least one document in the index. It only grows. */
export class IndexedRows {
  readonly ids = perKind(() => new IdSet());
  documents = 0;

  /** False where there are documents, and none is named as claude-mem is known to name them. */
  get isUnderstood(): boolean {
    return this.documents === 0 || KINDS.some((kind) => this.ids[kind].size > 0);
  }

  /** Takes document ids with commas between, as SQLite joins them fastest. */
  addList(list: string, count: number): void {
    this.documents += count;
    for (let match; (match = ROW_DOCUMENTS.exec(list));) {
      const kind = KIND_OF_PREFIX[match[1] ?? ''];
      if (kind) this.ids[kind].add(Number(match[2]));
    }
  }

  addAll(documentIds: string[]): void {
    this.addList(documentIds.join(), documentIds.length);
  }
}
