import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../exporter/base/package.js';
import { generatedFiles } from './generated-files.js';

for (const [path, content] of generatedFiles()) writeFileSync(join(PACKAGE_ROOT, path), content);
