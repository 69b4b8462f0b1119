export const HAS_CONTENT = 1;
export const IS_LOCAL = 2;
export const IS_SEARCHABLE = 4;

/** Rows as one list for each field, which parses faster than a list for each row. */
export interface Columns {
  ids: number[];
  createdAt: number[];
  projects: string[];
  /** An observation's model, or the number of a prompt's session. */
  origins: (string | number)[];
  flags: number[];
}

const rowAt = (columns: Columns, place: number) =>
  JSON.stringify(Object.values(columns).map((column: unknown[]) => column[place]));

const BLOCK_ROWS = 1024;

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
  #lastRow: string | undefined;
  readonly #newestInBlock: number[] = [];

  get lastId(): number | undefined {
    return this.ids[this.length - 1];
  }

  reserve(capacity: number): void {
    if (capacity <= this.ids.length) return;
    const size = Math.ceil(capacity * 1.1) + 1024;
    this.ids = grown(this.ids, new Float64Array(size));
    this.createdAt = grown(this.createdAt, new Float64Array(size));
    this.project = grown(this.project, new Uint32Array(size));
    this.origin = grown(this.origin, new Uint32Array(size));
    this.flags = grown(this.flags, new Uint8Array(size));
  }

  /** Takes the rows from `lastId` on. False, and nothing is added, where that row is gone or has changed. */
  extend(columns: Columns): boolean {
    if (this.#lastRow !== undefined && this.#lastRow !== rowAt(columns, 0)) return false;
    const { ids, createdAt, projects, origins, flags } = columns;
    this.reserve(this.length + ids.length);
    for (let place = this.length > 0 ? 1 : 0; place < ids.length; place++) {
      this.#add(
        ids[place] ?? 0,
        createdAt[place] ?? 0,
        projects[place] ?? '',
        origins[place] ?? 0,
        flags[place] ?? 0,
      );
    }
    if (ids.length > 0) this.#lastRow = rowAt(columns, ids.length - 1);
    return true;
  }

  #add(id: number, createdAt: number, name: string, origin: string | number, flags: number): void {
    const position = this.length++;
    const project = this.projects.numberOf(name);
    this.ids[position] = id;
    this.createdAt[position] = createdAt;
    this.project[position] = project;
    this.origin[position] = typeof origin === 'string' ? this.models.numberOf(origin) : origin;
    this.flags[position] = flags;

    const block = Math.floor(position / BLOCK_ROWS);
    this.#newestInBlock[block] = Math.max(this.#newestInBlock[block] ?? createdAt, createdAt);
    const totals = (this.byProject[project] ??= { name, stored: 0, newestAt: 0 });
    totals.stored++;
    totals.newestAt = Math.max(totals.newestAt, createdAt);
    if (flags & IS_SEARCHABLE) this.searchable++;
    if (flags & IS_LOCAL) this.newestLocalAt = Math.max(this.newestLocalAt, createdAt);
  }

  has(position: number, flag: number): boolean {
    return ((this.flags[position] ?? 0) & flag) !== 0;
  }

  /** Visits the rows created after `time`. Times are not in id order: rows are synced in from other devices. */
  forEachAfter(time: number, visit: (position: number) => void): void {
    this.#newestInBlock.forEach((newest, block) => {
      if (newest <= time) return;
      const end = Math.min(this.length, (block + 1) * BLOCK_ROWS);
      for (let position = block * BLOCK_ROWS; position < end; position++) {
        if ((this.createdAt[position] ?? 0) > time) visit(position);
      }
    });
  }
}
