import { join } from 'node:path';
import { optional } from '../../base/async.js';
import { attempt } from '../../base/errors.js';
import { DAY, WEEK } from '../../base/time.js';
import { perScan } from '../cache.js';
import { statFile } from '../host/files.js';
import type { Scan } from '../scan.js';
import { readCooldowns } from './health-files.js';
import { type Settings, readSettings, settingsOf } from './settings.js';
import { readStore } from './store-and-index.js';
import { IS_LOCAL } from './store/rows.js';

/** A server that is away for a moment costs a prompt or two. */
const FEWEST_PROMPTS = 10;

/** Hooks that cannot reach their server use the local worker. Only the prompts that still arrive here show it. */
export const readSettingsInEffect = perScan(async (scan): Promise<Settings> => {
  const settings = readSettings(scan);
  const store = settings.isCaptureLocal ? undefined : await optional(readStore, scan);
  const lastAt = store?.kinds.prompt.newestLocalAt;
  if (!store || lastAt === undefined || scan.state.awakeSince(lastAt) > DAY) return settings;
  const files = [settings.file.path, join(scan.locations.claudeDir, 'settings.json')];
  const chosenAt = Math.max(...files.map((path) => attempt(statFile, path)?.mtimeMs ?? 0));
  const { length: count } = store.tables.prompt.rows.localBetween(Math.max(chosenAt, lastAt - DAY), lastAt);
  return count < FEWEST_PROMPTS ? settings : settingsOf(scan, true);
});

const FEWEST_OBSERVATIONS = 20;
const isClaudes = (model = '') => /^(claude-|haiku|sonnet|opus)/i.test(model);

/** Another provider is chosen, and it has no key or Claude wrote the newest rows. A spent quota does that for some hours on purpose. */
export async function hasFallenBackToClaude(scan: Scan, running: string | undefined): Promise<boolean> {
  const { provider, providerModel, file } = readSettings(scan);
  if (provider === 'claude' || /\w/.test(file.text('PROVIDER_BY_SOURCE') ?? '')) return false;
  const isSpent = attempt(readCooldowns, scan)?.some((cooldown) => cooldown.provider === provider);
  if (running === 'claude' && !isSpent && !file.text(`${provider.toUpperCase()}_API_KEY`)) return true;
  if (isClaudes(providerModel(provider))) return false;
  const rows = (await optional(readStore, scan))?.tables.observation.rows;
  const markedAt = Date.parse(file.text('PRO_FALLBACK_AT') ?? '');
  const since = Math.max(scan.now - WEEK, markedAt || (attempt(statFile, file.path)?.mtimeMs ?? 0));
  let run: number[] = [];
  rows?.forEachBetween(since, scan.now, (position, at) => {
    const model = rows.models.list[rows.model[position] ?? 0];
    if (!model || !rows.has(position, IS_LOCAL)) return;
    if (isClaudes(model)) run.push(at);
    else run = [];
  });
  return run.length >= FEWEST_OBSERVATIONS && (markedAt > 0 || (run.at(-1) ?? 0) - (run[0] ?? 0) >= DAY);
}
