import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { program } from './programs.js';

/** A PATH on which `node` and `npm` are conda-forge's build of that release. */
export function pathWithNode(version) {
  const prefix = join(PACKAGE_ROOT, '.tools', `node-${version}`);
  if (!fs.existsSync(join(prefix, 'bin/node'))) {
    const words = ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge'];
    execFileSync(program('micromamba', 'its own installer'), [...words, `nodejs==${version}`]);
  }
  return [join(prefix, 'bin'), process.env.PATH].join(delimiter);
}
