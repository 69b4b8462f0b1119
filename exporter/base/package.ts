import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const above = fileURLToPath(new URL('../..', import.meta.url)).replace(/[/\\]$/, '');

/** The compiled code sits one folder deeper than its source. */
export const PACKAGE_ROOT = existsSync(join(above, 'package.json')) ? above : dirname(above);

export const { name: PROGRAM, version: VERSION } = JSON.parse(
  readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8'),
) as Record<'name' | 'version', string>;
