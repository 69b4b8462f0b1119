import * as COLLECTORS_BY_KEY from '../collectors/by-key.js';
import { ownMetrics } from '../collectors/scraper.js';
import { type Expression, type Selectors, selectorsOf } from '../metrics/expression.js';
import { OTHER } from '../metrics/projects.js';
import type { Condition } from './outcomes.js';

type All = typeof COLLECTORS_BY_KEY;
const all = Object.fromEntries(
  Object.entries(COLLECTORS_BY_KEY).map(([key, { metrics }]) => [key, selectorsOf(metrics)]),
) as { [Key in keyof All]: Selectors<All[Key]['metrics']> };

export const { store, integrity, loss, backups, sync, index, watermarks, probe, fulltext } = all;
export const { disk, excess, uv, diagnosis, dropped, install } = all;
export const { capture, observer, hooks, quota, routing, tokens, worker, processes } = all;
export const { version, registry, settings, scope, sessions, native } = all;
export const { context, search, observations } = all;
export const exporter = selectorsOf(ownMetrics);

/** No per-project alert fires for the projects that are folded together. */
export const NAMED = { project: { not: OTHER } };

export const absent = (expression: Expression) => exporter.build.maxBy().unless(expression);

export const degraded = (...dependency: string[]) => worker.degraded.where({ dependency }).is(1);

export const diagnosed = (...cause: string[]) => diagnosis.isNamed.where({ cause }).is(1);

export const captureElsewhere: Condition = [
  settings.captureLocal.is(0),
  'the settings send capture elsewhere',
];

export const stallStart = capture.oldestPrompt.above(0).or(observer.failingSince);

/** Holds where `fix` has taken that step since the stall began. */
export const triedForStall = (step: 'restart' | 'upgrade') =>
  install.fixed.where({ step }).maxBy().above(stallStart);
