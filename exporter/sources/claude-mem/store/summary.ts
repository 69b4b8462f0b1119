import { DAY } from '../../../base/time.js';
import { type Kind, perKind } from '../kinds.js';
import type { Store } from './mirror.js';
import { IS_LOCAL, type Rows } from './rows.js';

const ROUTING_WINDOW = 7 * DAY;

export interface KindFacts {
  /** Rows without a project are under the empty name. */
  projects: { name: string; stored: number; newestAt: number }[];
  newestAt: number | undefined;
  /** Undefined where the release keeps no keyword index. */
  unsearchable: number | undefined;
}

export interface Prompts {
  prompts: number;
  sessions: number;
  oldestAt: number | undefined;
}

export interface ModelUse {
  /** Empty where the row names none. */
  model: string;
  all: number;
  local: number;
}

export interface StoreFacts {
  kinds: Record<Kind, KindFacts>;
  recentModels: ModelUse[];
  sinceObservation: Prompts;
  sinceObservationOrSummary: Prompts;
  freeBytes: number;
}

function localPromptsAfter(prompts: Rows, time: number): Prompts {
  const sessions = new Set<number | undefined>();
  let count = 0;
  let oldestAt = Infinity;
  prompts.forEachAfter(time, (position) => {
    if (!prompts.has(position, IS_LOCAL)) return;
    count++;
    sessions.add(prompts.origin[position]);
    oldestAt = Math.min(oldestAt, prompts.createdAt[position] ?? Infinity);
  });
  return { prompts: count, sessions: sessions.size, oldestAt: count > 0 ? oldestAt : undefined };
}

function modelsAfter(observations: Rows, time: number): { uses: ModelUse[]; oldestAt: number } {
  const uses = observations.models.list.map((model) => ({ model, all: 0, local: 0 }));
  let oldestAt = Infinity;
  observations.forEachAfter(time, (position) => {
    const use = uses[observations.origin[position] ?? 0];
    if (!use) return;
    use.all++;
    if (observations.has(position, IS_LOCAL)) use.local++;
    oldestAt = Math.min(oldestAt, observations.createdAt[position] ?? Infinity);
  });
  return { uses: uses.filter(({ all }) => all > 0), oldestAt };
}

/** The facts, and the time at which they change even if the store does not. */
export function summarise(
  { tables, freeBytes }: Store,
  now: number,
): { facts: StoreFacts; expiresAt: number } {
  const kinds = perKind((kind): KindFacts => {
    const { rows, hasSearch } = tables[kind];
    const newestAt = rows.byProject.reduce((newest, project) => Math.max(newest, project.newestAt), 0);
    return {
      projects: rows.byProject.map((project) => ({ ...project })),
      newestAt: rows.length > 0 ? newestAt : undefined,
      unsearchable: hasSearch ? rows.length - rows.searchable : undefined,
    };
  });
  const models = modelsAfter(tables.observation.rows, now - ROUTING_WINDOW);
  const observedAt = tables.observation.rows.newestLocalAt;
  const answeredAt = Math.max(observedAt, tables.summary.rows.newestLocalAt);
  const facts = {
    kinds,
    recentModels: models.uses,
    sinceObservation: localPromptsAfter(tables.prompt.rows, observedAt),
    sinceObservationOrSummary: localPromptsAfter(tables.prompt.rows, answeredAt),
    freeBytes,
  };
  return { facts, expiresAt: models.oldestAt + ROUTING_WINDOW };
}
