import { attempt } from '../../base/errors.js';
import { DAY } from '../../base/time.js';
import { statFile } from '../host/files.js';
import type { ExporterRecord } from '../record/record.js';
import { localRowsBetween } from './capture.js';
import type { StoreFacts } from './store/summary.js';

/** A server that is away for a moment costs a prompt or two. */
const TELLING_PROMPTS = 10;

/** Hooks that cannot reach their server use the local worker. Only the prompts that still arrive here show it. */
export function fallsBack(
  settingsFiles: string[],
  store: StoreFacts | undefined,
  record: ExporterRecord,
): boolean {
  const lastAt = store?.kinds.prompt.newestLocalAt;
  if (!store || lastAt === undefined || record.awakeSince(lastAt) > DAY) return false;
  const chosenAt = Math.max(...settingsFiles.map((path) => attempt(() => statFile(path))?.mtimeMs ?? 0));
  const { count } = localRowsBetween(store.tables.prompt.rows, Math.max(chosenAt, lastAt - DAY), lastAt);
  return count >= TELLING_PROMPTS;
}
