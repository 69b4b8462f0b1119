import { forEachYielding } from '../../../base/async.js';
import { grown, lowerBound } from '../../../base/lists.js';

export const HAS_CONTENT = 1;
/** Captured by this machine's hooks: neither synced in nor imported. */
export const IS_LOCAL = 2;
export const IS_SEARCHABLE = 4;
/** It has nothing else to index. */
export const HAS_TITLE = 8;
/** It is recalled under another project's name too. */
export const IS_ADOPTED = 16;
/** An earlier row of its batch already carries the call's tokens. */
const REPEATS_TOKENS = 32;

/** Rows as one list for each field, which parses faster than a list for each row. */
export interface Columns {
  ids: number[];
  createdAt: number[];
  projects: string[];
  flags: number[];
  models?: string[];
  /** The number of a prompt's session, or the name of an observation's. */
  sessions?: (string | number)[];
  tokens?: number[];
}

const BLOCK_ROWS = 256;
const LONGEST_BATCH = 1024;
const COLUMNS = ['ids', 'createdAt', 'project', 'model', 'session', 'tokens', 'flags'] as const;

class Names {
  readonly list: string[] = [];
  readonly #numbers = new Map<string, number>();

  numberOf(name: string): number {
    let number = this.#numbers.get(name);
    if (number === undefined) this.#numbers.set(name, (number = this.list.push(name) - 1));
    return number;
  }
}

export interface ProjectRows {
  name: string;
  stored: number;
  adopted: number;
  oldestAt: number;
  newestAt: number;
}

/** What the exporter needs of one table, in id order, at 37 bytes a row. It only grows. */
export class Rows {
  length = 0;
  ids = new Float64Array(0);
  createdAt = new Float64Array(0);
  project = new Uint32Array(0);
  model = new Uint32Array(0);
  session = new Uint32Array(0);
  readonly byProject: ProjectRows[] = [];
  readonly tokensByModel: number[] = [];
  readonly countBySession: number[] = [];
  searchable = 0;
  tokens = new Float64Array(0);
  flags = new Uint8Array(0);
  readonly #newestInBlock: number[] = [];
  readonly #newestInSession: number[] = [];

  constructor(
    readonly projects = new Names(),
    readonly models = new Names(),
    private readonly sessions = new Names(),
  ) {}

  get lastId(): number | undefined {
    return this.ids[this.length - 1];
  }

  reserve(capacity: number): void {
    if (capacity <= this.ids.length) return;
    const size = Math.ceil(capacity * 1.1) + 1024;
    for (const name of COLUMNS) this[name] = grown(this[name], size) as never;
  }

  /** Takes the rows from `lastId` on. False, and nothing is added, where another row has taken that id. */
  extend({ ids, createdAt, projects, flags, models, sessions, tokens }: Columns): boolean {
    const last = this.length - 1;
    const overlaps = last >= 0 && ids[0] === this.ids[last];
    const isSameRow =
      createdAt[0] === this.createdAt[last] &&
      projects[0] === this.projects.list[this.project[last] ?? 0] &&
      (models?.[0] ?? '') === this.models.list[this.model[last] ?? 0] &&
      flags[0] === ((this.flags[last] ?? 0) & ~REPEATS_TOKENS);
    if (overlaps && !isSameRow) return false;
    this.reserve(this.length + ids.length);
    for (let index = Number(overlaps); index < ids.length; index++) {
      const [position, session = 0] = [this.length, sessions?.[index]];
      this.ids[position] = ids[index] ?? 0;
      this.createdAt[position] = createdAt[index] ?? 0;
      this.project[position] = this.projects.numberOf(projects[index] ?? '');
      this.model[position] = this.models.numberOf(models?.[index] ?? '');
      this.session[position] = typeof session === 'string' ? this.sessions.numberOf(session) : session;
      this.tokens[position] = tokens?.[index] ?? 0;
      this.flags[position] = flags[index] ?? 0;
      this.#countNext();
    }
    return true;
  }

