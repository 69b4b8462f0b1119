import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Alert } from '../checks/alert.js';
import { page } from './html.js';
import { PACKAGE_ROOT } from '../base/package.js';

export const RUNBOOK_FOLDER = join('docs', 'runbooks');

/** Runbooks are written by hand, except for the paragraph that states the thresholds. */
export function runbookMarkdown({ name, firesWhen }: Alert): string {
  const written = readFileSync(join(PACKAGE_ROOT, RUNBOOK_FOLDER, `${name}.md`), 'utf8');
  return written.replace(/^\*\*Fires when\*\*.*$/m, () => `**Fires when** ${firesWhen}.`);
}

export async function runbookHtml(alert: Alert): Promise<string> {
  const { marked } = await import('marked');
  const body = await marked(runbookMarkdown(alert));
  return page(alert.name, body.replace(/(href="ClaudeMem\w+)\.md"/g, '$1.html"'));
}
