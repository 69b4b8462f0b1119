export const HAS_CONTENT = 1;
export const IS_LOCAL = 2;
export const IS_SEARCHABLE = 4;

/** `origin` is an observation's model, or the number of a prompt's session. */
export type Row = [id: number, createdAt: number, project: string, origin: string | number, flags: number];

class Names {
  readonly list: string[] = [];
  readonly #numbers = new Map<string, number>();

  numberOf(name: string): number {
    let number = this.#numbers.get(name);
    if (number === undefined) this.#numbers.set(name, (number = this.list.push(name) - 1));
    return number;
  }
}

function grown<T extends Float64Array | Uint32Array | Uint8Array>(from: T, to: T): T {
  to.set(from);
  return to;
}

/** What the exporter needs of one table, in id order, at 25 bytes a row. It only grows. */
export class Rows {
  length = 0;
  ids = new Float64Array(0);
  createdAt = new Float64Array(0);
  project = new Uint32Array(0);
  origin = new Uint32Array(0);
  flags = new Uint8Array(0);
  readonly projects = new Names();
  readonly models = new Names();
  readonly byProject: { name: string; stored: number; newestAt: number }[] = [];
  searchable = 0;
  newestLocalAt = 0;
  last: Row | undefined;

  reserve(capacity: number): void {
    if (capacity <= this.ids.length) return;
    const size = Math.ceil(capacity * 1.1) + 1024;
    this.ids = grown(this.ids, new Float64Array(size));
    this.createdAt = grown(this.createdAt, new Float64Array(size));
    this.project = grown(this.project, new Uint32Array(size));
    this.origin = grown(this.origin, new Uint32Array(size));
    this.flags = grown(this.flags, new Uint8Array(size));
  }

  append(rows: Row[]): void {
    this.reserve(this.length + rows.length);
    for (const [id, createdAt, name, origin, flags] of rows) {
      const position = this.length++;
      const project = this.projects.numberOf(name);
      this.ids[position] = id;
      this.createdAt[position] = createdAt;
      this.project[position] = project;
      this.origin[position] = typeof origin === 'string' ? this.models.numberOf(origin) : origin;
      this.flags[position] = flags;

      const totals = (this.byProject[project] ??= { name, stored: 0, newestAt: 0 });
      totals.stored++;
      totals.newestAt = Math.max(totals.newestAt, createdAt);
      if (flags & IS_SEARCHABLE) this.searchable++;
      if (flags & IS_LOCAL) this.newestLocalAt = Math.max(this.newestLocalAt, createdAt);
    }
    this.last = rows.at(-1) ?? this.last;
  }

  has(position: number, flag: number): boolean {
    return ((this.flags[position] ?? 0) & flag) !== 0;
  }

  /** Visits the rows created after `time`. Times are not in id order: rows are synced in from other devices. */
  forEachAfter(time: number, visit: (position: number) => void): void {
    const { createdAt, length } = this;
    for (let position = 0; position < length; position++) {
      if ((createdAt[position] ?? 0) > time) visit(position);
    }
  }
}