  #positionOf(id: number): number {
    const position = lowerBound(this.ids, id, this.length);
    return position < this.length && this.ids[position] === id ? position : -1;
  }

  timeOf(id: number): number | undefined {
    return this.createdAt[this.#positionOf(id)];
  }

  async keep(ids: number[]): Promise<Rows> {
    const isWanted = new Uint8Array(this.length);
    await forEachYielding(ids, (id) => (isWanted[this.#positionOf(id)] = 1));
    const kept = new Rows(this.projects, this.models, this.sessions);
    for (const name of COLUMNS)
      kept[name] = this[name].filter((_value, position) => isWanted[position]) as never;
    await forEachYielding(kept.ids, () => kept.#countNext());
    return kept;
  }

  #countNext(): void {
    const position = this.length++;
    const [at = 0, project = 0] = [this.createdAt[position], this.project[position]];
    const [model = 0, session = 0] = [this.model[position], this.session[position]];
    const flags = (this.flags[position] ?? 0) & ~REPEATS_TOKENS;
    const isRepeat = Boolean(this.tokens[position]) && this.#joinsBatch(position, session, at);
    this.flags[position] = isRepeat ? flags | REPEATS_TOKENS : flags;
    this.tokensByModel[model] = (this.tokensByModel[model] ?? 0) + this.tokensAt(position);
    this.countBySession[session] = (this.countBySession[session] ?? 0) + 1;

    const block = Math.floor(position / BLOCK_ROWS);
    this.#newestInBlock[block] = Math.max(this.#newestInBlock[block] ?? at, at);
    const name = this.projects.list[project] ?? '';
    const totals = (this.byProject[project] ??= { name, stored: 0, adopted: 0, oldestAt: at, newestAt: at });
    totals.stored++;
    totals.oldestAt = Math.min(totals.oldestAt, at);
    totals.newestAt = Math.max(totals.newestAt, at);
    if (flags & IS_ADOPTED) totals.adopted++;
    if (flags & IS_SEARCHABLE) this.searchable++;
  }

  /** A batch is the observations of one session and one time. It is stored in one go, so it is never far back. */
  #joinsBatch(position: number, session: number, at: number): boolean {
    if (session === 0 && this.sessions.list.length === 0) return false;
    const newest = this.#newestInSession[session] ?? -Infinity;
    if (at > newest) this.#newestInSession[session] = at;
    if (at >= newest) return at === newest;
    for (let earlier = position - 1; earlier >= Math.max(0, position - LONGEST_BATCH); earlier--) {
      if (this.createdAt[earlier] === at && this.session[earlier] === session) return true;
    }
    return false;
  }

  has(position: number, flag: number): boolean {
    return ((this.flags[position] ?? 0) & flag) === flag;
  }

  /** 0 for all but the first row of a batch. */
  tokensAt(position: number): number {
    return this.has(position, REPEATS_TOKENS) ? 0 : (this.tokens[position] ?? 0);
  }

  /** Visits the rows created after one time and up to another. Times are not in id order: rows are synced in. */
  forEachBetween(after: number, until: number, visit: (position: number, at: number) => void): void {
    this.#newestInBlock.forEach((newest, block) => {
      if (newest <= after) return;
      const end = Math.min(this.length, (block + 1) * BLOCK_ROWS);
      for (let position = block * BLOCK_ROWS; position < end; position++) {
        const at = this.createdAt[position] ?? 0;
        if (at > after && at <= until) visit(position, at);
      }
    });
  }

  localBetween(after: number, until: number): { at: number; session: number }[] {
    const found: { at: number; session: number }[] = [];
    this.forEachBetween(after, until, (position, at) => {
      if (this.has(position, IS_LOCAL)) found.push({ at, session: this.session[position] ?? 0 });
    });
    return found;
  }

  /** Infinity where there is no such row. */
  oldestBetween(after: number, until: number): number {
    let found = Infinity;
    this.forEachBetween(after, until, (_position, at) => (found = Math.min(found, at)));
    return found;
  }

  newestAt(until: number, flags = 0): number | undefined {
    let found = -Infinity;
    for (let block = this.#newestInBlock.length - 1; block >= 0; block--) {
      if ((this.#newestInBlock[block] ?? 0) <= found) continue;
      const end = Math.min(this.length, (block + 1) * BLOCK_ROWS);
      for (let position = block * BLOCK_ROWS; position < end; position++) {
        const at = this.createdAt[position] ?? 0;
        if (at > found && at <= until && this.has(position, flags)) found = at;
      }
    }
    return found === -Infinity ? undefined : found;
  }
}
